import { createHash } from 'node:crypto';
import type { PlanNode } from '../../plan/node.js';
import { printOf } from './lineage-print.js';

const MAX_KEPT = 64;

/**
 * A sort samples its input while it is planned, which is before its fingerprint is known. So named checkpoints
 * store the bounds, and the next run takes them: it skips the sampling, and gets the same partitions. Stale bounds
 * could only make partitions uneven, never wrong.
 */
export class SampledBounds {
  /** Until a checkpoint has a name, nothing is worth hashing. */
  enabled = false;
  private readonly offered = new Map<string, string>();
  private readonly taken = new Map<string, string>();

  offer(samples: Record<string, string>): void {
    for (const [key, bounds] of Object.entries(samples)) this.offered.set(key, bounds);
  }

  used(): Record<string, string> {
    return Object.fromEntries(this.taken);
  }

  async boundsOf(node: PlanNode, numPartitions: number, sample: () => Promise<Uint8Array>): Promise<Uint8Array> {
    if (!this.enabled) return sample();
    const identity = JSON.stringify([printOf(node).fingerprint, numPartitions]);
    const key = createHash('sha256').update(identity).digest('hex');
    const bounds = this.offered.get(key) ?? this.taken.get(key) ?? Buffer.from(await sample()).toString('base64');
    this.taken.set(key, bounds);
    if (this.taken.size > MAX_KEPT) this.taken.delete(this.taken.keys().next().value!);
    return new Uint8Array(Buffer.from(bounds, 'base64'));
  }
}
