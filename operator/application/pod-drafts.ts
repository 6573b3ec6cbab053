// The Secret and pods of an attempt.
import { DEFAULT_UI_PORT, DRIVER_PORT, ENV } from '../../runtime/settings/environment.js';
import { APPLICATIONS } from '../kubernetes/kinds.js';
import type { Container, EnvVar, PodDraft, Volume } from '../kubernetes/objects.js';
import type { Application, ApplicationSpec } from '../resources/application.js';
import {
  driverPodName,
  executorPodName,
  LABELS,
  OUTCOME_FINALIZER,
  ownedBy,
  SCHEDULED_TIME_ANNOTATION,
  secretName,
  type Role,
} from '../resources/names.js';
import { executorLimits, mebibytesOf, sizedPodSpec } from './sizes.js';

/** What the chart gives every pod. */
export interface PodDefaults {
  image: string;
  imagePullPolicy: string;
  /** PEM. */
  redisCa?: string;
}

const PROGRAM_FOLDER = '/app/program';
const SOURCE_FILE = 'main.ts';
const COMMAND = '/usr/local/bin/brazier';

/** Kubernetes would expand `$(NAME)`. */
const literally = (text: string) => text.replaceAll('$', () => '$$');

const attemptOf = ({ status }: Application) => status!.attempts!;
const secretOf = (application: Application) => secretName(application.metadata, attemptOf(application));

export function driverUrl(ip: string, path: string): string {
  return `ws://${ip.includes(':') ? `[${ip}]` : ip}:${DRIVER_PORT}${path}`;
}

function childMetadata(application: Application, name: string) {
  const { namespace, name: applicationName, uid } = application.metadata;
  const labels = {
    [LABELS.application]: applicationName,
    [LABELS.applicationUid]: uid,
    [LABELS.attempt]: String(attemptOf(application)),
  };
  return { name, namespace, labels, ownerReferences: ownedBy(APPLICATIONS, application) };
}

export function secretDraft(application: Application, secret: string, redisUrl: string) {
  const stringData = { secret, redisUrl, [SOURCE_FILE]: application.spec.source };
  return { metadata: childMetadata(application, secretOf(application)), immutable: true, stringData };
}

export function driverDraft(application: Application, defaults: PodDefaults): PodDraft {
  const { metadata, spec, status } = application;
  const attempt = attemptOf(application);
  const uiPort = Number(spec.sparkConf?.['spark.ui.port']) || DEFAULT_UI_PORT;
  const pod = podDraft(application, 'driver', driverPodName(metadata.name, attempt), defaults, {
    command: ['node', `--max-old-space-size=${mebibytesOf(spec.driver.memory)}`, COMMAND],
    args: ['run', programOf(spec), '--', ...(spec.arguments ?? [])].map(literally),
    ports: [
      { name: 'driver', containerPort: DRIVER_PORT },
      { name: 'ui', containerPort: uiPort },
    ],
    env: [
      { name: ENV.master, value: `kubernetes[${executorLimits(spec).max},${spec.executor.cores}]` },
      { name: ENV.conf, value: literally(JSON.stringify(confOf(application, defaults))) },
      { name: ENV.applicationId, value: status!.applicationId },
      { name: ENV.attempt, value: String(attempt) },
      { name: ENV.redisUrl, valueFrom: { secretKeyRef: { name: secretOf(application), key: 'redisUrl' } } },
    ],
  });
  pod.metadata.finalizers = [...(pod.metadata.finalizers ?? []), OUTCOME_FINALIZER];
  return pod;
}

export function executorDraft(application: Application, id: number, url: string, defaults: PodDefaults): PodDraft {
  const pod = podDraft(application, 'executor', executorPodName(application.metadata.name, id), defaults, {
    command: ['node', COMMAND],
    args: ['executor'],
    env: [
      { name: ENV.driverUrl, value: url },
      { name: ENV.executorId, value: String(id) },
      { name: ENV.executorCores, value: String(application.spec.executor.cores) },
    ],
  });
  pod.metadata.labels![LABELS.executorId] = String(id);
  return pod;
}

