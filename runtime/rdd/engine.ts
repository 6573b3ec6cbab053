import type { CallSite } from '../closure/call-site.js';
import type { Driver } from '../context/driver.js';
import type { PlanNode } from '../plan/node.js';
import type { Settings } from '../settings/settings.js';

export interface JobSpec {
  node: PlanNode;
  partitions: number[];
  action: string;
  site: CallSite;
  /** Spark's local properties. The scheduler reads `spark.scheduler.pool`. */
  properties?: Record<string, string>;
  /** Cancels the job, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Gets each partition's records as they come, and the job keeps none. `index` is its place in `partitions`. */
  onResult?(index: number, records: unknown[]): void;
  /** What a finished task did cannot be taken back, so the job fails if its input changes. `onResult` implies it. */
  irrevocable?: boolean;
}

export interface JobRunner {
  /** Resolves to the records of each partition asked for. */
  run(job: JobSpec): Promise<unknown[][]>;
}

/** What the RDDs of one SparkContext share. */
export class Engine {
  nextNodeId = 0;
  nextShuffleId = 0;

  constructor(
    readonly driver: Driver,
    readonly jobs: JobRunner,
    readonly defaultParallelism: number,
  ) {}

  get settings(): Settings {
    return this.driver.application.settings;
  }
}
