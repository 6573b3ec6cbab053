import type { Settings } from '../../shared/settings/settings.js';

/** Returns the running time past which a task gets a second copy, given the durations of the finished tasks. */
export function speculationThreshold(durations: number[], numTasks: number, settings: Settings): number {
  const enough = Math.max(1, Math.floor(settings['spark.speculation.quantile'] * numTasks));
  if (durations.length < enough) return Infinity;
  const median = Float64Array.from(durations).sort()[durations.length >> 1];
  return Math.max(settings['spark.speculation.multiplier'] * median, settings['spark.speculation.minTaskRuntime']);
}