function confOf({ metadata, spec }: Application, { redisCa }: PodDefaults): object {
  const { min, max, initial } = executorLimits(spec);
  const dynamic = spec.dynamicAllocation?.enabled && {
    'spark.dynamicAllocation.enabled': true,
    'spark.dynamicAllocation.minExecutors': min,
    'spark.dynamicAllocation.maxExecutors': max,
    'spark.dynamicAllocation.initialExecutors': initial,
  };
  const memory = `${mebibytesOf(spec.executor.memory)}m`;
  return {
    'spark.app.name': metadata.name,
    'spark.redis.tls.ca': redisCa,
    ...spec.sparkConf,
    'spark.executor.memory': memory,
    ...dynamic,
  };
}

function programOf({ mainApplicationFile, sourceConfigMap }: ApplicationSpec): string {
  return mainApplicationFile ?? `${PROGRAM_FOLDER}/${sourceConfigMap?.main ?? SOURCE_FILE}`;
}

function ownVolumes(application: Application, mounts: Container['volumeMounts'] = []): [path: string, Volume][] {
  const { source, sourceConfigMap } = application.spec;
  const name = 'brazier-program';
  const volumes: [string, Volume][] = [['/tmp', { name: 'brazier-scratch', emptyDir: {} }]];
  const items = [{ key: SOURCE_FILE, path: SOURCE_FILE }];
  if (source) volumes.push([PROGRAM_FOLDER, { name, secret: { secretName: secretOf(application), items } }]);
  if (sourceConfigMap) volumes.push([PROGRAM_FOLDER, { name, configMap: { name: sourceConfigMap.name } }]);
  return volumes.filter(([path]) => !mounts.some(({ mountPath }) => mountPath === path));
}

function sharedEnv(application: Application): EnvVar[] {
  const scheduledTime = application.metadata.annotations?.[SCHEDULED_TIME_ANNOTATION];
  return [
    { name: ENV.secret, valueFrom: { secretKeyRef: { name: secretOf(application), key: 'secret' } } },
    { name: ENV.host, valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
    { name: ENV.program, value: literally(programOf(application.spec)) },
    ...(scheduledTime ? [{ name: ENV.scheduledTime, value: literally(scheduledTime) }] : []),
  ];
}

/** What the restricted Pod Security Standard asks of every container, unless the template says otherwise. */
function restricted(container: Container): Container {
  const given = container.securityContext;
  const defaults = given?.privileged ? {} : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return { ...container, securityContext: { ...defaults, ...given } };
}

function podDraft(
  application: Application,
  role: Role,
  name: string,
  defaults: PodDefaults,
  own: Partial<Container>,
): PodDraft {
  const { spec } = application;
  const {
    containers: [given, ...sidecars],
    ...template
  } = sizedPodSpec(spec, role);
  const volumes = ownVolumes(application, given.volumeMounts);
  const variables = [given.env, spec.env, spec[role].env, sharedEnv(application), own.env].flatMap(
    (list) => list ?? [],
  );
  const main: Container = {
    imagePullPolicy: spec.image || given.image ? undefined : defaults.imagePullPolicy,
    terminationMessagePolicy: 'FallbackToLogsOnError',
    ...given,
    ...own,
    image: given.image ?? spec.image ?? defaults.image,
    env: [...new Map(variables.map((variable) => [variable.name, variable])).values()],
    envFrom: [...(given.envFrom ?? []), ...(spec.envFrom ?? [])],
    ports: [...(given.ports ?? []), ...(own.ports ?? [])],
    volumeMounts: [...(given.volumeMounts ?? []), ...volumes.map(([mountPath, { name }]) => ({ name, mountPath }))],
  };
  const { labels, annotations, finalizers } = spec[role].template?.metadata ?? {};
  const metadata = childMetadata(application, name);
  return {
    metadata: {
      ...metadata,
      labels: { ...labels, ...metadata.labels, [LABELS.role]: role },
      annotations: { 'kubectl.kubernetes.io/default-container': role, ...annotations },
      finalizers,
    },
    spec: {
      automountServiceAccountToken: false,
      // Thousands of Services would overflow the environment.
      enableServiceLinks: false,
      serviceAccountName: spec.serviceAccountName,
      ...template,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' }, ...template.securityContext },
      restartPolicy: 'Never',
      containers: [main, ...sidecars].map(restricted),
      initContainers: template.initContainers?.map(restricted),
      volumes: [...(template.volumes ?? []), ...volumes.map(([, volume]) => volume)],
    },
  };
}
