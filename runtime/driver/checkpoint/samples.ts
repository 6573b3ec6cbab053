import { createHash } from 'node:crypto';
import type { PlanNode } from '../../shared/plan/node.js';
import { lineageFingerprintOf } from './lineage-fingerprint.js';

const MAX_KEPT = 64;

/**
 * A sort samples its input while it is planned, which is before its fingerprint is known. So named checkpoints
 * store the bounds, and the next run takes them: it skips the sampling, and gets the same partitions. Stale bounds
 * could only make partitions uneven, never wrong.
 */
export class SampledBounds {
  /** Until a checkpoint has a name, nothing is worth hashing. */
  enabled = false;
  private readonly stored = new Map<string, string>();
  private readonly inUse = new Map<string, string>();

  /** Takes in the bounds that an earlier run stored in a manifest. */
  addStored(samples: Record<string, string>): void {
    for (const [key, bounds] of Object.entries(samples)) this.stored.set(key, bounds);
  }

  used(): Record<string, string> {
    return Object.fromEntries(this.inUse);
  }

  async boundsOf(node: PlanNode, numPartitions: number, sample: () => Promise<Uint8Array>): Promise<Uint8Array> {
    if (!this.enabled) return sample();
    const { plan, code, input } = lineageFingerprintOf(node).hashes;
    const identity = JSON.stringify([{ plan, code, input }, numPartitions]);
    const key = createHash('sha256').update(identity).digest('hex');
    const known = this.stored.get(key) ?? this.inUse.get(key);
    const bounds = known ?? Buffer.from(await sample()).toString('base64');
    this.inUse.set(key, bounds);
    if (this.inUse.size > MAX_KEPT) this.inUse.delete(this.inUse.keys().next().value!);
    return new Uint8Array(Buffer.from(bounds, 'base64'));
  }
}
