import { staysOnDriver, travelsByName } from '../closure/by-name.js';
import { callSite, type CallSite } from '../closure/call-site.js';
import { capture } from '../closure/capture.js';
import type { JobScope } from '../context/job-scopes.js';
import type { Dependency, PlanNode } from '../plan/node.js';
import type { Combiner } from '../plan/operation.js';
import { hashPartitionOf, partitionFunction, type PartitionFunction } from '../plan/partition-function.js';
import { samePartitioner, type PartitionerPlan } from '../plan/partitioner.js';
import { check, checkAscending, checkPartitions, checkSynchronous } from './arguments.js';
import type { Pairs } from './core.js';
import { sampleRanges } from './range-bounds.js';
import type { Recipe } from './recipe.js';

/** Deals keys to partitions. Two of the user's own are the same if their code and their data are. */
export interface Partitioner<K = unknown> {
  readonly numPartitions: number;
  getPartition(key: K): number;
}

/** A number of partitions stands for a HashPartitioner. */
export type Partitioning<K = unknown> = number | Partitioner<K> | RangePartitioner;

export class HashPartitioner implements Partitioner {
  constructor(readonly numPartitions: number) {
    checkPartitions(numPartitions);
  }

  getPartition(key: unknown): number {
    return hashPartitionOf(key, this.numPartitions);
  }
}

/** Cuts the keys into ranges of about equal size. It samples the RDD once, when an action first needs it. */
export class RangePartitioner {
  /** @internal */
  readonly pick: PickPartitioner;
  /** Keeps other objects from passing for one. */
  declare private readonly brand: never;

  /** There are fewer partitions if there are too few distinct keys. */
  constructor(numPartitions: number, rdd: Pairs<unknown, unknown>, ascending = true) {
    checkPartitions(numPartitions);
    checkAscending(ascending);
    check(rdd?.recipe !== undefined, 'What a RangePartitioner samples', 'an RDD', rdd);
    const sampler = rdd.recipe.child('RangePartitioner', callSite(), async ([parent], recipe, scope) => ({
      operation: { kind: 'concat' },
      partitioner: await sampleRanges(parent, numPartitions, ascending, recipe, scope),
    }));
    this.pick = async (_parents, _recipe, scope) => (await sampler.resolve(scope)).partitioner!;
  }
}

travelsByName('HashPartitioner', HashPartitioner);
staysOnDriver(RangePartitioner, 'Use `await rdd.getPartitioner()` of an RDD that it has partitioned.');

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

/** Kept beside the partitioners, which stay plain data that tasks can capture. */
const functions = new WeakMap<ResolvedPartitioner, PartitionFunction>();

travelsByName('ResolvedPartitioner', ResolvedPartitioner);

export function partitionerOfPlan(plan: PartitionerPlan): Partitioner {
  return plan.kind === 'hash' && plan.numPartitions > 0
    ? new HashPartitioner(plan.numPartitions)
    : new ResolvedPartitioner(plan);
}

/** Gives an operator's partitioner once its parents are resolved. */
export type PickPartitioner = (
  parents: PlanNode[],
  recipe: Recipe,
  scope: JobScope,
) => PartitionerPlan | Promise<PartitionerPlan>;

/** Takes its snapshot of a user's partitioner now. */
export function pickerOf<K>(
  given: Partitioning<K> | undefined,
  site: CallSite,
  otherwise: PickPartitioner = defaultPartitioner,
): PickPartitioner {
  if (given === undefined) return otherwise;
  if (given instanceof RangePartitioner) return given.pick;
  const plan = planOf(given, site);
  return () => plan;
}

/** For the operators that also take a number of partitions and a function of the key. */
export function pickerWith<K>(
  given: Partitioning<K> | undefined,
  partitionFunc: ((key: K) => number) | undefined,
  site: CallSite,
): PickPartitioner {
  if (partitionFunc === undefined) return pickerOf(given, site);
  checkPartitions(given as number);
  checkSynchronous('a partitioner', partitionFunc);
  const plan = customPlan(given as number, partitionFunc, site);
  return () => plan;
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

/** Spark's rule: the largest partitioner among the parents, unless it has far too few partitions. */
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

/** What the subtractions use: the left side stays where it is, however large the right is. */
export function partitionerOfLeft([{ partitioner, numPartitions }]: PlanNode[]): PartitionerPlan {
  return partitioner ?? { kind: 'hash', numPartitions };
}

export function shuffleOf(
  parent: PlanNode,
  partitioner: PartitionerPlan,
  { engine }: Recipe,
  combiner?: Combiner,
): Dependency {
  // With no reducer there is nothing to read, and nowhere for a map task to write.
  if (partitioner.numPartitions === 0) return { kind: 'listed', parent, partitions: [] };
  return { kind: 'shuffle', shuffleId: engine.nextShuffleId++, parent, partitioner, combiner };
}

/** Shuffles only a parent that is not yet partitioned in that way. */
export function partitioned(parent: PlanNode, partitioner: PartitionerPlan, recipe: Recipe): Dependency {
  if (samePartitioner(parent.partitioner, partitioner)) return { kind: 'oneToOne', parent };
  return shuffleOf(parent, partitioner, recipe);
}
