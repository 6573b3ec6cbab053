import type { CallSite } from '../closure/call-site.js';
import { Checkpoints } from '../context/checkpoints/checkpoints.js';
import type { Driver } from '../context/driver.js';
import { JobScopes, type JobScope } from '../context/job-scopes.js';
import type { SparkContext } from '../context/spark-context.js';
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
  /**
   * Gets each partition's records as they come, and the job keeps none. `index` is its place in `partitions`. That
   * cannot be taken back, so the job fails if its input changes.
   */
  onResult?(index: number, records: unknown[]): void;
  series?: JobSeries;
}

/** Shared by jobs whose results are parts of one answer, so that all must see the same input. */
export interface JobSeries {
  first?: JobSpec;
  /** How many rollbacks there had been at the first job's last result. */
  rollbacks?: number;
}

export interface JobRunner {
  /** Resolves to the records of each partition asked for. */
  run(job: JobSpec): Promise<unknown[][]>;
}

/** An operator as the user called it. */
export interface Call {
  operator: string;
  site: CallSite;
}

/** What the RDDs of one SparkContext share. */
export class Engine {
  nextNodeId = 0;
  nextShuffleId = 0;
  context!: SparkContext;
  readonly scopes = new JobScopes();
  readonly checkpoints: Checkpoints;
  /** Set while an operator that is made of others builds them, so that they bear its name and site. */
  outerCall?: Call;

  constructor(
    readonly driver: Driver,
    jobs: JobRunner,
    readonly defaultParallelism: number,
  ) {
    this.checkpoints = new Checkpoints(driver, jobs);
  }

  get settings(): Settings {
    return this.driver.application.settings;
  }

  /** Every job passes through here. */
  async runJob<U>(
    node: PlanNode,
    call: Call,
    scope: JobScope & Pick<JobSpec, 'series'>,
    partitions = allPartitions(node),
  ): Promise<U[][]> {
    scope.signal.throwIfAborted();
    return (await this.checkpoints.jobs.run({
      node,
      partitions,
      action: call.operator,
      site: call.site,
      ...scope,
    })) as U[][];
  }
}

export function allPartitions({ numPartitions }: PlanNode): number[] {
  return partitionsBetween(0, numPartitions);
}

export function partitionsBetween(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}
