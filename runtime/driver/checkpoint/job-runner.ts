import type { NodeSpec } from '../../shared/plan/node-spec.js';
import { lineageOf, type PlanNode } from '../../shared/plan/node.js';
import type { JobRunner, JobSpec } from '../jobs/job.js';
import { untilSettled } from '../jobs/until-settled.js';
import { CheckpointRecovery } from './recovery.js';

/** A checkpoint's own job inherits these from the action that first needs it. */
export type InheritedJobOptions = Pick<JobSpec, 'properties' | 'signal'>;
/** A node becomes this source, which reads its checkpoint, when its lineage is cut. */
export type CheckpointSource = Pick<NodeSpec, 'operation' | 'splits'>;
/** This function stores a node's partitions. */
type WriteCheckpoint = (jobs: JobRunner, inherited: InheritedJobOptions) => Promise<CheckpointSource>;

interface PendingCheckpoint {
  write: WriteCheckpoint;
  writing?: Promise<void>;
}

/**
 * This runs each job only after the checkpoints in its lineage are written and have cut that lineage. So an RDD is
 * computed once, for its checkpoint, and the action reads the checkpoint.
 */
export class CheckpointingJobRunner implements JobRunner {
  readonly recovery = new CheckpointRecovery();
  private readonly pending = new WeakMap<PlanNode, PendingCheckpoint>();
  private pendingCount = 0;
  private readonly running = new Map<Promise<unknown>, PlanNode>();

  constructor(private readonly jobs: JobRunner) {}

  writeWhenFirstNeeded(node: PlanNode, write: WriteCheckpoint): void {
    this.pending.set(node, { write });
    this.pendingCount++;
  }

  run(job: JobSpec): Promise<unknown[][]> {
    return this.runAfterCheckpoints(job);
  }

  /** `beingWritten` is the node whose own checkpoint this job writes, and which it therefore does not wait for. */
  private async runAfterCheckpoints(job: JobSpec, beingWritten?: PlanNode): Promise<unknown[][]> {
    const isPending = (node: PlanNode) => node !== beingWritten && this.pending.has(node);
    // Only the nearest checkpoints are needed, because one that is reused spares all those behind it.
    const nearest = this.pendingCount === 0 ? [] : [...lineageOf(job.node, isPending)].filter(isPending);
    for (const node of nearest) await this.ensureWritten(node, job);
    const result = this.jobs.run({ ...job, recover: this.recovery.recoveryFor(job) });
    this.running.set(result, job.node);
    return result.finally(() => this.running.delete(result));
  }

  private async ensureWritten(node: PlanNode, inherited: InheritedJobOptions): Promise<void> {
    // Another job's attempt may end because that job was cancelled. This one then makes its own.
    while (this.pending.has(node)) {
      const pending = this.pending.get(node)!;
      if (pending.writing) {
        await untilSettled(pending.writing, inherited.signal);
      } else {
        pending.writing = this.writeAndCutLineage(node, pending, inherited);
        await pending.writing;
      }
    }
  }

  private async writeAndCutLineage(
    node: PlanNode,
    pending: PendingCheckpoint,
    { properties, signal }: InheritedJobOptions,
  ): Promise<void> {
    const jobs: JobRunner = { run: (job) => this.runAfterCheckpoints(job, node) };
    const source = await pending.write(jobs, { properties, signal }).catch((error: unknown) => {
      pending.writing = undefined;
      throw error;
    });
    // A job from before the call of checkpoint() was planned with the lineage, and needs it to its end.
    const earlier = [...this.running].filter(([, last]) => lineageOf(last).has(node));
    await Promise.allSettled(earlier.map(([result]) => result));
    Object.assign(node, { operation: source.operation, splits: source.splits, dependencies: [] });
    this.pending.delete(node);
    this.pendingCount--;
  }
}
