import { KubernetesClient } from '../kubernetes/client.js';
import { unlessMissing } from '../kubernetes/errors.js';
import { DEPLOYMENTS, SECRETS } from '../kubernetes/kinds.js';

/** Helm, Argo CD and Flux leave an object with these annotations alone when the chart no longer has it. */
const KEEP = {
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false',
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

/**
 * The chart runs this before an upgrade. It keeps the Redis of release 0.1.0, which running applications still use,
 * and the Secret with its password, which the new Redis takes over.
 */
export async function keepPreviousRedis(name: string): Promise<void> {
  const client = KubernetesClient.load();
  const address = { name, namespace: client.namespace };
  const patch = { metadata: { annotations: KEEP } };
  await unlessMissing(client.patch(DEPLOYMENTS, address, patch));
  await unlessMissing(client.patch(SECRETS, address, patch));
}
