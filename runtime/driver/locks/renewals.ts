// Leases are renewed by a thread of their own, as the program may block the main thread for longer than they last.
import { setTimeout as sleep } from 'node:timers/promises';
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { RenewalState, type RenewalRequest } from './renewal-request.js';

const POLL_MS = 5;

let thread: Worker | undefined;

/** Starts to renew a lease, and gives the function that stops that. */
export function startRenewing(lease: Omit<RenewalRequest, 'state'>): () => Promise<void> {
  const state = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  thread ??= startThread();
  const renewer = thread;
  renewer.postMessage({ ...lease, state } satisfies RenewalRequest);
  return async () => {
    // A renewal that is being written must end first, unless its thread has died.
    while (thread === renewer) {
      const before = Atomics.compareExchange(state, 0, RenewalState.waiting, RenewalState.stopped);
      if (before !== RenewalState.writing) return;
      await sleep(POLL_MS);
    }
  };
}

function startThread(): Worker {
  const worker = new Worker(new URL('./renewal-main.js', import.meta.url), { execArgv: [], env: SHARE_ENV });
  // If the thread dies, its leases run out, and their holders notice any successor before they do harm.
  worker.on('error', () => {
    thread = undefined;
  });
  worker.unref();
  return worker;
}
