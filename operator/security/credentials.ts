// Each application's secrets are derived from one key of the operator's. So the operator need not be allowed to read
// Secrets outside its own namespace, and any of its processes arrives at the same ones.
import { createHmac, randomBytes } from 'node:crypto';
import type { KubernetesClient } from '../kubernetes/client.js';
import { SECRETS } from '../kubernetes/kinds.js';
import type { Address } from '../kubernetes/objects.js';
import type { BrazierApplication } from '../resources/application.js';

export class Credentials {
  /** This starts the id of each application of this installation, which may share its Redis with others. */
  readonly idPrefix: string;

  constructor(private readonly key: string) {
    this.idPrefix = `k${this.derive('installation').slice(0, 7)}-`;
  }

  /** Only the leader calls this, so there is no race to create the key. */
  static async load(client: KubernetesClient, address: Address): Promise<Credentials> {
    const draft = { metadata: address, immutable: true, data: { key: randomBytes(32).toString('base64') } };
    const secret = (await client.find(SECRETS, address)) ?? (await client.create(SECRETS, draft));
    return new Credentials(secret.data!.key);
  }

  applicationId({ metadata }: BrazierApplication): string {
    return this.idPrefix + metadata.uid;
  }

  /** The driver, the executors and the operator prove to each other that they hold this, and encrypt with it. */
  linkSecret({ metadata, status }: BrazierApplication): string {
    return this.derive(`link ${metadata.uid} ${status?.attempts}`);
  }

  redisPassword({ metadata }: BrazierApplication): string {
    return this.derive(`redis ${metadata.uid}`);
  }

  private derive(purpose: string): string {
    return createHmac('sha256', this.key).update(purpose).digest('hex');
  }
}
