import type { CallSite } from '../../shared/closure/call-site.js';
import type { PlanNode } from '../../shared/plan/node.js';
import { usesDisk } from '../../shared/plan/storage-level.js';
import { allPartitions } from '../jobs/job.js';
import type { Checkpoint, CheckpointTarget } from './checkpoint.js';
import type { CheckpointingJobRunner } from './job-runner.js';
import { lineageFingerprintOf } from './lineage-fingerprint.js';

/** A local checkpoint is kept in the executors' caches. */
export class LocalCheckpoint implements Checkpoint {
  constructor(
    private readonly jobs: CheckpointingJobRunner,
    private readonly target: CheckpointTarget,
    private readonly site: CallSite,
  ) {}

  attachTo(node: PlanNode): void {
    this.jobs.writeWhenFirstNeeded(node, async (jobs, inherited) => {
      // A block that is evicted could not be computed again.
      if (!usesDisk(node.storageLevel)) this.target.label({ storageLevel: 'MEMORY_AND_DISK' });
      const counter = this.target.helperNode([node], { operation: { kind: 'count' } });
      const partitions = allPartitions(node);
      await jobs.run({ ...inherited, node: counter, partitions, action: 'localCheckpoint', site: this.site });
      // A named checkpoint further on will ask for the fingerprint, when the lineage is gone.
      lineageFingerprintOf(node);
      return { operation: { kind: 'localCheckpoint' } };
    });
  }
}
