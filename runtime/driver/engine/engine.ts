import { callSite, type CallSite } from '../../shared/closure/call-site.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { Settings } from '../../shared/settings/settings.js';
import type { Driver } from '../application/driver.js';
import { Checkpoints } from '../checkpoint/checkpoints.js';
import { DriverJobRunner } from '../jobs/job-runner.js';
import { JobScopes, type JobScope } from '../jobs/job-scopes.js';
import { allPartitions, type JobSpec } from '../jobs/job.js';

/** This names an operator as the user called it, for the Web UI and for errors. */
export interface Call {
  operator: string;
  site: CallSite;
}

/** The engine holds what the RDDs of one SparkContext share. */
export class Engine {
  readonly scopes: JobScopes;
  readonly checkpoints: Checkpoints;
  readonly defaultParallelism: number;
  /** Each of these hears of every job when it starts. */
  readonly jobListeners = new Set<(job: JobSpec, running: Promise<unknown>) => void>();
  private nodeCount = 0;
  private shuffleCount = 0;
  /** This is set while an operator that is made of others builds them. */
  private outerCall?: Call;

  constructor(readonly driver: Driver) {
    const { master } = driver;
    this.scopes = new JobScopes(driver.events);
    const cores = master.kind === 'local' ? master.cores : Math.max(2, master.executors * master.cores);
    this.defaultParallelism = this.settings['spark.default.parallelism'] ?? cores;
    this.checkpoints = new Checkpoints(driver, new DriverJobRunner(driver), this);
  }

  get settings(): Settings {
    return this.driver.application.settings;
  }

  newNodeId(): number {
    this.nodeCount += 1;
    return this.nodeCount - 1;
  }

  newShuffleId(): number {
    this.shuffleCount += 1;
    return this.shuffleCount - 1;
  }

  /** Finds the user's line. Call it before any `await`, which takes that line off the stack. */
  callSite(): CallSite {
    return this.outerCall?.site ?? callSite();
  }

  /** Gives the name to show for an operator: its own, or that of the operator of which it is a part. */
  operatorName(own: string): string {
    return this.outerCall?.operator ?? own;
  }

  /** Makes one operator of those that `compose` calls. They all take its name and the site of its call. */
  asOperator<Result>(operator: string, compose: () => Result, site = this.callSite()): Result {
    if (this.outerCall) return compose();
    this.outerCall = { operator, site };
    try {
      return compose();
    } finally {
      this.outerCall = undefined;
    }
  }

  /** Runs a job, after the checkpoints in its lineage, and resolves to the records of each partition. */
  async runJob<U>(
    node: PlanNode,
    call: Call,
    scope: JobScope & Pick<JobSpec, 'series'>,
    partitions = allPartitions(node),
  ): Promise<U[][]> {
    scope.signal.throwIfAborted();
    const job = { node, partitions, action: call.operator, site: call.site, ...scope };
    const running = this.checkpoints.jobs.run(job);
    for (const listener of this.jobListeners) listener(job, running);
    return (await running) as U[][];
  }
}
