import type { Settings } from '../settings/settings.js';

/** The running time past which a task is slow, given those of the tasks that are done. */
export function slowAfter(durations: number[], numTasks: number, settings: Settings): number {
  const enough = Math.max(1, Math.floor(settings['spark.speculation.quantile'] * numTasks));
  if (durations.length < enough) return Infinity;
  const median = Float64Array.from(durations).sort()[durations.length >> 1];
  return Math.max(settings['spark.speculation.multiplier'] * median, settings['spark.speculation.minTaskRuntime']);
}
