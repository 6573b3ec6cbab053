import { lineageOf, type PlanNode } from '../../plan/node.js';
import type { JobRunner, JobSpec } from '../../rdd/engine.js';
import type { NodeSpec } from '../../rdd/recipe.js';
import { untilSettled } from '../until-settled.js';

export type RunJob = JobRunner['run'];
/** What a checkpoint's own job takes over from the action that first needs it. */
export type Trigger = Pick<JobSpec, 'properties' | 'signal'>;
/** What a node becomes when its lineage is cut. */
export type Stump = Pick<NodeSpec, 'operation' | 'splits'>;
/** Stores a node's partitions. */
export type Save = (run: RunJob, trigger: Trigger) => Promise<Stump>;

interface Pending {
  save: Save;
  saving?: Promise<void>;
}

/**
 * Runs jobs, each after the checkpoints in its lineage are written and have cut it. So an RDD is computed once, for
 * its checkpoint, and the action reads that.
 */
export class CheckpointingJobRunner implements JobRunner {
  private readonly pending = new WeakMap<PlanNode, Pending>();
  private pendingCount = 0;
  private readonly running = new Map<Promise<unknown>, PlanNode>();

  constructor(private readonly jobs: JobRunner) {}

  /** The node is saved when a job first needs it. */
  expect(node: PlanNode, save: Save): void {
    this.pending.set(node, { save });
    this.pendingCount++;
  }

  run(job: JobSpec): Promise<unknown[][]> {
    return this.runPast(undefined, job);
  }

  /** `saved` is the node whose own checkpoint this job writes. */
  private async runPast(saved: PlanNode | undefined, job: JobSpec): Promise<unknown[][]> {
    const isPending = (node: PlanNode) => node !== saved && this.pending.has(node);
    // Only the nearest: one that is reused spares all those behind it.
    const nearest = this.pendingCount === 0 ? [] : [...lineageOf(job.node, isPending)].filter(isPending);
    for (const node of nearest) await this.cut(node, job);
    const result = this.jobs.run(job);
    this.running.set(result, job.node);
    return result.finally(() => this.running.delete(result));
  }

  private async cut(node: PlanNode, trigger: Trigger): Promise<void> {
    for (let pending = this.pending.get(node); pending; pending = this.pending.get(node)) {
      // Another job's attempt may end because that job was cancelled. This one then makes its own.
      if (pending.saving) await untilSettled(pending.saving, trigger.signal);
      else await (pending.saving = this.saveAndCut(node, pending, trigger));
    }
  }

  private async saveAndCut(node: PlanNode, pending: Pending, { properties, signal }: Trigger): Promise<void> {
    const run: RunJob = (job) => this.runPast(node, job);
    const stump = await pending.save(run, { properties, signal }).catch((error: unknown) => {
      pending.saving = undefined;
      throw error;
    });
    // A job from before the call of checkpoint() was planned with the lineage, and needs it to its end.
    const earlier = [...this.running].filter(([, last]) => lineageOf(last).has(node));
    await Promise.allSettled(earlier.map(([result]) => result));
    Object.assign(node, { operation: stump.operation, splits: stump.splits, dependencies: [] });
    this.pending.delete(node);
    this.pendingCount--;
  }
}
