// Creates an attempt's pods, and what they need first.
import { lookup } from 'node:dns/promises';
import { urlOf } from '../../runtime/shared/rpc/link-server.js';
import { EXECUTOR_PATH } from '../../runtime/shared/rpc/messages.js';
import { DRIVER_PORT } from '../../runtime/shared/settings/environment.js';
import type { Caches } from '../cache/caches.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { unlessExists } from '../kubernetes/errors.js';
import { PODS, SECRETS } from '../kubernetes/kinds.js';
import type { PodDraft } from '../kubernetes/objects.js';
import { withDefaults } from '../pods/defaults.js';
import { driverDraft, executorDraft, secretDraft, type RedisAccess } from '../pods/drafts.js';
import type { PodOptions } from '../pods/options.js';
import { sizedPodSpec } from '../pods/sizes.js';
import type { PodView } from '../pods/view.js';
import type { RedisServers } from '../redis/servers.js';
import type { RedisSync } from '../redis/sync.js';
import type { BrazierApplication } from '../resources/application.js';
import { LABELS, type Role } from '../resources/names.js';
import type { Credentials } from '../security/credentials.js';
import type { ApplicationNetwork } from './network.js';

const CREATED_AT_ONCE = 10;

interface PodCreatorParts {
  client: KubernetesClient;
  caches: Caches;
  credentials: Credentials;
  redis: RedisServers;
  redisSync: RedisSync;
  network: ApplicationNetwork;
  options: PodOptions;
}

export class PodCreator {
  constructor(private readonly parts: PodCreatorParts) {}

  async createDriver(application: BrazierApplication): Promise<void> {
    const { client, credentials, redisSync, network, options } = this.parts;
    const [redisUrl] = await Promise.all([redisSync.grantAccess(application), network.create(application)]);
    await unlessExists(client.create(SECRETS, secretDraft(application, credentials.linkSecret(application), redisUrl)));
    await this.createPod(driverDraft(application, options, await this.redisAccess(application, 'driver')));
  }

  async createExecutors(application: BrazierApplication, ids: number[], driver: PodView): Promise<void> {
    // The chart's image may have changed since the driver started, and both ends must run the same release.
    const hasOwnImage = this.templateOf(application, 'driver').containers[0].image !== undefined;
    const options = hasOwnImage ? this.parts.options : { ...this.parts.options, image: driver.image! };
    const redis = await this.redisAccess(application, 'executor');
    const encrypted = driver.encrypted!;
    const driverUrl = urlOf(driver.ip!, DRIVER_PORT, encrypted) + EXECUTOR_PATH;
    const drafts = ids.map((id) => executorDraft(application, options, redis, { id, driverUrl, encrypted }));
    for (let first = 0; first < drafts.length; first += CREATED_AT_ONCE) {
      const batch = drafts.slice(first, first + CREATED_AT_ONCE);
      // Every request must have ended before the next decision counts the pods.
      const results = await Promise.allSettled(batch.map((draft) => this.createPod(draft)));
      const failure = results.find((result) => result.status === 'rejected');
      if (failure) throw failure.reason;
    }
  }

  private templateOf({ spec }: BrazierApplication, role: Role) {
    return sizedPodSpec(withDefaults(spec, this.parts.options), role);
  }

  /** A pod that does not use the cluster's DNS cannot look up the chart's Redis, so the operator does that for it. */
  private async redisAccess(application: BrazierApplication, role: Role): Promise<RedisAccess> {
    const { redis } = this.parts;
    const { ca } = redis.serverOf(application).endpoint;
    const host = redis.options.own?.host;
    const { hostNetwork, dnsPolicy = 'ClusterFirst' } = this.templateOf(application, role);
    const usesClusterDns = dnsPolicy === 'ClusterFirstWithHostNet' || (dnsPolicy === 'ClusterFirst' && !hostNetwork);
    if (usesClusterDns || !host) return { ca };
    return { ca, hostAlias: { ip: (await lookup(host)).address, hostnames: [host] } };
  }

  private async createPod(draft: PodDraft): Promise<void> {
    const { client, caches } = this.parts;
    const { name, namespace, labels } = draft.metadata;
    const pod =
      (await unlessExists(client.create(PODS, draft))) ?? (await client.get(PODS, { name: name!, namespace }));
    if (pod.metadata.labels?.[LABELS.applicationUid] !== labels![LABELS.applicationUid]) {
      throw new Error(`Another pod is named ${name}. It must go before this one can be made.`);
    }
    caches.pods.update(pod);
  }
}
