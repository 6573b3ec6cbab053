import type { CheckpointOperation } from '../checkpoint/plans.js';
import type { Captured } from '../closure/captured.js';
import type { ScanPlan, WritePlan } from '../file-options/plans.js';
import type { FragmentOperation } from '../sql/fragments/fragment.js';

export type StepKind = 'map' | 'filter' | 'flatMap' | 'mapValues' | 'flatMapValues';

type Records = Iterable<unknown> | AsyncIterable<unknown>;

export type PartitionsFunction = (index: number, ...inputs: IterableIterator<unknown>[]) => Records | Promise<Records>;

/** A fold runs within the fused loop, so it is the fast way to sum up a partition. */
export interface Fold<State = unknown, Record = unknown> {
  start(partition: number): State;
  add(state: State, record: Record): State;
  finish(state: State): Iterable<unknown>;
}

/** This says which records a reducer must get copies of, because it could change them. */
export type Copying = 'nothing' | 'firstValue' | 'everyValue';

/** These keys lead from a value to a method, as `['items', 'slice']` does. */
export type MethodPath = string[];

export interface CalledMethods {
  ofSum: MethodPath[];
  ofValue: MethodPath[];
}

export interface Protection {
  copying: Copying;
  /** `copying` is enough only while these methods are built-in ones. Otherwise every value must be copied. */
  methods?: CalledMethods;
}

/**
 * A reducer is a function from a sum and a value to the next sum. Brazier's own reducers need no copies, and leave
 * `copying` out.
 */
export interface CapturedReducer extends Captured<(sum: unknown, value: unknown) => unknown>, Partial<Protection> {}

/** Spark calls this an Aggregator. */
export interface Combiner {
  /** Without it, a key's first value is its combiner. */
  create?: Captured<(value: unknown) => unknown>;
  merge: CapturedReducer;
}

export interface SortOperation {
  kind: 'sort';
  ascending: boolean;
  /** If this is set, nothing reads the keys of the sorted pairs, so they need not be built. */
  areKeysUnused?: true;
}

/** An operation says what a node does with its inputs, which are the partitions that its dependencies name, in their order. */
export type Operation =
  /** It has no input. The split is the partition's records, as frames. */
  | { kind: 'slice' }
  /** It has no input. The split is a RangeSplit. */
  | { kind: 'range' }
  /** It has no input. The split is a list of FileRanges. */
  | { kind: 'scan'; scan: ScanPlan }
  /** It writes its input to files, and gives what the driver needs to commit them. */
  | { kind: 'write'; write: WritePlan }
  | { kind: 'step'; step: StepKind; f: Captured<(record: never) => unknown> }
  | { kind: 'partitions'; f: Captured<PartitionsFunction> }
  /** Stored fingerprints hold the name of the field `folder`. */
  | { kind: 'fold'; folder: Captured<Fold> }
  /** It gives one record, or none for an empty partition. */
  | { kind: 'reduce'; f: CapturedReducer }
  /** It gives one KeySample, with at most `size` keys of its pairs. */
  | { kind: 'sampleKeys'; size: number }
  /** It gives one number. */
  | { kind: 'count' }
  /** It gives the first records, and computes no later one. */
  | { kind: 'limit'; count: number }
  /** It gives its inputs end to end, for a union, a coalesce, or a shuffle read as it is. */
  | { kind: 'concat' }
  | { kind: 'cartesian' }
  /** It gives `[key, combiner]`. Spilled combiners are joined by `mergeCombiners`. */
  | { kind: 'aggregate'; combiner: Combiner; mergeCombiners: Combiner['merge'] }
  /** It gives `[key, values]`. */
  | { kind: 'group' }
  /** It gives `[key, [values of each input]]`. */
  | { kind: 'cogroup' }
  /** It gives `[key, [left, right]]`. A kept side without a match is paired with null. */
  | { kind: 'join'; keepLeft: boolean; keepRight: boolean }
  /** It sorts pairs by key, and keeps the order of equal keys. */
  | SortOperation
  | FragmentOperation
  | CheckpointOperation;

export interface RangeSplit {
  start: number;
  step: number;
  count: number;
}
