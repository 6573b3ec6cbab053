// Stops the drivers that a program leaves running, when it runs out of work or is interrupted.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const stoppers = new Set<() => Promise<void>>();
let interrupted = false;

/** From then on the process only cleans up, and its jobs' promises stay unsettled. */
export function isInterrupted(): boolean {
  return interrupted;
}

/** Returns the function that undoes this. */
export function stopAtProcessEnd(stop: () => Promise<void>): () => void {
  if (stoppers.size === 0) listen('on');
  stoppers.add(stop);
  return () => {
    stoppers.delete(stop);
    if (stoppers.size === 0) listen('off');
  };
}

function listen(method: 'on' | 'off'): void {
  process[method]('beforeExit', stopAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

async function stopAll(): Promise<void> {
  await Promise.allSettled([...stoppers].map((stop) => stop()));
}

async function onSignal(signal: NodeJS.Signals): Promise<void> {
  // A program with a handler of its own decides for itself.
  if (process.listenerCount(signal) > 1) return;
  interrupted = true;
  listen('off');
  await stopAll();
  process.exit(128 + process.getBuiltinModule('node:os').constants.signals[signal]);
}
