import type { KubernetesClient } from '../kubernetes/client.js';
import { unlessExists } from '../kubernetes/errors.js';
import { SECRETS } from '../kubernetes/kinds.js';

type Values = Record<string, string>;

/**
 * Reads a Secret of the operator's namespace as text. If it is missing and `make` is given, this creates it first.
 * Of several processes that do so at once, one wins and all read its values.
 */
export async function readSecret(
  client: KubernetesClient,
  name: string,
  make?: () => Promise<Values>,
): Promise<Values> {
  const address = { name, namespace: client.namespace };
  let secret = await client.find(SECRETS, address);
  if (!secret && make) {
    const stringData = await make();
    secret = await unlessExists(client.create(SECRETS, { metadata: address, stringData }));
  }
  secret ??= await client.get(SECRETS, address);
  const entries = Object.entries(secret.data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}
