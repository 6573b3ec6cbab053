// Stops the drivers that a program leaves running, when it runs out of work, is interrupted or exits.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface Stoppable {
  stop(): Promise<void>;
  /** What can still be done after `process.exit` or an uncaught error, when nothing async will run. */
  abandon(): void;
}

const drivers = new Set<Stoppable>();
let interrupted = false;

/** From then on the process only cleans up, and its jobs' promises stay unsettled. */
export function isInterrupted(): boolean {
  return interrupted;
}

/** Returns the function that undoes this. */
export function stopAtProcessEnd(driver: Stoppable): () => void {
  if (drivers.size === 0) listen('on');
  drivers.add(driver);
  return () => {
    drivers.delete(driver);
    if (drivers.size === 0) listen('off');
  };
}

function listen(method: 'on' | 'off'): void {
  process[method]('beforeExit', stopAll);
  process[method]('exit', abandonAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

function abandonAll(): void {
  for (const driver of drivers) driver.abandon();
}

async function stopAll(): Promise<void> {
  await Promise.allSettled([...drivers].map((driver) => driver.stop()));
}

async function onSignal(signal: NodeJS.Signals): Promise<void> {
  // A program with a handler of its own decides for itself.
  if (process.listenerCount(signal) > 1) return;
  interrupted = true;
  listen('off');
  await stopAll();
  process.exit(128 + process.getBuiltinModule('node:os').constants.signals[signal]);
}
