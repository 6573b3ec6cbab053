// Finds out how the program ends. That is often known only after its context has stopped: `await using` stops the
// context first, and then lets the error end the process.
import { siteOfError } from '../../shared/closure/call-site.js';
import { reportOf, type ErrorReport } from '../../shared/errors.js';
import type { Ending } from '../events/events.js';

/** By convention, a process that a signal ends exits with 128 and the signal's number. */
const SIGNAL_BY_EXIT_CODE: Record<number, string | undefined> = { 129: 'SIGHUP', 130: 'SIGINT', 143: 'SIGTERM' };

export interface ExitWatcher {
  readonly isStopped: boolean;
  /** Nothing async runs after this call. */
  exiting(ending: Ending): void;
  /** The program has gone on to another context, so its exit says nothing of the stopped one. */
  release(): void;
}

const watchers = new Set<ExitWatcher>();
let uncaught: ErrorReport | undefined;
let cancellingSignal: string | undefined;

export function noteUncaughtError(thrown: unknown): void {
  uncaught = reportOf(thrown);
}

export function noteCancellation(signal: string): void {
  cancellingSignal = signal;
}

/** Gives the ending of a program that exits with this code, or without one, of a program that stops its context. */
export function programEnding(exitCode?: number): Ending {
  const signal = cancellingSignal ?? SIGNAL_BY_EXIT_CODE[exitCode ?? 0];
  if (signal) return { outcome: 'CANCELLED', exitCode, signal };
  if (!exitCode) return { outcome: 'SUCCEEDED', exitCode };
  return { outcome: 'FAILED', exitCode, error: uncaught, site: uncaught && siteOfError(uncaught) };
}

export function watchExit(watcher: ExitWatcher): void {
  for (const earlier of watchers) {
    if (earlier.isStopped) stopWatchingExit(earlier);
  }
  if (watchers.size === 0) {
    uncaught = undefined;
    cancellingSignal = undefined;
    listen('on');
  }
  watchers.add(watcher);
}

export function stopWatchingExit(watcher: ExitWatcher): void {
  if (!watchers.delete(watcher)) return;
  watcher.release();
  if (watchers.size === 0) listen('off');
}

function listen(method: 'on' | 'off'): void {
  process[method]('uncaughtExceptionMonitor', noteUncaughtError);
  process[method]('exit', onExit);
}

function onExit(code: number): void {
  // An earlier listener may have changed the code, as Node's own does for a top-level await that never ends.
  const ending = programEnding(Number(process.exitCode ?? code));
  for (const watcher of watchers) watcher.exiting(ending);
}
