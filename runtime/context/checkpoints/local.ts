import type { CallSite } from '../../closure/call-site.js';
import type { PlanNode } from '../../plan/node.js';
import { usesDisk } from '../../plan/storage-level.js';
import { allPartitions } from '../../rdd/engine.js';
import type { Recipe } from '../../rdd/recipe.js';
import type { Checkpoint } from './checkpoints.js';
import type { CheckpointingJobRunner } from './job-runner.js';
import { printOf } from './lineage-print.js';

/** A checkpoint in the executors' caches. */
export class LocalCheckpoint implements Checkpoint {
  constructor(
    private readonly jobs: CheckpointingJobRunner,
    private readonly recipe: Recipe,
    private readonly site: CallSite,
  ) {}

  adopt(node: PlanNode): void {
    this.jobs.expect(node, async (run, trigger) => {
      // A block that is evicted could not be computed again.
      if (!usesDisk(node.storageLevel)) this.recipe.label({ storageLevel: 'MEMORY_AND_DISK' });
      const counter = this.recipe.helperNode([node], { operation: { kind: 'count' } });
      const partitions = allPartitions(node);
      await run({ ...trigger, node: counter, partitions, action: 'localCheckpoint', site: this.site });
      // A named checkpoint further on will ask for it, when the lineage is gone.
      printOf(node);
      return { operation: { kind: 'localCheckpoint' } };
    });
  }
}
