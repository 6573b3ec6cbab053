import { setTimeout as delay } from 'node:timers/promises';
import { hasStatus } from '../../operator/kubernetes/errors.js';
import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { BrazierApplication } from '../../operator/resources/application.js';
import { messageOf } from '../../runtime/shared/errors.js';
import { isTransient, type Cluster } from './cluster.js';

const RETRY_MS = 1000;
const LONGEST_OUTAGE_MS = 10 * 60_000;

/** Yields the application and each later state of it, until it is deleted. It survives a restart of the API server. */
export async function* changesOf(
  { client }: Cluster,
  application: BrazierApplication,
): AsyncGenerator<BrazierApplication> {
  const { name, namespace, uid } = application.metadata;
  const selection = { namespace, fieldSelector: `metadata.name=${name}` };
  let outageSince: number | undefined;
  yield application;
  for (;;) {
    try {
      const { items, resourceVersion } = await client.list(APPLICATIONS, selection);
      outageSince = undefined;
      if (items[0]?.metadata.uid !== uid) return;
      yield items[0];
      for await (const { type, object } of client.watch(APPLICATIONS, selection, resourceVersion)) {
        if (type !== 'BOOKMARK') yield object;
        if (type === 'DELETED') return;
      }
    } catch (error) {
      if (hasStatus(error, 410)) continue;
      if (!isTransient(error) || Date.now() - (outageSince ?? Infinity) > LONGEST_OUTAGE_MS) throw error;
      if (outageSince === undefined) console.error(`Lost the API server (${messageOf(error)}). Trying again.`);
      outageSince ??= Date.now();
      await delay(RETRY_MS);
    }
  }
}
