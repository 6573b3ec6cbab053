// Drafts the Secret and the pods of an attempt.
import { DEFAULT_UI_PORT, DRIVER_PORT, ENV } from '../../runtime/shared/settings/environment.js';
import type { Container, EnvVar, PodDraft, Volume } from '../kubernetes/objects.js';
import type { ApplicationSpec, BrazierApplication } from '../resources/application.js';
import { APPLICATIONS } from '../resources/kinds.js';
import {
  driverPodName,
  executorPodName,
  inheritedLabels,
  LABELS,
  OUTCOME_FINALIZER,
  ownedBy,
  SCHEDULED_TIME_ANNOTATION,
  secretName,
  uiPathOf,
  type Role,
} from '../resources/names.js';
import { withDefaults } from './defaults.js';
import type { PodOptions } from './options.js';
import { BRAZIER_COMMAND, releaseCheckFor } from './release-check.js';
import { executorLimits, mebibytesOf, sizedPodSpec } from './sizes.js';

/** This is what pods need to reach Redis, besides the URL in their Secret. */
export interface RedisAccess {
  /** These are the certificates to trust, as PEM. */
  ca?: string;
  /** This is the hosts entry of the chart's Redis, for a pod that does not use the cluster's DNS. */
  hostAlias?: { ip: string; hostnames: string[] };
}

interface ExecutorIdentity {
  id: number;
  driverUrl: string;
  encrypted: boolean;
}

const PROGRAM_FOLDER = '/app/program';
const SOURCE_FILE = 'main.ts';
const USE_TLS = { name: ENV.encryption, value: 'tls' };
/** Moving a driver ends its attempt, so Karpenter and the cluster autoscaler are asked to leave its node alone. */
const DO_NOT_CONSOLIDATE = {
  'karpenter.sh/do-not-disrupt': 'true',
  'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
};

/** Escapes the text, since Kubernetes would expand `$(NAME)` in it. */
const escapeDollars = (text: string) => text.replaceAll('$', () => '$$');

const attemptOf = ({ status }: BrazierApplication) => status!.attempts!;
const secretOf = (application: BrazierApplication) => secretName(application.metadata, attemptOf(application));

export function secretDraft(application: BrazierApplication, secret: string, redisUrl: string) {
  const stringData = { secret, redisUrl, [SOURCE_FILE]: application.spec.source };
  return { metadata: childMetadata(application, secretOf(application)), immutable: true, stringData };
}

export function driverDraft(given: BrazierApplication, options: PodOptions, redis: RedisAccess): PodDraft {
  const application = { ...given, spec: withDefaults(given.spec, options) };
  const { metadata, spec } = application;
  const pod = podDraft(application, 'driver', driverPodName(metadata.name, attemptOf(application)), options, redis, {
    command: ['node', `--max-old-space-size=${mebibytesOf(spec.driver.memory)}`, BRAZIER_COMMAND],
    ...driverInvocation(spec),
    ports: [
      { name: 'driver', containerPort: DRIVER_PORT },
      { name: 'ui', containerPort: Number(spec.sparkConf?.['spark.ui.port']) || DEFAULT_UI_PORT },
    ],
    env: driverEnv(application, options, redis),
  });
  pod.metadata.finalizers = [...(pod.metadata.finalizers ?? []), OUTCOME_FINALIZER];
  pod.metadata.annotations = { ...DO_NOT_CONSOLIDATE, ...pod.metadata.annotations };
  // The chart's image is the operator's own, so only another image needs the check.
  const [main] = pod.spec.containers;
  if (options.encryption !== 'off' && main.image !== options.image) {
    const check = releaseCheckFor(main, options.encryption === 'required');
    pod.spec.initContainers = [check, ...(pod.spec.initContainers ?? [])];
  }
  return pod;
}

export function executorDraft(
  given: BrazierApplication,
  options: PodOptions,
  redis: RedisAccess,
  { id, driverUrl, encrypted }: ExecutorIdentity,
): PodDraft {
  const application = { ...given, spec: withDefaults(given.spec, options) };
  const pod = podDraft(application, 'executor', executorPodName(application.metadata.name, id), options, redis, {
    command: ['node', BRAZIER_COMMAND],
    args: ['executor'],
    env: [
      { name: ENV.driverUrl, value: driverUrl },
      { name: ENV.executorId, value: String(id) },
      { name: ENV.executorCores, value: String(application.spec.executor.cores) },
      ...(encrypted ? [USE_TLS] : []),
    ],
  });
  pod.metadata.labels![LABELS.executorId] = String(id);
  return pod;
}

function driverInvocation(spec: ApplicationSpec): Partial<Container> {
  if (!spec.shell) return { args: ['run', programOf(spec), '--', ...(spec.arguments ?? [])].map(escapeDollars) };
  const { terminal, idleTimeoutSeconds } = spec.shell;
  // A script ends with its input, while a terminal can be attached again.
  return { args: ['shell-driver', String(idleTimeoutSeconds)], stdin: true, tty: terminal, stdinOnce: !terminal };
}

function driverEnv(application: BrazierApplication, options: PodOptions, redis: RedisAccess): EnvVar[] {
  const { metadata, spec, status } = application;
  return [
    { name: ENV.master, value: `kubernetes[${executorLimits(spec).max},${spec.executor.cores}]` },
    { name: ENV.conf, value: escapeDollars(JSON.stringify(confOf(application, redis))) },
    { name: ENV.applicationId, value: status!.applicationId },
    { name: ENV.attempt, value: String(attemptOf(application)) },
    { name: ENV.redisUrl, valueFrom: { secretKeyRef: { name: secretOf(application), key: 'redisUrl' } } },
    ...(options.encryption === 'off' ? [] : [USE_TLS]),
    ...(options.hasUiPath ? [{ name: ENV.uiPathPrefix, value: uiPathOf(metadata) }] : []),
  ];
}

