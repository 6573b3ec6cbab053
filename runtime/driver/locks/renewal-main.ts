// This thread renews the leases of a driver's process. Most saves end before their first renewal, so it loads
// the code for files only then.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { RenewalState, type RenewalRequest } from './renewal-request.js';

const RENEWALS_PER_TIMEOUT = 5;

parentPort!.on('message', (request: RenewalRequest) => void keepRenewing(request));

async function keepRenewing(request: RenewalRequest): Promise<void> {
  const { state, timeoutMs } = request;
  for (;;) {
    await sleep(timeoutMs / RENEWALS_PER_TIMEOUT);
    if (Atomics.load(state, 0) === RenewalState.stopped) return;
    // A renewal that fails is tried again next time, well before the lease runs out.
    await renew(request).catch(() => {});
  }
}

async function renew({ application, place, name, state }: RenewalRequest): Promise<void> {
  const { openLeaseFiles, renewalFileOf } = await import('./lease-files.js');
  const { openSharedStore } = await import('../../shared/store/shared-store.js');
  const store = place.kind === 'shared' ? await openSharedStore(application) : undefined;
  try {
    const files = await openLeaseFiles(place, { application, store });
    const isStillHeld = (await files.get(name)) !== undefined;
    if (isStillHeld) await unlessStopped(state, () => files.put(renewalFileOf(name), Buffer.from(new Date().toJSON())));
  } finally {
    store?.close();
  }
}

async function unlessStopped(state: Int32Array, write: () => Promise<void>): Promise<void> {
  const before = Atomics.compareExchange(state, 0, RenewalState.waiting, RenewalState.writing);
  if (before === RenewalState.stopped) return;
  try {
    await write();
  } finally {
    Atomics.store(state, 0, RenewalState.waiting);
  }
}
