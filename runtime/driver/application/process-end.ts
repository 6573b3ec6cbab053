// Stops the drivers that a program leaves running, when it runs out of work, is interrupted or exits.
import { noteCancellation } from './program-outcome.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface Stoppable {
  stop(): Promise<void>;
  /** Does what can still be done after `process.exit` or an uncaught error, when nothing async will run. */
  abandon(): void;
}

const drivers = new Set<Stoppable>();
const finishers = new Set<() => Promise<void>>();
let interrupted = false;

/** After a signal the process only cleans up, and its jobs' promises stay unsettled. */
export function isInterrupted(): boolean {
  return interrupted;
}

/** Returns the function that undoes this. */
export function stopAtProcessEnd(driver: Stoppable): () => void {
  if (drivers.size === 0) listen('on');
  ignoreClosedTerminal();
  drivers.add(driver);
  return () => {
    drivers.delete(driver);
    if (drivers.size === 0) listen('off');
  };
}

/** Lets some work finish after a signal, while the drivers still run. It returns the function that undoes this. */
export function finishAtSignal(finish: () => Promise<void>): () => void {
  finishers.add(finish);
  return () => finishers.delete(finish);
}

function listen(method: 'on' | 'off'): void {
  process[method]('beforeExit', stopAll);
  process[method]('exit', abandonAll);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

/**
 * A write to a closed terminal fails. A handler that prints uncaught errors would print that failure, fail again, and
 * never let SIGHUP be handled. The listener stays, since a driver still writes as it stops.
 */
function ignoreClosedTerminal(): void {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.isTTY && !stream.listeners('error').includes(ignoreError)) stream.on('error', ignoreError);
  }
}

function ignoreError(): void {}

function abandonAll(): void {
  for (const driver of drivers) driver.abandon();
}

async function stopAll(): Promise<void> {
  await Promise.allSettled([...drivers].map((driver) => driver.stop()));
}

async function onSignal(signal: NodeJS.Signals): Promise<void> {
  // A program with a handler of its own decides for itself. It may give any signal but SIGTERM another meaning.
  const programHandlesIt = process.listenerCount(signal) > 1;
  if (!programHandlesIt || signal === 'SIGTERM') noteCancellation(signal);
  if (programHandlesIt) return;
  // From here on, a second signal ends the process at once.
  listen('off');
  if (finishers.size > 0) await Promise.allSettled([...finishers].map((finish) => finish()));
  interrupted = true;
  await stopAll();
  process.exit(128 + process.getBuiltinModule('node:os').constants.signals[signal]);
}
