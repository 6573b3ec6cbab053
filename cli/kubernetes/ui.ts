import { PODS } from '../../operator/kubernetes/kinds.js';
import type { Pod } from '../../operator/kubernetes/objects.js';
import { isFinished, type BrazierApplication } from '../../operator/resources/application.js';
import { BrazierError } from '../../runtime/shared/errors.js';
import { changesOf } from './changes.js';
import { getApplication, withCluster, type Cluster, type ClusterOptions } from './cluster.js';
import { notRunning } from './logs.js';
import { findPod, mainState } from './pod-log.js';
import { forwardUiPort } from './port-forward.js';

export interface UiOptions extends ClusterOptions {
  port?: string;
}

export function ui(name: string, { port = '0', ...options }: UiOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const application = await getApplication(cluster, name);
    const serve = isFinished(application.status) ? serveFinished : serveRunning;
    await serve(cluster, application, port);
  });
}

/** Serves until Ctrl-C, from the history server that has the application's event logs. */
async function serveFinished(cluster: Cluster, { metadata, status }: BrazierApplication, port: string): Promise<void> {
  const { historyServer, applicationId, attempts } = status!;
  if (!historyServer) {
    const advice = "The chart's history.enabled keeps the Web UI of applications that start from then on.";
    throw new BrazierError('NOT_RUNNING', `${metadata.name} has ended, and no history server has its log. ${advice}`);
  }
  const findServer = async () => {
    const { items } = await cluster.client.list(PODS, historyServer);
    const pod = items.find((each) => mainState(each)?.running && !each.metadata.deletionTimestamp);
    if (!pod) throw new BrazierError('NOT_RUNNING', `No history server runs in ${historyServer.namespace}.`);
    return pod;
  };
  await findServer();
  const { url } = await forwardUiPort(cluster, port, findServer);
  console.log(`The Web UI of ${metadata.name} is at ${url}/history/${applicationId}/${attempts}/ until Ctrl-C.`);
}

/** Serves until the application ends, and moves on to the driver of each new attempt. */
async function serveRunning(cluster: Cluster, application: BrazierApplication, port: string): Promise<void> {
  const { name } = application.metadata;
  let latest = application;
  await runningDriver(cluster, latest);
  const { server, url } = await forwardUiPort(cluster, port, () => runningDriver(cluster, latest));
  console.log(`The Web UI of ${name} is at ${url} until it ends, or until Ctrl-C.`);
  for await (const changed of changesOf(cluster, application)) {
    latest = changed;
    if (isFinished(latest.status)) break;
  }
  console.log(`${name} has ended.`);
  server.close();
}

async function runningDriver(cluster: Cluster, application: BrazierApplication): Promise<Pod> {
  const name = application.status?.driverPod;
  const pod = name === undefined ? undefined : await findPod(cluster, application, name);
  if (pod && mainState(pod)?.running) return pod;
  throw notRunning(application, 'driver');
}
