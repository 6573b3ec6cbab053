import { KubernetesClient } from '../../operator/kubernetes/client.js';
import { ApiError, hasStatus } from '../../operator/kubernetes/errors.js';
import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { BrazierApplication } from '../../operator/resources/application.js';
import { BrazierError, messageOf } from '../../runtime/shared/errors.js';

export interface ClusterOptions {
  namespace?: string;
  context?: string;
  kubeconfig?: string;
}

export interface Cluster {
  client: KubernetesClient;
  namespace: string;
}

/** Runs a command against the cluster, and explains the failures that any request can meet. */
export async function withCluster<T>(options: ClusterOptions, command: (cluster: Cluster) => Promise<T>): Promise<T> {
  const client = loadClient(options);
  try {
    return await command({ client, namespace: options.namespace ?? client.namespace });
  } catch (error) {
    if (error instanceof BrazierError) throw error;
    const { server } = client.transport;
    if (hasStatus(error, 404) && /page not found|could not find the requested resource/.test(error.message)) {
      throw new BrazierError('NOT_INSTALLED', `${server} lacks Brazier's CRDs. docs/kubernetes.md installs them.`);
    }
    if (error instanceof ApiError) throw new BrazierError('REFUSED', `Kubernetes refused: ${error.message}`);
    throw new BrazierError('NO_CLUSTER', `The request to ${server} failed.`, { cause: error });
  }
}

function loadClient(options: ClusterOptions): KubernetesClient {
  try {
    return KubernetesClient.load(options);
  } catch (error) {
    const source = options.kubeconfig ?? process.env.KUBECONFIG ?? '~/.kube/config';
    const advice = 'Choose a cluster with --kubeconfig or --context, as for kubectl.';
    throw new BrazierError('NO_CLUSTER', `The kubeconfig ${source} cannot be used: ${messageOf(error)}\n${advice}`);
  }
}

export async function getApplication({ client, namespace }: Cluster, name: string): Promise<BrazierApplication> {
  const application = await client.find(APPLICATIONS, { namespace, name });
  if (application) return application;
  throw new BrazierError('NO_APPLICATION', `There is no application ${name} in the namespace ${namespace}.`);
}

/** Tells whether asking again may succeed: the server was busy or out of reach. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 429 || error.status >= 500;
}
