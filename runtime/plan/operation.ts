import type { CheckpointOperation } from '../checkpoint/plans.js';
import type { Captured } from '../closure/captured.js';
import type { ScanPlan, WritePlan } from '../io/plans.js';

export type StepKind = 'map' | 'filter' | 'flatMap' | 'mapValues' | 'flatMapValues';

type Records = Iterable<unknown> | AsyncIterable<unknown>;

export type PartitionsFunction = (index: number, ...inputs: IterableIterator<unknown>[]) => Records | Promise<Records>;

/** Runs within the fused loop, so it is the fast way to sum up a partition. */
export interface Folder<State = unknown, Record = unknown> {
  start(partition: number): State;
  add(state: State, record: Record): State;
  finish(state: State): Iterable<unknown>;
}

/** Spark's Aggregator. */
export interface Combiner {
  /** Without it, a key's first value is its combiner. */
  create?: Captured<(value: unknown) => unknown>;
  merge: Captured<(combiner: unknown, value: unknown) => unknown>;
}

/** What a node does with its inputs, which are the partitions that its dependencies name, in their order. */
export type Operation =
  /** No input. The split is the partition's records, as frames. */
  | { kind: 'slice' }
  /** No input. The split is a RangeSplit. */
  | { kind: 'range' }
  /** No input. The split is what `planScan` gave. */
  | { kind: 'scan'; scan: ScanPlan }
  /** Writes its input to files, and gives what the driver needs to commit them. */
  | { kind: 'write'; write: WritePlan }
  | { kind: 'step'; step: StepKind; f: Captured<(record: never) => unknown> }
  | { kind: 'partitions'; f: Captured<PartitionsFunction> }
  | { kind: 'fold'; folder: Captured<Folder> }
  /** Gives one record, or none for an empty partition. */
  | { kind: 'reduce'; f: Captured<(a: never, b: never) => unknown> }
  /** Gives one number. */
  | { kind: 'count' }
  /** Gives the first records, and computes no later one. */
  | { kind: 'limit'; count: number }
  /** Its inputs, end to end: a union, a coalesce, or a shuffle read as it is. */
  | { kind: 'concat' }
  | { kind: 'cartesian' }
  /** Gives `[key, combiner]`. Spilled combiners are joined by `mergeCombiners`. */
  | { kind: 'aggregate'; combiner: Combiner; mergeCombiners: Combiner['merge'] }
  /** Gives `[key, values]`. */
  | { kind: 'group' }
  /** Gives `[key, [values of each input]]`. */
  | { kind: 'cogroup' }
  /** Gives `[key, [left, right]]`. A kept side without a match is paired with null. */
  | { kind: 'join'; keepLeft: boolean; keepRight: boolean }
  /** A stable sort of pairs by key. */
  | { kind: 'sort'; ascending: boolean }
  | CheckpointOperation;

export interface RangeSplit {
  start: number;
  step: number;
  count: number;
}
