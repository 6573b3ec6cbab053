import type { CallSite } from '../../shared/closure/call-site.js';
import type { PlanNode } from '../../shared/plan/node.js';

export interface JobSpec {
  node: PlanNode;
  partitions: number[];
  action: string;
  site: CallSite;
  /** These are Spark's local properties. The scheduler reads `spark.scheduler.pool`. */
  properties?: Record<string, string>;
  /** The signal cancels the job, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /**
   * This gets each partition's records as they come, and the job keeps none. `index` is a position in `partitions`.
   * A delivery cannot be taken back, so the job fails if its input changes.
   */
  onResult?(index: number, records: unknown[]): void;
  series?: JobSeries;
  /** This is called when the job fails. If it resolves to true, the job goes on with its unfinished partitions. */
  recover?(error: unknown): Promise<boolean>;
}

/** Jobs whose results are parts of one answer share a series, because all of them must see the same input. */
export interface JobSeries {
  first?: JobSpec;
  /** This is how many rollbacks there had been at the first job's last result. */
  rollbacks?: number;
}

export interface JobRunner {
  /** Resolves to the records of each partition asked for. */
  run(job: JobSpec): Promise<unknown[][]>;
}

export function allPartitions({ numPartitions }: PlanNode): number[] {
  return partitionsBetween(0, numPartitions);
}

/** Lists the partitions from `start` up to `end`, which is left out. */
export function partitionsBetween(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}
