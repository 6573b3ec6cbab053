// Computes a checkpoint again when Redis has lost it, so that a checkpoint never makes a job less safe.
import { hasCode } from '../../shared/errors.js';
import { lineageOf, type PlanNode } from '../../shared/plan/node.js';
import type { JobSpec } from '../jobs/job.js';
import type { InheritedJobOptions } from './job-runner.js';

/** Redis may lose a checkpoint again and again, as when it evicts keys. */
const MAX_RECOVERIES_OF_A_JOB = 3;

export interface RepairOptions extends InheritedJobOptions {
  /** This says whether some job has relied on the order of the checkpoint's records. */
  orderMatters: boolean;
}

/** This function computes what is missing of a checkpoint, if anything is. It resolves to false if it cannot. */
type RepairCheckpoint = (node: PlanNode, options: RepairOptions) => Promise<boolean>;

interface Repairable {
  repair: RepairCheckpoint;
  orderMatters: boolean;
  /** Repairs of one checkpoint take turns, and this is the latest. */
  repairing: Promise<unknown>;
}

export class CheckpointRecovery {
  private readonly repairable = new WeakMap<PlanNode, Repairable>();
  private isEmpty = true;

  add(node: PlanNode, repair: RepairCheckpoint): void {
    this.repairable.set(node, { repair, orderMatters: false, repairing: Promise.resolve() });
    this.isEmpty = false;
  }

  /** Returns the job's `recover`, if it reads a checkpoint that can be repaired. */
  recoveryFor({ node: last, properties, signal }: JobSpec): JobSpec['recover'] {
    if (this.isEmpty) return undefined;
    const lineage = [...lineageOf(last)];
    const checkpoints = lineage.filter((node) => this.repairable.has(node));
    if (checkpoints.length === 0) return undefined;
    if (lineage.some(({ orderSensitive }) => orderSensitive)) {
      for (const node of checkpoints) this.repairable.get(node)!.orderMatters = true;
    }

    let recoveries = 0;
    return async (error) => {
      if (!hasCode(error, 'CHECKPOINT_LOST') || recoveries === MAX_RECOVERIES_OF_A_JOB) return false;
      recoveries++;
      for (const node of checkpoints) {
        if (!(await this.repair(node, { properties, signal }))) return false;
      }
      return true;
    };
  }

  private repair(node: PlanNode, inherited: InheritedJobOptions): Promise<boolean> {
    const entry = this.repairable.get(node)!;
    const repairing = entry.repairing.then(() =>
      entry.repair(node, { ...inherited, orderMatters: entry.orderMatters }),
    );
    // Another job's repair may end because that job was cancelled, which is no reason for the next to fail.
    entry.repairing = repairing.catch(() => {});
    return repairing;
  }
}
