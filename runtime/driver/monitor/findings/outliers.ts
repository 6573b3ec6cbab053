import { medianOf } from '../records/quantiles.js';
import type { TaskRecord } from '../records/stage.js';

/** A task is an outlier at this many times the median of the other tasks. */
export const OUTLIER_FACTOR = 3;

export interface Outlier {
  task: TaskRecord;
  value: number;
  median: number;
}

export type Measure = (task: TaskRecord) => number;

/** Compares one task with the others. */
export function asOutlier(task: TaskRecord, tasks: TaskRecord[], measure: Measure): Outlier | undefined {
  const others = tasks.filter((each) => each !== task);
  const value = measure(task);
  if (others.length === 0 || value === 0) return undefined;
  const median = medianOf(others.map(measure));
  return value >= OUTLIER_FACTOR * median ? { task, value, median } : undefined;
}

/** Gives the largest task, if it is an outlier and reaches the minimum. */
export function outlierOf(tasks: TaskRecord[], measure: Measure, minimum: number): Outlier | undefined {
  if (tasks.length === 0) return undefined;
  const task = tasks.reduce((largest, each) => (measure(each) > measure(largest) ? each : largest));
  return measure(task) >= minimum ? asOutlier(task, tasks, measure) : undefined;
}
