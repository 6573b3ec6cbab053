import type { CallSite } from '../closure/call-site.js';
import type { Driver } from '../context/driver.js';
import type { PlanNode } from '../plan/node.js';
import type { Settings } from '../settings/settings.js';

export interface JobSpec {
  node: PlanNode;
  partitions: number[];
  action: string;
  site: CallSite;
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
