/** Waits for another action's work, whatever its outcome, unless this action is cancelled first. */
export function untilSettled(promise: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal!.reason);
    signal?.addEventListener('abort', abort);
    void Promise.allSettled([promise]).then(() => {
      signal?.removeEventListener('abort', abort);
      resolve();
    });
  });
}
