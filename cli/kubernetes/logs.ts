import { isFinished, type Application } from '../../operator/resources/application.js';
import { executorPodName } from '../../operator/resources/names.js';
import { BrazierError } from '../../runtime/errors.js';
import { getApplication, withCluster, type ClusterOptions } from './cluster.js';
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
    if (!hasStarted(pod)) throw notRunning(application, executor === undefined ? 'driver' : `executor ${executor}`);
    await new PodLog(cluster, application, pod.metadata.name).print(pod, { follow: options.follow ?? false });
  });
}

export function notRunning({ metadata, status }: Application, role: string): BrazierError {
  const state = `The application is ${status?.phase ?? 'new'}. ${status?.message ?? ''}`.trim();
  return new BrazierError('NOT_RUNNING', `The ${role} of ${metadata.name} has not started, or is gone. ${state}`);
}
