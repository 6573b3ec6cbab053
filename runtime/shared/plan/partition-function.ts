// This code runs for each record. It uses classes, not closures, so that V8 can inline the shuffle writer's call.
import { formatSite } from '../closure/call-site.js';
import { revive } from '../closure/revive.js';
import { BrazierError } from '../errors.js';
import { decodeRecords } from '../values/frames.js';
import { hashKey, partitionHash } from '../values/hash.js';
import { compareKeys } from '../values/order.js';
import type { PartitionerPlan } from './partitioner.js';

export interface PartitionFunction {
  partitionOf(key: unknown): number;
}

/** `mapPartition` sets where a round robin starts. */
export function partitionFunction(plan: PartitionerPlan, mapPartition = 0): PartitionFunction {
  const { numPartitions } = plan;
  switch (plan.kind) {
    case 'hash':
      return new ByHash(numPartitions);
    case 'range':
      return new ByRange(decodeRecords(plan.bounds), plan.ascending);
    case 'roundRobin': {
      let next = modulo(hashKey(mapPartition), numPartitions);
      const partitionOf = () => {
        next = (next + 1) % numPartitions;
        return next;
      };
      return { partitionOf };
    }
    case 'custom': {
      const pick = revive(plan.partitionOf);
      const partitionOf = (key: unknown) => {
        const picked = pick(key);
        if (Number.isInteger(picked)) return modulo(picked, numPartitions);
        const site = formatSite(plan.partitionOf.site);
        throw new BrazierError('INVALID_PARTITION', `The partitioner at ${site} gave ${picked}, not a whole number.`);
      };
      return { partitionOf };
    }
  }
}

function modulo(value: number, divisor: number): number {
  const remainder = (value % divisor) | 0;
  return remainder < 0 ? remainder + divisor : remainder;
}

export function hashPartitionOf(key: unknown, numPartitions: number): number {
  return modulo(partitionHash(key), numPartitions);
}

class ByHash implements PartitionFunction {
  constructor(private readonly numPartitions: number) {}

  partitionOf(key: unknown): number {
    return hashPartitionOf(key, this.numPartitions);
  }
}

class ByRange implements PartitionFunction {
  constructor(
    private readonly bounds: unknown[],
    private readonly ascending: boolean,
  ) {}

  partitionOf(key: unknown): number {
    const { bounds } = this;
    let low = 0;
    let high = bounds.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareKeys(key, bounds[middle]) > 0) low = middle + 1;
      else high = middle;
    }
    return this.ascending ? low : bounds.length - low;
  }
}
