import { ApiError, hasStatus, KubernetesClient } from '../../operator/kubernetes/client.js';
import { APPLICATIONS } from '../../operator/kubernetes/kinds.js';
import type { Application } from '../../operator/resources/application.js';
import { BrazierError, messageOf } from '../../runtime/errors.js';

export interface ClusterOptions {
  namespace?: string;
  context?: string;
  kubeconfig?: string;
}

export interface Cluster {
  client: KubernetesClient;
  namespace: string;
}

/** What the library makes up when it finds no kubeconfig. */
const GUESSED_CONTEXT = 'loaded-context';

/** Runs a command against the cluster, and explains the failures that any request can meet. */
export async function withCluster<T>(options: ClusterOptions, command: (cluster: Cluster) => Promise<T>): Promise<T> {
  const client = loadClient(options);
  try {
    return await command({ client, namespace: options.namespace ?? client.namespace });
  } catch (error) {
    if (error instanceof BrazierError) throw error;
    const { server } = client.config.getCurrentCluster()!;
    if (hasStatus(error, 404) && /page not found|could not find the requested resource/.test(error.message)) {
      throw new BrazierError('NOT_INSTALLED', `${server} lacks Brazier's CRDs. docs/kubernetes.md installs them.`);
    }
    if (error instanceof ApiError) throw new BrazierError('REFUSED', `Kubernetes refused: ${error.message}`);
    throw new BrazierError('NO_CLUSTER', `The request to ${server} failed.`, { cause: error });
  }
}

function loadClient(options: ClusterOptions): KubernetesClient {
  try {
    const client = KubernetesClient.load(options);
    if (client.config.getCurrentContext() === GUESSED_CONTEXT) throw new Error('there is none.');
    return client;
  } catch (error) {
    const source = options.kubeconfig ?? process.env.KUBECONFIG ?? '~/.kube/config';
    const advice = 'Choose a cluster with --kubeconfig or --context, as for kubectl.';
    // The library trips over a file that holds no object.
    const problem = error instanceof TypeError ? 'it is empty, or no kubeconfig.' : messageOf(error);
    throw new BrazierError('NO_CLUSTER', `The kubeconfig ${source} cannot be used: ${problem}\n${advice}`);
  }
}

export async function getApplication({ client, namespace }: Cluster, name: string): Promise<Application> {
  const application = await client.find(APPLICATIONS, { namespace, name });
  if (application) return application;
  throw new BrazierError('NO_APPLICATION', `There is no application ${name} in the namespace ${namespace}.`);
}

/** Whether asking again may succeed: the server was busy or out of reach. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 429 || error.status >= 500;
}