function confOf({ metadata, spec }: BrazierApplication, redis: RedisAccess): object {
  const { min, max, initial } = executorLimits(spec);
  const dynamic = spec.dynamicAllocation?.enabled && {
    'spark.dynamicAllocation.enabled': true,
    'spark.dynamicAllocation.minExecutors': min,
    'spark.dynamicAllocation.maxExecutors': max,
    'spark.dynamicAllocation.initialExecutors': initial,
  };
  return {
    'spark.app.name': metadata.name,
    'spark.redis.tls.ca': redis.ca,
    ...spec.sparkConf,
    'spark.executor.memory': `${mebibytesOf(spec.executor.memory)}m`,
    ...dynamic,
  };
}

function childMetadata(application: BrazierApplication, name: string) {
  const { namespace, name: applicationName, uid } = application.metadata;
  const labels = {
    [LABELS.application]: applicationName,
    [LABELS.applicationUid]: uid,
    [LABELS.attempt]: String(attemptOf(application)),
  };
  return { name, namespace, labels, ownerReferences: ownedBy(APPLICATIONS, application) };
}

function programOf({ mainApplicationFile, sourceConfigMap }: ApplicationSpec): string {
  return mainApplicationFile ?? `${PROGRAM_FOLDER}/${sourceConfigMap?.main ?? SOURCE_FILE}`;
}

/** Returns the volumes that Brazier needs, except where the template mounts one of its own at the same path. */
function ownVolumes(application: BrazierApplication, mounts: Container['volumeMounts'] = []): [path: string, Volume][] {
  const { source, sourceConfigMap } = application.spec;
  const name = 'brazier-program';
  const volumes: [string, Volume][] = [['/tmp', { name: 'brazier-scratch', emptyDir: {} }]];
  const items = [{ key: SOURCE_FILE, path: SOURCE_FILE }];
  if (source) volumes.push([PROGRAM_FOLDER, { name, secret: { secretName: secretOf(application), items } }]);
  if (sourceConfigMap) volumes.push([PROGRAM_FOLDER, { name, configMap: { name: sourceConfigMap.name } }]);
  return volumes.filter(([path]) => !mounts.some(({ mountPath }) => mountPath === path));
}

function sharedEnv(application: BrazierApplication, { redisShare }: PodOptions): EnvVar[] {
  const scheduledTime = application.metadata.annotations?.[SCHEDULED_TIME_ANNOTATION];
  return [
    { name: ENV.secret, valueFrom: { secretKeyRef: { name: secretOf(application), key: 'secret' } } },
    { name: ENV.host, valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
    { name: ENV.program, value: escapeDollars(programOf(application.spec)) },
    { name: ENV.redisShare, value: String(redisShare) },
    ...(scheduledTime ? [{ name: ENV.scheduledTime, value: escapeDollars(scheduledTime) }] : []),
  ];
}

/** Adds what the restricted Pod Security Standard asks of every container, unless the template says otherwise. */
function withRestrictedSecurity(container: Container): Container {
  const given = container.securityContext;
  const defaults = given?.privileged ? {} : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return { ...container, securityContext: { ...defaults, ...given } };
}

function podDraft(
  application: BrazierApplication,
  role: Role,
  name: string,
  options: PodOptions,
  redis: RedisAccess,
  own: Partial<Container>,
): PodDraft {
  const { spec } = application;
  const {
    containers: [given, ...sidecars],
    ...template
  } = sizedPodSpec(spec, role);
  const volumes = ownVolumes(application, given.volumeMounts);
  // Of two variables with one name, the later wins.
  const variables = [given.env, spec.env, spec[role].env, sharedEnv(application, options), own.env];
  const variablesByName = new Map(variables.flatMap((list) => list ?? []).map((each) => [each.name, each]));
  const main: Container = {
    imagePullPolicy: spec.image || given.image ? undefined : options.imagePullPolicy,
    terminationMessagePolicy: 'FallbackToLogsOnError',
    ...given,
    ...own,
    image: given.image ?? spec.image ?? options.image,
    env: [...variablesByName.values()],
    envFrom: [...(given.envFrom ?? []), ...(spec.envFrom ?? [])],
    ports: [...(given.ports ?? []), ...(own.ports ?? [])],
    volumeMounts: [...(given.volumeMounts ?? []), ...volumes.map(([mountPath, { name }]) => ({ name, mountPath }))],
  };
  const { labels, annotations, finalizers } = spec[role].template?.metadata ?? {};
  const metadata = childMetadata(application, name);
  return {
    metadata: {
      ...metadata,
      labels: { ...inheritedLabels(application), ...labels, ...metadata.labels, [LABELS.role]: role },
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
      hostAliases: redis.hostAlias ? [...(template.hostAliases ?? []), redis.hostAlias] : template.hostAliases,
      containers: [main, ...sidecars].map(withRestrictedSecurity),
      initContainers: template.initContainers?.map(withRestrictedSecurity),
      volumes: [...(template.volumes ?? []), ...volumes.map(([, volume]) => volume)],
    },
  };
}
