import { travelsByName } from '../../shared/closure/by-name.js';
import type { CallSite } from '../../shared/closure/call-site.js';
import { capture } from '../../shared/closure/capture.js';
import type { JobScope } from '../jobs/job-scopes.js';
import type { Dependency, PlanNode } from '../../shared/plan/node.js';
import type { Combiner } from '../../shared/plan/operation.js';
import { hashPartitionOf, partitionFunction, type PartitionFunction } from '../../shared/plan/partition-function.js';
import { samePartitioner, type PartitionerPlan } from '../../shared/plan/partitioner.js';
import { check, checkPartitions, checkSynchronous } from '../arguments.js';
import type { Recipe } from '../engine/recipe.js';
import { checkShuffleSize } from './shuffle-size.js';

/** A partitioner assigns keys to partitions. Two of the user's own are the same if their code and their data are. */
export interface Partitioner<K = unknown> {
  /** The keys are spread over this many partitions. */
  readonly numPartitions: number;
  /**
   * Gives the key's partition. Equal keys must get the same one.
   * @example
   * const byLength = { numPartitions: 2, getPartition: (word: string) => word.length % 2 };
   * await sc.parallelize([['a', 1], ['bb', 2]]).partitionBy(byLength).keys().glom().collect(); // => [['bb'], ['a']]
   */
  getPartition(key: K): number;
}

/** A number of partitions stands for a HashPartitioner. */
export type Partitioning<K = unknown> = number | Partitioner<K> | DeferredPartitioner;

/**
 * Spreads keys over the partitions by their hash. Whole numbers, strings and booleans go where Spark puts them.
 * @example
 * const pairs = sc.parallelize([[1, 'a'], [2, 'b'], [3, 'c']]);
 * await pairs.partitionBy(new HashPartitioner(2)).keys().glom().collect(); // => [[2], [1, 3]]
 */
export class HashPartitioner implements Partitioner {
  constructor(readonly numPartitions: number) {
    checkPartitions(numPartitions);
  }

  /**
   * Gives the key's partition.
   * @example
   * new HashPartitioner(4).getPartition(6); // => 2
   */
  getPartition(key: unknown): number {
    return hashPartitionOf(key, this.numPartitions);
  }
}

/** A partitioner that must first look at the data, as RangePartitioner does, has its function under this key. */
export const CHOOSE_PARTITIONER = Symbol('brazier.choosePartitioner');

export interface DeferredPartitioner {
  readonly [CHOOSE_PARTITIONER]: unknown;
}

travelsByName(import.meta.url, { HashPartitioner });

class ResolvedPartitioner implements Partitioner {
  readonly numPartitions: number;

  constructor(readonly plan: PartitionerPlan) {
    this.numPartitions = plan.numPartitions;
  }

  getPartition(key: unknown): number {
    if (!functions.has(this)) functions.set(this, partitionFunction(this.plan));
    return functions.get(this)!.partitionOf(key);
  }
}

/** The functions are kept beside the partitioners, which stay plain data that tasks can capture. */
const functions = new WeakMap<ResolvedPartitioner, PartitionFunction>();

travelsByName(import.meta.url, { ResolvedPartitioner });

export function partitionerOfPlan(plan: PartitionerPlan): Partitioner {
  return plan.kind === 'hash' && plan.numPartitions > 0
    ? new HashPartitioner(plan.numPartitions)
    : new ResolvedPartitioner(plan);
}

/** This gives an operator's partitioner once its parents are resolved. */
export type ChoosePartitioner = (
  parents: PlanNode[],
  recipe: Recipe,
  scope: JobScope,
) => PartitionerPlan | Promise<PartitionerPlan>;

/** Takes the snapshot of a user's partitioner now, at the operator's call. */
export function partitionerChooser<K>(
  given: Partitioning<K> | undefined,
  site: CallSite,
  otherwise: ChoosePartitioner = defaultPartitioner,
): ChoosePartitioner {
  if (given === undefined) return otherwise;
  if (isDeferred(given)) return given[CHOOSE_PARTITIONER] as ChoosePartitioner;
  const plan = planOf(given, site);
  return () => plan;
}

/** Some operators also take a number of partitions and a function of the key. */
export function partitionerChooserWithFunction<K>(
  given: Partitioning<K> | undefined,
  partitionFunc: ((key: K) => number) | undefined,
  site: CallSite,
): ChoosePartitioner {
  if (partitionFunc === undefined) return partitionerChooser(given, site);
  checkPartitions(given as number);
  checkSynchronous('a partitioner', partitionFunc);
  const plan = customPlan(given as number, partitionFunc, site);
  return () => plan;
}

function isDeferred(given: unknown): given is DeferredPartitioner {
  return CHOOSE_PARTITIONER in Object(given);
}

function planOf<K>(given: number | Partitioner<K>, site: CallSite): PartitionerPlan {
  const partitioner = typeof given === 'number' ? new HashPartitioner(given) : given;
  const expected = 'a number of partitions, or an object with numPartitions and getPartition(key)';
  check(typeof partitioner?.getPartition === 'function', 'A partitioner', expected, given);
  const { numPartitions } = partitioner;
  checkPartitions(numPartitions);
  if (given instanceof ResolvedPartitioner) return given.plan;
  if (partitioner.getPartition === HashPartitioner.prototype.getPartition) return { kind: 'hash', numPartitions };
  return customPlan(numPartitions, (key: K) => partitioner.getPartition(key), site);
}

function customPlan<K>(numPartitions: number, f: (key: K) => number, site: CallSite): PartitionerPlan {
  return { kind: 'custom', numPartitions, partitionOf: capture(f as (key: unknown) => number, site) };
}

/** Spark's rule is to take the largest partitioner among the parents, unless it has far too few partitions. */
function defaultPartitioner(parents: PlanNode[], { engine }: Recipe): PartitionerPlan {
  const most = Math.max(...parents.map((parent) => parent.numPartitions));
  const numPartitions = engine.settings['spark.default.parallelism'] ?? most;
  const [largest] = parents.flatMap((parent) => parent.partitioner ?? []).sort(byMostPartitions);
  const existing = largest?.numPartitions ?? 0;
  const suits = existing > 0 && (existing * 10 > most || existing >= numPartitions);
  return suits ? largest : { kind: 'hash', numPartitions };
}

function byMostPartitions(a: PartitionerPlan, b: PartitionerPlan): number {
  return b.numPartitions - a.numPartitions;
}

/** The subtractions use this, so that the left side stays where it is, however large the right is. */
export function partitionerOfLeft([{ partitioner, numPartitions }]: PlanNode[]): PartitionerPlan {
  return partitioner ?? { kind: 'hash', numPartitions };
}

export function shuffleOf(
  parent: PlanNode,
  partitioner: PartitionerPlan,
  recipe: Recipe,
  combiner?: Combiner,
): Dependency {
  // With no reducer there is nothing to read, and nowhere for a map task to write.
  if (partitioner.numPartitions === 0) return { kind: 'listed', parent, partitions: [] };
  checkShuffleSize(recipe, parent.numPartitions, partitioner.numPartitions);
  return { kind: 'shuffle', shuffleId: recipe.engine.newShuffleId(), parent, partitioner, combiner };
}

/** Shuffles only a parent that is not yet partitioned in that way. */
export function dependencyPartitionedBy(parent: PlanNode, partitioner: PartitionerPlan, recipe: Recipe): Dependency {
  if (samePartitioner(parent.partitioner, partitioner)) return { kind: 'oneToOne', parent };
  return shuffleOf(parent, partitioner, recipe);
}
