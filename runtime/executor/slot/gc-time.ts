import { PerformanceObserver, type PerformanceEntry } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';

/** A shorter task is not worth a turn of the event loop. Its pauses count toward the next long one. */
const MIN_TASK_MS = 20;

let pausedMs = 0;

function addPauses(pauses: PerformanceEntry[]): void {
  for (const pause of pauses) pausedMs += pause.duration;
}

const observer = new PerformanceObserver((list) => addPauses(list.getEntries()));
observer.observe({ entryTypes: ['gc'] });

/** Returns the milliseconds for which the garbage collector paused this thread during the task that has just ended. */
export async function takeGcTime(runTime: number): Promise<number> {
  if (runTime < MIN_TASK_MS) return 0;
  // Node reports pauses from the event loop, which a task seldom reaches.
  await setImmediate();
  addPauses(observer.takeRecords());
  const total = Math.min(pausedMs, runTime);
  pausedMs = 0;
  return total;
}
