import { callSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { PartitionsFunction, StepKind } from '../plan/operation.js';
import { RDDCore, type Hint } from './core.js';
import type { RDD } from './rdd.js';

export class Transformations<T> extends RDDCore {
  map<U extends Hint>(f: (record: T) => U): RDD<U> {
    return this.step('map', f);
  }

  flatMap<U extends Hint>(f: (record: T) => Iterable<U>): RDD<U> {
    return this.step('flatMap', f);
  }

  filter(f: (record: T) => unknown): RDD<T> {
    return this.step('filter', f);
  }

  mapPartitions<U extends Hint>(f: (records: IterableIterator<T>) => Iterable<U>): RDD<U> {
    const site = callSite();
    const captured = capture<PartitionsFunction>((_index, records) => f(records as IterableIterator<T>), site);
    return this.derive('mapPartitions', site, () => ({ operation: { kind: 'partitions', f: captured } }));
  }

  /** @internal */
  protected step<U>(step: StepKind, f: (record: never) => unknown): RDD<U> {
    const site = callSite();
    const operation = { kind: 'step', step, f: capture(f, site) } as const;
    const keepsKeys = step !== 'map' && step !== 'flatMap';
    return this.derive(step, site, ({ partitioner }) => ({
      operation,
      partitioner: keepsKeys ? partitioner : undefined,
    }));
  }
}
