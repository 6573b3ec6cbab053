import { PODS } from '../../operator/kubernetes/kinds.js';
import { isFinished, type BrazierApplication } from '../../operator/resources/application.js';
import { executorPodName, LABELS } from '../../operator/resources/names.js';
import { BrazierError } from '../../runtime/shared/errors.js';
import { getApplication, withCluster, type Cluster, type ClusterOptions } from './cluster.js';
import { follow } from './follow.js';
import { findPod, hasStarted, PodLog } from './pod-log.js';

export interface LogsOptions extends ClusterOptions {
  follow?: boolean;
  executor?: string;
}

export function logs(name: string, options: LogsOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const application = await getApplication(cluster, name);
    const { executor } = options;
    if (options.follow && executor === undefined && !isFinished(application.status)) {
      await follow(cluster, application);
      return;
    }
    const podName = executor === undefined ? application.status?.driverPod : executorPodName(name, Number(executor));
    const pod = podName === undefined ? undefined : await findPod(cluster, application, podName);
    if (!hasStarted(pod)) {
      throw executor === undefined
        ? notRunning(application, 'driver')
        : await noSuchExecutor(cluster, application, executor);
    }
    await new PodLog(cluster, application, pod.metadata.name).print(pod, { follow: options.follow ?? false });
  });
}

async function noSuchExecutor({ client }: Cluster, application: BrazierApplication, id: string): Promise<BrazierError> {
  const { namespace, uid } = application.metadata;
  const labelSelector = `${LABELS.applicationUid}=${uid},${LABELS.role}=executor`;
  // The list only helps the message, and the user may lack the right to it.
  const { items } = await client.list(PODS, { namespace, labelSelector }).catch(() => ({ items: [] }));
  const ids = items.filter(hasStarted).map(({ metadata }) => metadata.labels![LABELS.executorId]);
  const hint = ids.length > 0 ? ` These executors have a log: ${ids.join(', ')}.` : '';
  return notRunning(application, `executor ${id}`, hint);
}

export function notRunning({ metadata, status }: BrazierApplication, role: string, hint = ''): BrazierError {
  const state = `The application is ${status?.phase ?? 'new'}. ${status?.message ?? ''}`.trim();
  return new BrazierError(
    'NOT_RUNNING',
    `The ${role} of ${metadata.name} has not started, or is gone.${hint} ${state}`,
  );
}
