import { PerformanceObserver, type PerformanceEntry } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';

/** A shorter task is not worth a turn of the event loop. Its pauses count toward the next long one. */
const MIN_TASK_MS = 20;

let paused = 0;
const add = (pauses: PerformanceEntry[]) => pauses.forEach((pause) => (paused += pause.duration));
const observer = new PerformanceObserver((pauses) => add(pauses.getEntries()));
observer.observe({ entryTypes: ['gc'] });

/** The milliseconds for which the collector paused this thread during a task that has just ended. */
export async function takeGcTime(runTime: number): Promise<number> {
  if (runTime < MIN_TASK_MS) return 0;
  // Node reports pauses from the event loop, which a task seldom reaches.
  await setImmediate();
  add(observer.takeRecords());
  const total = Math.min(paused, runTime);
  paused = 0;
  return total;
}
