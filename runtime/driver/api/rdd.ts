import type { MapAsyncOptions, MapBatchesAsyncOptions } from '../../shared/async-calls/options.js';
import { describePlace } from '../../shared/checkpoint/place.js';
import { staysOnDriver } from '../../shared/closure/by-name.js';
import { callSite, formatSite } from '../../shared/closure/call-site.js';
import type { SaveOptions } from '../../shared/file-options/options.js';
import type { ParquetSaveOptions } from '../../shared/file-options/parquet-schema.js';
import type { CsvSaveOptions } from '../../shared/file-options/table-options.js';
import type { StorageLevel } from '../../shared/plan/storage-level.js';
import { check, invalidArgument } from '../arguments.js';
import { isCheckpointed } from '../checkpoint/checkpoint.js';
import type { CheckpointOptions } from '../checkpoint/options.js';
import type { Recipe } from '../engine/recipe.js';
import * as saves from '../files/save.js';
import * as actions from '../operators/actions.js';
import { describeLineage } from '../operators/debug-string.js';
import * as joins from '../operators/joins.js';
import * as pairActions from '../operators/pair-actions.js';
import * as pairs from '../operators/pairs.js';
import { partitionerOfPlan, type Partitioner, type Partitioning } from '../operators/partitioners.js';
import * as partitions from '../operators/partitioning.js';
import * as persistence from '../operators/persistence.js';
import * as reductions from '../operators/reductions.js';
import * as sampling from '../operators/sampling.js';
import type { Fractions } from '../operators/sampling.js';
import * as serviceCalls from '../operators/service-calls.js';
import * as sorting from '../operators/sorting.js';
import * as statistics from '../operators/statistics.js';
import type { Stats } from '../operators/statistics.js';
import * as transformations from '../operators/transformations.js';
import type { Records } from '../operators/transformations.js';
import { union } from '../operators/union.js';
import type { SparkContext } from './spark-context.js';
import type { InferTuples } from './types.js';

/** The operators on keys and values need an RDD of `[key, value]` pairs. */
export type PairRDD<K, V> = RDD<readonly [K, V]>;

/**
 * An RDD is an immutable collection that is split into partitions. A transformation, such as `map`, returns a new RDD
 * at once and computes nothing. An action, such as `collect`, runs a job and returns a promise.
 * @example
 * const squares = sc.range(1, 4).map((n) => n * n);
 * await squares.collect(); // => [1, 4, 9]
 */
export class RDD<T> {
  /** @internal */
  constructor(
    /** @internal */ private readonly owner: SparkContext,
    /** @internal */ readonly recipe: Recipe,
  ) {}

  // What the RDD is

  /**
   * The id is unique within the SparkContext.
   * @example
   * sc.range(3).id === sc.range(3).id; // => false
   */
  get id(): number {
    return this.recipe.id;
  }

  /**
   * This is the SparkContext that made the RDD.
   * @example
   * sc.range(3).context === sc; // => true
   */
  get context(): SparkContext {
    return this.owner;
  }

  /**
   * This is the name that `setName` gave, if any.
   * @example
   * sc.range(3).name; // => undefined
   */
  get name(): string | undefined {
    return this.recipe.labels.name;
  }

  /**
   * Names the RDD in the Web UI and in `toDebugString`.
   * @example
   * sc.range(3).setName('numbers').name; // => 'numbers'
   */
  setName(name: string): this {
    this.recipe.label({ name: String(name) });
    return this;
  }

  /**
   * Counts the partitions. It is async because it may have to list files, or sample keys for a sort.
   * @example
   * await sc.parallelize([1, 2, 3, 4], 3).getNumPartitions(); // => 3
   */
  async getNumPartitions(): Promise<number> {
    const node = await this.recipe.resolve();
    return node.numPartitions;
  }

  /**
   * Tells how the keys are known to be partitioned, if they are. Spark calls this `partitioner`.
   * @example
   * const pairs = sc.parallelize([['a', 1]]);
   * await pairs.getPartitioner(); // => undefined
   * await pairs.partitionBy(3).getPartitioner(); // => new HashPartitioner(3)
   */
  async getPartitioner(): Promise<Partitioner | undefined> {
    const { partitioner } = await this.recipe.resolve();
    return partitioner && partitionerOfPlan(partitioner);
  }

  /**
   * Describes the lineage, with a line for each RDD, indented at each shuffle.
   * @example
   * console.log(await sc.range(3).distinct().toDebugString()); // prints: ShuffledRDD
   */
  async toDebugString(): Promise<string> {
    return describeLineage(await this.recipe.resolve());
  }

  // Caching and checkpoints

  /**
   * Keeps each partition on the executor that first computes it, so that later actions need not compute it again.
   * @example
   * const numbers = sc.range(3).persist(StorageLevel.MEMORY_AND_DISK);
   * numbers.getStorageLevel(); // => 'MEMORY_AND_DISK'
   */
  persist(level: StorageLevel = 'MEMORY_ONLY'): this {
    persistence.persist(this.recipe, level);
    return this;
  }

  /**
   * Keeps the partitions in memory. It is the same as `persist('MEMORY_ONLY')`.
   * @example
   * const draws = sc.range(3).map(Math.random).cache();
   * (await draws.sum()) === (await draws.sum()); // => true
   */
  cache(): this {
    return this.persist();
  }

  /**
   * Frees the kept partitions. Executors do so before they start any later job.
   * @example
   * sc.range(3).cache().unpersist().getStorageLevel(); // => 'NONE'
   */
  unpersist(): this {
    persistence.unpersist(this.recipe);
    return this;
  }

  /**
   * Tells where the partitions are kept.
   * @example
   * sc.range(3).cache().getStorageLevel(); // => 'MEMORY_ONLY'
   */
  getStorageLevel(): StorageLevel {
    return this.recipe.labels.storageLevel;
  }

  /**
   * Has the next action store this RDD, under the checkpoint folder or else in Redis, and cut its lineage. The RDD is
   * computed once. A named checkpoint of an earlier run is reused if nothing in the lineage has changed.
   * @example
   * const doubled = sc.range(3).map((n) => n * 2).checkpoint();
   * await doubled.collect(); // => [0, 2, 4]
   * doubled.isCheckpointed(); // => true
   */
  checkpoint(options: CheckpointOptions = {}): this {
    this.recipe.engine.checkpoints.addReliable(this.recipe, options, callSite());
    return this;
  }

  /**
   * Cuts the lineage behind the executors' caches. It is faster than `checkpoint`, but is lost with an executor.
   * @example
   * const numbers = sc.range(3).localCheckpoint();
   * await numbers.count(); // => 3
   * numbers.isCheckpointed(); // => true
   */
  localCheckpoint(): this {
    this.recipe.engine.checkpoints.addLocal(this.recipe, callSite());
    return this;
  }

  /**
   * Tells whether a checkpoint of either kind has been stored, which takes an action.
   * @example
   * sc.range(3).checkpoint().isCheckpointed(); // => false
   */
  isCheckpointed(): boolean {
    return isCheckpointed(this.recipe);
  }

  /**
   * Gives the folder of a stored checkpoint, or the pattern of its keys in Redis.
   * @example
   * const numbers = sc.range(3).checkpoint();
   * numbers.getCheckpointFile(); // => undefined
   * await numbers.count();
   * typeof numbers.getCheckpointFile(); // => 'string'
   */
  getCheckpointFile(): string | undefined {
    const place = this.recipe.checkpoint?.place;
    return place && this.isCheckpointed() ? describePlace(place) : undefined;
  }

  // Transformations of each record or partition

  /**
   * Replaces each record by the result of `f`.
   * @example
   * await sc.parallelize([1, 2, 3]).map((n) => n * 10).collect(); // => [10, 20, 30]
   */
  map<U extends InferTuples>(f: (record: T) => U): RDD<U> {
    return this.wrap(transformations.step(this.recipe, 'map', f));
  }

  /**
   * Replaces each record by all the records that `f` returns, which may be none.
   * @example
   * await sc.parallelize(['a b', 'c']).flatMap((line) => line.split(' ')).collect(); // => ['a', 'b', 'c']
   */
  flatMap<U extends InferTuples>(f: (record: T) => Iterable<U>): RDD<U> {
    return this.wrap(transformations.step(this.recipe, 'flatMap', f));
  }

  /**
   * Keeps the records for which `f` returns a truthy value. A type guard narrows the type of the result.
   * @example
   * await sc.range(6).filter((n) => n % 2 === 0).collect(); // => [0, 2, 4]
   */
  filter<U extends T>(f: (record: T) => record is U): RDD<U>;
  filter(f: (record: T) => unknown): RDD<T>;
  filter(f: (record: T) => unknown): RDD<T> {
    return this.wrap(transformations.step(this.recipe, 'filter', f));
  }

  /**
   * Makes a pair of each record, with the result of `f` as its key.
   * @example
   * await sc.parallelize(['ant', 'bee']).keyBy((word) => word[0]).collect(); // => [['a', 'ant'], ['b', 'bee']]
   */
  keyBy<K extends InferTuples>(f: (record: T) => K): RDD<[K, T]> {
    return this.wrap(transformations.keyBy(this.recipe, f));
  }

  /**
   * Calls `f` once for each partition. `f` may be a generator, async, or both. Pass `preservesPartitioning` only if
   * it leaves the keys as they are.
   * @example
   * const numbers = sc.parallelize([1, 2, 3, 4, 5], 2);
   * await numbers.mapPartitions((records) => [[...records].length]).collect(); // => [2, 3]
   */
  mapPartitions<U extends InferTuples>(
    f: (records: IterableIterator<T>) => Records<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.wrap(transformations.mapPartitions(this.recipe, f, preservesPartitioning));
  }

  /**
   * Works like `mapPartitions`, and also gives `f` the number of the partition.
   * @example
   * const letters = sc.parallelize(['a', 'b'], 2);
   * await letters.mapPartitionsWithIndex((index, [letter]) => [letter + index]).collect(); // => ['a0', 'b1']
   */
  mapPartitionsWithIndex<U extends InferTuples>(
    f: (index: number, records: IterableIterator<T>) => Records<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    return this.wrap(transformations.mapPartitionsWithIndex(this.recipe, f, preservesPartitioning));
  }

  /**
   * Turns each partition into one array.
   * @example
   * await sc.parallelize([1, 2, 3, 4], 2).glom().collect(); // => [[1, 2], [3, 4]]
   */
  glom(): RDD<T[]> {
    return this.wrap(transformations.glom(this.recipe));
  }

  /**
   * Groups the records into arrays of `size`. The last array of each partition may be shorter.
   * @example
   * await sc.parallelize([1, 2, 3], 1).batch(2).collect(); // => [[1, 2], [3]]
   */
  batch(size: number): RDD<T[]> {
    return this.wrap(transformations.batch(this.recipe, size));
  }

  /**
   * Maps with an async function, several records at a time, for example to call a service. Its tasks are never
   * speculated. It keeps the order of the records, unless it has a memo.
   * @example
   * const lengths = sc.parallelize(['a', 'bb']).mapAsync(async (word) => word.length, { concurrency: 4, retries: 2 });
   * await lengths.collect(); // => [1, 2]
   */
  mapAsync<U extends InferTuples, Fallback extends InferTuples = never>(
    f: (record: T, call: { signal: AbortSignal }) => U | PromiseLike<U>,
    options: MapAsyncOptions<T, Fallback> = {},
  ): RDD<U | NoInfer<Fallback>> {
    return this.wrap(serviceCalls.mapAsync(this.recipe, f, options));
  }

  /**
   * Works like `mapAsync`, for a service that takes many records in one call. `f` gets an array, and must give one
   * result for each of its records, in their order. A result must not depend on the other records of its batch.
   * @example
   * const lengthsOf = async (words: string[]) => words.map((word) => word.length);
   * await sc.parallelize(['a', 'bb', 'ccc']).mapBatchesAsync(lengthsOf, { batchSize: 2 }).collect(); // => [1, 2, 3]
   */
  mapBatchesAsync<U extends InferTuples, Fallback extends InferTuples = never>(
    f: (batch: T[], call: { signal: AbortSignal }) => readonly U[] | PromiseLike<readonly U[]>,
    options: MapBatchesAsyncOptions<T, Fallback> = {},
  ): RDD<U | NoInfer<Fallback>> {
    return this.wrap(serviceCalls.mapBatchesAsync(this.recipe, f, options));
  }

  /**
   * Runs a program for each partition, with a line of input for each record, and gives its lines of output. No shell
   * is involved: a string is cut into arguments at the spaces outside quotes.
   * @example
   * await sc.parallelize(['a', 'b']).pipe('tr a-z A-Z').collect(); // => ['A', 'B']
   */
  pipe(command: string | readonly string[], env: Record<string, string> = {}): RDD<string> {
    return this.wrap(transformations.pipe(this.recipe, command, env));
  }

  // Transformations that merge, split and line up partitions

  /**
   * Gives the records of both RDDs, duplicates included. If both have the same partitioner, so does the result.
   * @example
   * await sc.parallelize([1, 2]).union(sc.parallelize([2, 3])).collect(); // => [1, 2, 2, 3]
   */
  union<U>(other: RDD<U>): RDD<T | U> {
    return this.wrap(union(this.recipe.engine, [this.recipe, this.recipeOf(other, 'union')]));
  }

  /**
   * Merges neighbouring partitions. Only with `shuffle` can there be more partitions than before.
   * @example
   * await sc.parallelize([1, 2, 3, 4], 4).coalesce(2).glom().collect(); // => [[1, 2], [3, 4]]
   */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    return this.wrap(partitions.coalesce(this.recipe, numPartitions, shuffle));
  }

  /**
   * Spreads the records evenly over new partitions, through a shuffle.
   * @example
   * const spread = sc.range(0, 6, 1, 1).repartition(3);
   * await spread.glom().map((records) => records.length).collect(); // => [2, 2, 2]
   */
  repartition(numPartitions: number): RDD<T> {
    return this.wrap(partitions.repartition(this.recipe, numPartitions));
  }

  /**
   * Pairs every record of this RDD with every record of the other.
   * @example
   * await sc.parallelize([1, 2]).cartesian(sc.parallelize(['a'])).collect(); // => [[1, 'a'], [2, 'a']]
   */
  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    return this.wrap(partitions.cartesian(this.recipe, this.recipeOf(other, 'cartesian')));
  }

  /**
   * Pairs the records by position. Both RDDs need as many partitions, and as many records in each.
   * @example
   * await sc.parallelize([1, 2]).zip(sc.parallelize(['a', 'b'])).collect(); // => [[1, 'a'], [2, 'b']]
   */
  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.wrap(partitions.zip(this.recipe, this.recipeOf(other, 'zip')));
  }

  /**
   * Calls `f` with the same partition of two, three or four RDDs.
   * @example
   * const left = sc.parallelize([1, 2], 2);
   * const right = sc.parallelize([10, 20], 2);
   * await left.zipPartitions(right, (a, b) => [...a, ...b]).collect(); // => [1, 10, 2, 20]
   */
  zipPartitions<B, U extends InferTuples>(
    other: RDD<B>,
    f: (a: IterableIterator<T>, b: IterableIterator<B>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions<B, C, U extends InferTuples>(
    second: RDD<B>,
    third: RDD<C>,
    f: (a: IterableIterator<T>, b: IterableIterator<B>, c: IterableIterator<C>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions<B, C, D, U extends InferTuples>(
    second: RDD<B>,
    third: RDD<C>,
    fourth: RDD<D>,
    f: (a: IterableIterator<T>, b: IterableIterator<B>, c: IterableIterator<C>, d: IterableIterator<D>) => Records<U>,
    preservesPartitioning?: boolean,
  ): RDD<U>;
  zipPartitions(...args: unknown[]): RDD<unknown> {
    const functionIndex = args.findIndex((argument) => typeof argument === 'function');
    const others = args.slice(0, functionIndex).map((other) => this.recipeOf(other, 'zipPartitions'));
    const f = args.at(functionIndex) as (...inputs: IterableIterator<unknown>[]) => Records<unknown>;
    const preservesPartitioning = args[functionIndex + 1] === true;
    return this.wrap(partitions.zipPartitions(this.recipe, others, f, preservesPartitioning));
  }

  /**
   * Numbers the records from 0. With more than one partition, it first runs a job that counts them.
   * @example
   * await sc.parallelize(['a', 'b']).zipWithIndex().collect(); // => [['a', 0], ['b', 1]]
   */
  zipWithIndex(): RDD<[T, number]> {
    return this.wrap(partitions.zipWithIndex(this.recipe));
  }

  /**
   * Gives each record a unique number, with no extra job. Of n partitions, partition k gives k, n + k, 2n + k and so on.
   * @example
   * await sc.parallelize(['a', 'b', 'c', 'd'], 2).zipWithUniqueId().values().collect(); // => [0, 2, 1, 3]
   */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.wrap(partitions.zipWithUniqueId(this.recipe));
  }

  // Transformations of pairs

  /**
   * Gives the key of each pair.
   * @example
   * await sc.parallelize([['a', 1], ['b', 2]]).keys().collect(); // => ['a', 'b']
   */
  keys<K, V>(this: PairRDD<K, V>): RDD<K> {
    return this.wrap(pairs.keys(this.recipe));
  }

  /**
   * Gives the value of each pair.
   * @example
   * await sc.parallelize([['a', 1], ['b', 2]]).values().collect(); // => [1, 2]
   */
  values<K, V>(this: PairRDD<K, V>): RDD<V> {
    return this.wrap(pairs.values(this.recipe));
  }

  /**
   * Replaces the value of each pair. Unlike `map`, it keeps the partitioner, which can spare a later shuffle.
   * @example
   * await sc.parallelize([['a', 1]]).mapValues((n) => n * 10).collect(); // => [['a', 10]]
   */
  mapValues<K, V, U extends InferTuples>(this: PairRDD<K, V>, f: (value: V) => U): RDD<[K, U]> {
    return this.wrap(transformations.step(this.recipe, 'mapValues', f));
  }

  /**
   * Pairs each key with every value that `f` returns. It keeps the partitioner.
   * @example
   * await sc.parallelize([['a', 1]]).flatMapValues((n) => [n, -n]).collect(); // => [['a', 1], ['a', -1]]
   */
  flatMapValues<K, V, U extends InferTuples>(this: PairRDD<K, V>, f: (value: V) => Iterable<U>): RDD<[K, U]> {
    return this.wrap(transformations.step(this.recipe, 'flatMapValues', f));
  }

  /**
   * Moves each pair to its key's partition. With `partitionFunc`, that is the function's result modulo the number of
   * partitions.
   * @example
   * const pairs = sc.parallelize([[1, 'a'], [2, 'b'], [3, 'c']]);
   * await pairs.partitionBy(2, (key) => key).keys().glom().collect(); // => [[2], [1, 3]]
   */
  partitionBy<K, V>(
    this: PairRDD<K, V>,
    partitioning: Partitioning<NoInfer<K>>,
    partitionFunc?: (key: K) => number,
  ): RDD<[K, V]> {
    return this.wrap(pairs.partitionBy(this.recipe, partitioning, partitionFunc));
  }

  /**
   * Combines the values of each key, first within each partition and then across them. `mergeValue` and
   * `mergeCombiners` may change and return their first argument.
   * @example
   * const lists = sc.parallelize([['a', 1], ['a', 2]]).combineByKey(
   *   (value) => Array.of(value),
   *   (list, value) => [...list, value],
   *   (a, b) => [...a, ...b],
   * );
   * await lists.collect(); // => [['a', [1, 2]]]
   */
  combineByKey<K, V, C extends InferTuples>(
    this: PairRDD<K, V>,
    createCombiner: (value: V) => C,
    mergeValue: (combiner: C, value: V) => NoInfer<C>,
    mergeCombiners: (a: C, b: C) => NoInfer<C>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, C]> {
    return this.wrap(pairs.combineByKey(this.recipe, createCombiner, mergeValue, mergeCombiners, partitioning));
  }

  /**
   * Merges the values of each key into one. Keys compare by value. `f` must be associative and commutative, and may
   * change and return its first argument.
   * @example
   * const pairs = sc.parallelize([['a', 1], ['b', 5], ['a', 2]]);
   * await pairs.reduceByKey((a, b) => a + b).collect(); // => in any order: [['a', 3], ['b', 5]]
   */
  reduceByKey<K, V extends InferTuples>(
    this: PairRDD<K, V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, V]> {
    return this.wrap(pairs.reduceByKey(this.recipe, f, partitioning));
  }

  /**
   * Adds each key's values to its own copy of `zero` in each partition, with `seqOp`, and merges the partitions'
   * results with `combOp`. Both may change and return their first argument.
   * @example
   * const words = sc.parallelize([['a', 'ant'], ['a', 'ape']]);
   * await words.aggregateByKey(0, (sum, word) => sum + word.length, (a, b) => a + b).collect(); // => [['a', 6]]
   */
  aggregateByKey<K, V, U>(
    this: PairRDD<K, V>,
    zero: U,
    seqOp: (sum: U, value: V) => U,
    combOp: (a: U, b: U) => U,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, U]> {
    return this.wrap(pairs.aggregateByKey(this.recipe, zero, seqOp, combOp, partitioning));
  }

  /**
   * Works like `reduceByKey`, but each key starts from a copy of `zero` in each partition.
   * @example
   * await sc.parallelize([['a', 2], ['a', 3]]).foldByKey(1, (a, b) => a * b).collect(); // => [['a', 6]]
   */
  foldByKey<K, V extends InferTuples>(
    this: PairRDD<K, V>,
    zero: NoInfer<V>,
    f: (a: V, b: V) => V,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, V]> {
    return this.wrap(pairs.foldByKey(this.recipe, zero, f, partitioning));
  }

  /**
   * Gathers the values of each key. A group can be read any number of times, and one that does not fit in memory is
   * read from disk. To sum or count, `reduceByKey` moves far less data.
   * @example
   * const groups = sc.parallelize([['a', 1], ['a', 2]]).groupByKey();
   * await groups.mapValues((values) => [...values]).collect(); // => [['a', [1, 2]]]
   */
  groupByKey<K, V>(this: PairRDD<K, V>, partitioning?: Partitioning<NoInfer<K>>): RDD<[K, Iterable<V>]> {
    return this.wrap(pairs.groupByKey(this.recipe, partitioning));
  }

  /**
   * Gathers the records for which `f` gives the same key.
   * @example
   * const groups = sc.range(4).groupBy((n) => n % 2).mapValues((numbers) => [...numbers]);
   * await groups.collect(); // => in any order: [[0, [0, 2]], [1, [1, 3]]]
   */
  groupBy<K extends InferTuples>(f: (record: T) => K, partitioning?: Partitioning<NoInfer<K>>): RDD<[K, Iterable<T>]> {
    return this.wrap(pairs.groupBy(this.recipe, f, partitioning));
  }

  // Joins and set operators

  /**
   * Pairs the values of the keys that both sides have. A side that is already partitioned as the result will be is not
   * shuffled.
   * @example
   * const names = sc.parallelize([[1, 'Ada'], [2, 'Alan']]);
   * const ages = sc.parallelize([[1, 36]]);
   * await names.join(ages).collect(); // => [[1, ['Ada', 36]]]
   */
  join<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [V, W]]> {
    return this.wrap(joins.join('join', this.recipe, this.recipeOf(other, 'join'), partitioning));
  }

  /**
   * Works like `join`, and also keeps this side's pairs that have no match. The missing value is null.
   * @example
   * const names = sc.parallelize([[1, 'Ada'], [2, 'Alan']]);
   * const ages = sc.parallelize([[1, 36]]);
   * await names.leftOuterJoin(ages).collect(); // => in any order: [[1, ['Ada', 36]], [2, ['Alan', null]]]
   */
  leftOuterJoin<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [V, W | null]]> {
    return this.wrap(joins.join('leftOuterJoin', this.recipe, this.recipeOf(other, 'leftOuterJoin'), partitioning));
  }

  /**
   * Works like `join`, and also keeps the other side's pairs that have no match. The missing value is null.
   * @example
   * await sc.parallelize([[1, 'Ada']]).rightOuterJoin(sc.parallelize([[2, 41]])).collect(); // => [[2, [null, 41]]]
   */
  rightOuterJoin<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [V | null, W]]> {
    return this.wrap(joins.join('rightOuterJoin', this.recipe, this.recipeOf(other, 'rightOuterJoin'), partitioning));
  }

  /**
   * Works like `join`, and also keeps the pairs of either side that have no match. The missing value is null.
   * @example
   * const joined = sc.parallelize([[1, 'Ada']]).fullOuterJoin(sc.parallelize([[2, 41]]));
   * await joined.collect(); // => in any order: [[1, ['Ada', null]], [2, [null, 41]]]
   */
  fullOuterJoin<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [V | null, W | null]]> {
    return this.wrap(joins.join('fullOuterJoin', this.recipe, this.recipeOf(other, 'fullOuterJoin'), partitioning));
  }

  /**
   * Gives, for each key of any side, the values of each side. It takes up to three other RDDs.
   * @example
   * const grouped = sc.parallelize([['a', 1], ['a', 2]]).cogroup(sc.parallelize([['a', 'x']]));
   * await grouped.mapValues(([left, right]) => [...left, ...right]).collect(); // => [['a', [1, 2, 'x']]]
   */
  cogroup<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [Iterable<V>, Iterable<W>]]>;
  cogroup<K, V, W, X>(
    this: PairRDD<K, V>,
    second: PairRDD<NoInfer<K>, W>,
    third: PairRDD<NoInfer<K>, X>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [Iterable<V>, Iterable<W>, Iterable<X>]]>;
  cogroup<K, V, W, X, Y>(
    this: PairRDD<K, V>,
    second: PairRDD<NoInfer<K>, W>,
    third: PairRDD<NoInfer<K>, X>,
    fourth: PairRDD<NoInfer<K>, Y>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, [Iterable<V>, Iterable<W>, Iterable<X>, Iterable<Y>]]>;
  cogroup(...args: unknown[]): RDD<unknown> {
    const endsWithPartitioning = args.length > 1 && !(args.at(-1) instanceof RDD);
    const rdds = endsWithPartitioning ? args.slice(0, -1) : args;
    const partitioning = endsWithPartitioning ? (args.at(-1) as Partitioning) : undefined;
    const others = rdds.map((other) => this.recipeOf(other, 'cogroup'));
    return this.wrap(joins.cogroup(this.recipe, others, partitioning));
  }

  /**
   * This is Spark's other name for `cogroup`.
   * @example
   * await sc.parallelize([['a', 1]]).groupWith(sc.parallelize([['b', 2]])).count(); // => 2
   */
  get groupWith(): this['cogroup'] {
    return this.cogroup;
  }

  /**
   * Keeps the pairs whose key the other side lacks.
   * @example
   * await sc.parallelize([['a', 1], ['b', 2]]).subtractByKey(sc.parallelize([['a', 9]])).collect(); // => [['b', 2]]
   */
  subtractByKey<K, V, W>(
    this: PairRDD<K, V>,
    other: PairRDD<NoInfer<K>, W>,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, V]> {
    return this.wrap(joins.subtractByKey(this.recipe, this.recipeOf(other, 'subtractByKey'), partitioning));
  }

  /**
   * Keeps the records that the other RDD lacks, duplicates included.
   * @example
   * await sc.parallelize([1, 1, 2]).subtract(sc.parallelize([2])).collect(); // => [1, 1]
   */
  subtract(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    return this.wrap(joins.subtract(this.recipe, this.recipeOf(other, 'subtract'), partitioning));
  }

  /**
   * Keeps the records that both RDDs have, each once.
   * @example
   * await sc.parallelize([1, 1, 2]).intersection(sc.parallelize([1, 3])).collect(); // => [1]
   */
  intersection(other: RDD<T>, partitioning?: Partitioning<T>): RDD<T> {
    return this.wrap(joins.intersection(this.recipe, this.recipeOf(other, 'intersection'), partitioning));
  }

  /**
   * Keeps one of each record. Records compare by value, and their order is not kept.
   * @example
   * await sc.parallelize([{ id: 1 }, { id: 1 }, { id: 2 }]).distinct().count(); // => 2
   */
  distinct(numPartitions?: number): RDD<T> {
    return this.wrap(joins.distinct(this.recipe, numPartitions));
  }

  // Sorting

  /**
   * Sorts the pairs by key: numbers by size with NaN last, strings by UTF-16 unit, and arrays item by item. The first
   * action on the result runs one more job, which samples the keys.
   * @example
   * await sc.parallelize([['b', 2], ['a', 1]]).sortByKey().collect(); // => [['a', 1], ['b', 2]]
   */
  sortByKey<K, V>(this: PairRDD<K, V>, ascending = true, numPartitions?: number): RDD<[K, V]> {
    return this.wrap(sorting.sortByKey(this.recipe, ascending, numPartitions));
  }

  /**
   * Sorts the records by the key that `keyOf` gives. It takes no comparator: to sort by several keys, return an array.
   * @example
   * const words = sc.parallelize(['pear', 'fig', 'kiwi']);
   * await words.sortBy((word) => [word.length, word]).collect(); // => ['fig', 'kiwi', 'pear']
   */
  sortBy(keyOf: (record: T) => InferTuples, ascending = true, numPartitions?: number): RDD<T> {
    return this.wrap(sorting.sortBy(this.recipe, keyOf, ascending, numPartitions));
  }

  /**
   * Works like `partitionBy`, and sorts each partition by key in the same shuffle.
   * @example
   * const pairs = sc.parallelize([[3, 'c'], [2, 'b'], [1, 'a']]);
   * await pairs.repartitionAndSortWithinPartitions(2, (key) => key).keys().glom().collect(); // => [[2], [1, 3]]
   */
  repartitionAndSortWithinPartitions<K, V>(
    this: PairRDD<K, V>,
    partitioning?: Partitioning<NoInfer<K>>,
    partitionFunc?: (key: K) => number,
    ascending = true,
  ): RDD<[K, V]> {
    return this.wrap(sorting.repartitionAndSortWithinPartitions(this.recipe, partitioning, partitionFunc, ascending));
  }

  /**
   * Keeps the pairs with keys from `lower` to `upper`, both included. After a sort, only their partitions are read.
   * @example
   * await sc.range(10).keyBy((n) => n).sortByKey().filterByRange(3, 5).keys().collect(); // => [3, 4, 5]
   */
  filterByRange<K, V>(this: PairRDD<K, V>, lower: NoInfer<K>, upper: NoInfer<K>): RDD<[K, V]> {
    return this.wrap(sorting.filterByRange(this.recipe, lower, upper));
  }

  // Sampling

  /**
   * Picks records at random. `fraction` is each record's chance or, with replacement, the number of times that it is
   * expected. The same seed picks the same records of the same partitions. Without one, a seed is drawn at this call.
   * @example
   * const picked = await sc.range(1000).sample(false, 0.1, 42).count();
   * picked > 50 && picked < 150; // => true
   */
  sample(withReplacement: boolean, fraction: number, seed = sampling.randomSeed()): RDD<T> {
    return this.wrap(sampling.sample(this.recipe, withReplacement, fraction, seed));
  }

  /**
   * Works like `sample`, with a fraction for each key. Every key needs one.
   * @example
   * await sc.parallelize([['a', 1], ['b', 2]]).sampleByKey(false, { a: 1, b: 0 }).collect(); // => [['a', 1]]
   */
  sampleByKey<K, V>(
    this: PairRDD<K, V>,
    withReplacement: boolean,
    fractions: Fractions<NoInfer<K>>,
    seed = sampling.randomSeed(),
  ): RDD<[K, V]> {
    return this.wrap(sampling.sampleByKey(this.recipe, withReplacement, fractions, seed));
  }

  /**
   * Picks exactly `ceil(fraction × count)` pairs of each key. It shuffles, unless the RDD has a partitioner.
   * @example
   * await sc.range(10).keyBy(() => 'a').sampleByKeyExact(false, { a: 0.5 }).count(); // => 5
   */
  sampleByKeyExact<K, V>(
    this: PairRDD<K, V>,
    withReplacement: boolean,
    fractions: Fractions<NoInfer<K>>,
    seed = sampling.randomSeed(),
  ): RDD<[K, V]> {
    return this.wrap(sampling.sampleByKeyExact(this.recipe, withReplacement, fractions, seed));
  }

  /**
   * Sends each record to one of several RDDs, with a chance in proportion to that RDD's weight.
   * @example
   * const [training, validation] = sc.range(100).randomSplit([0.8, 0.2]);
   * (await training.count()) + (await validation.count()); // => 100
   */
  randomSplit(weights: readonly number[], seed = sampling.randomSeed()): RDD<T>[] {
    return sampling.randomSplit(this.recipe, weights, seed).map((recipe) => this.wrap(recipe));
  }

  /**
   * Fetches exactly `count` records in random order or, without replacement, all if there are fewer. It runs two jobs.
   * @example
   * (await sc.range(100).takeSample(false, 3)).length; // => 3
   */
  async takeSample(withReplacement: boolean, count: number, seed = sampling.randomSeed()): Promise<T[]> {
    return sampling.takeSample(this.recipe, withReplacement, count, seed);
  }

  // Actions

  /**
   * Fetches all records into one array on the driver. For a large result, save to files or use `toLocalIterator`.
   * @example
   * await sc.range(3).collect(); // => [0, 1, 2]
   */
  async collect(): Promise<T[]> {
    return actions.collect(this.recipe);
  }

  /**
   * Fetches the records a partition at a time, with a job for each, so the driver holds only one partition.
   * @example
   * let total = 0;
   * for await (const n of sc.range(4).toLocalIterator()) total += n;
   * total; // => 6
   */
  toLocalIterator(): AsyncIterableIterator<T> {
    return actions.toLocalIterator(this.recipe, callSite());
  }

  /**
   * Counts the records.
   * @example
   * await sc.range(1000).count(); // => 1000
   */
  async count(): Promise<number> {
    return actions.count(this.recipe);
  }

  /**
   * Fetches the first records. It reads one partition, and then more only as it needs them.
   * @example
   * await sc.range(1000).take(2); // => [0, 1]
   */
  async take(count: number): Promise<T[]> {
    return actions.take(this.recipe, count);
  }

  /**
   * Fetches the first record.
   * @example
   * await sc.parallelize(['a', 'b']).first(); // => 'a'
   * await sc.emptyRDD().first(); // throws EMPTY_RDD
   */
  async first(): Promise<T> {
    return actions.first(this.recipe);
  }

  /**
   * Tells whether there is no record. It stops at the first one.
   * @example
   * await sc.range(3).filter((n) => n > 5).isEmpty(); // => true
   */
  async isEmpty(): Promise<boolean> {
    return actions.isEmpty(this.recipe);
  }

  /**
   * Fetches the largest records, or those with the largest keys, largest first.
   * @example
   * await sc.parallelize([2, 9, 4]).top(2); // => [9, 4]
   */
  async top(count: number, keyOf?: (record: T) => InferTuples): Promise<T[]> {
    return reductions.firstInOrder(this.recipe, 'top', count, keyOf);
  }

  /**
   * Fetches the smallest records, or those with the smallest keys, smallest first.
   * @example
   * await sc.parallelize(['ccc', 'a', 'bb']).takeOrdered(2, (word) => word.length); // => ['a', 'bb']
   */
  async takeOrdered(count: number, keyOf?: (record: T) => InferTuples): Promise<T[]> {
    return reductions.firstInOrder(this.recipe, 'takeOrdered', count, keyOf);
  }

  /**
   * Fetches the largest record, or the one with the largest key.
   * @example
   * await sc.parallelize(['pear', 'banana']).max((word) => word.length); // => 'banana'
   */
  async max(keyOf?: (record: T) => InferTuples): Promise<T> {
    return reductions.extreme(this.recipe, 'max', keyOf);
  }

  /**
   * Fetches the smallest record, or the one with the smallest key.
   * @example
   * await sc.parallelize([2, 9, 4]).min(); // => 2
   */
  async min(keyOf?: (record: T) => InferTuples): Promise<T> {
    return reductions.extreme(this.recipe, 'min', keyOf);
  }

  /**
   * Merges all records into one, in their order. `f` must be associative, and may change and return its first argument.
   * @example
   * await sc.parallelize([1, 2, 3]).reduce((a, b) => a + b); // => 6
   */
  async reduce(f: (a: T, b: T) => T): Promise<T> {
    return reductions.reduce(this.recipe, f);
  }

  /**
   * Adds each partition's records to a copy of `zero` with `seqOp`, and merges the results into another copy with
   * `combOp`. Both may change and return their first argument.
   * @example
   * await sc.parallelize(['a', 'bb']).aggregate(0, (sum, word) => sum + word.length, (a, b) => a + b); // => 3
   */
  async aggregate<U>(zero: U, seqOp: (sum: U, record: T) => U, combOp: (a: U, b: U) => U): Promise<U> {
    return reductions.aggregate(this.recipe, zero, seqOp, combOp);
  }

  /**
   * Works like `aggregate`, with one function for both steps. Unlike `reduce`, it accepts an empty RDD.
   * @example
   * await sc.parallelize([2, 3, 4]).fold(1, (a, b) => a * b); // => 24
   */
  async fold(zero: T, f: (a: T, b: T) => T): Promise<T> {
    return reductions.fold(this.recipe, zero, f);
  }

  /**
   * Works like `aggregate`, but executors merge the partitions' results in `depth` rounds, to spare the driver.
   * @example
   * await sc.range(0, 100, 1, 10).treeAggregate(0, (sum, n) => sum + n, (a, b) => a + b); // => 4950
   */
  async treeAggregate<U>(zero: U, seqOp: (sum: U, record: T) => U, combOp: (a: U, b: U) => U, depth = 2): Promise<U> {
    return reductions.treeAggregate(this.recipe, zero, seqOp, combOp, depth);
  }

  /**
   * Works like `reduce`, but executors merge the partitions' results in `depth` rounds, to spare the driver.
   * @example
   * await sc.range(0, 100, 1, 10).treeReduce((a, b) => a + b); // => 4950
   */
  async treeReduce(f: (a: T, b: T) => T, depth = 2): Promise<T> {
    return reductions.treeReduce(this.recipe, f, depth);
  }

  /**
   * Calls `f` on each record, on the executors. If `f` is async, each call is awaited before the next.
   * @example
   * const total = sc.longAccumulator();
   * await sc.parallelize([1, 2, 3]).foreach((n) => total.add(n));
   * total.value; // => 6
   */
  async foreach(f: (record: T) => unknown): Promise<void> {
    return actions.foreach(this.recipe, f);
  }

  /**
   * Calls `f` once for each partition, on the executors, for example to write it over one connection.
   * @example
   * const sizes = sc.collectionAccumulator<number>();
   * await sc.parallelize([1, 2, 3], 2).foreachPartition((records) => sizes.add([...records].length));
   * sizes.value; // => in any order: [1, 2]
   */
  async foreachPartition(f: (records: IterableIterator<T>) => unknown): Promise<void> {
    return actions.foreachPartition(this.recipe, f);
  }

  // Actions on pairs

  /**
   * Fetches the pairs into a Map, keeping the last value of a repeated key. The Map has one entry for each distinct
   * key, but its `get` finds an object key only by identity.
   * @example
   * await sc.parallelize([['a', 1], ['a', 2]]).collectAsMap(); // => new Map([['a', 2]])
   */
  async collectAsMap<K, V>(this: PairRDD<K, V>): Promise<Map<K, V>> {
    return pairActions.collectAsMap(this.recipe);
  }

  /**
   * Counts the pairs of each key.
   * @example
   * await sc.parallelize([['a', 7], ['a', 8], ['b', 9]]).countByKey(); // => new Map([['a', 2], ['b', 1]])
   */
  async countByKey<K, V>(this: PairRDD<K, V>): Promise<Map<K, number>> {
    return pairActions.countByKey(this.recipe);
  }

  /**
   * Counts how often each record occurs.
   * @example
   * await sc.parallelize(['a', 'b', 'a']).countByValue(); // => new Map([['a', 2], ['b', 1]])
   */
  async countByValue(): Promise<Map<T, number>> {
    return pairActions.countByValue(this.recipe);
  }

  /**
   * Merges the values of each key within each partition, and then on the driver, with no shuffle.
   * @example
   * await sc.parallelize([['a', 1], ['a', 2]]).reduceByKeyLocally((a, b) => a + b); // => new Map([['a', 3]])
   */
  async reduceByKeyLocally<K, V extends InferTuples>(this: PairRDD<K, V>, f: (a: V, b: V) => V): Promise<Map<K, V>> {
    return pairActions.reduceByKeyLocally(this.recipe, f);
  }

  /**
   * Fetches the values of one key. If the RDD has a partitioner, only that key's partition is read.
   * @example
   * await sc.parallelize([['a', 1], ['b', 2], ['a', 3]]).lookup('a'); // => [1, 3]
   */
  async lookup<K, V>(this: PairRDD<K, V>, key: NoInfer<K>): Promise<V[]> {
    return pairActions.lookup(this.recipe, key);
  }

  // Statistics

  /**
   * Adds up the numbers.
   * @example
   * await sc.parallelize([1, 2, 3]).sum(); // => 6
   */
  async sum(this: RDD<number>): Promise<number> {
    return statistics.sum(this.recipe);
  }

  /**
   * Computes the count, sum, mean, extremes, variances and standard deviations in one pass.
   * @example
   * const { count, mean, max } = await sc.parallelize([1, 2, 3]).stats();
   * [count, mean, max]; // => [3, 2, 3]
   */
  async stats(this: RDD<number>): Promise<Stats> {
    return statistics.stats(this.recipe);
  }

  /**
   * Computes the mean, which is 0 for an empty RDD, as in Spark.
   * @example
   * await sc.parallelize([1, 2, 3]).mean(); // => 2
   */
  async mean(this: RDD<number>): Promise<number> {
    return statistics.statistic(this.recipe, 'mean');
  }

  /**
   * Computes the population variance, which divides by the count.
   * @example
   * await sc.parallelize([1, 5]).variance(); // => 4
   */
  async variance(this: RDD<number>): Promise<number> {
    return statistics.statistic(this.recipe, 'variance');
  }

  /**
   * Computes the population standard deviation.
   * @example
   * await sc.parallelize([1, 5]).stdev(); // => 2
   */
  async stdev(this: RDD<number>): Promise<number> {
    return statistics.statistic(this.recipe, 'stdev');
  }

  /**
   * Computes the sample variance, which divides by one less than the count.
   * @example
   * await sc.parallelize([1, 5]).sampleVariance(); // => 8
   */
  async sampleVariance(this: RDD<number>): Promise<number> {
    return statistics.statistic(this.recipe, 'sampleVariance');
  }

  /**
   * Computes the sample standard deviation.
   * @example
   * await sc.parallelize([1, 3, 5]).sampleStdev(); // => 2
   */
  async sampleStdev(this: RDD<number>): Promise<number> {
    return statistics.statistic(this.recipe, 'sampleStdev');
  }

  /**
   * Counts the numbers in buckets. Give a number of even buckets from the minimum to the maximum, or their edges. A
   * bucket holds its lower edge, and the last one its upper edge too.
   * @example
   * await sc.parallelize([0, 1, 9, 10]).histogram(2); // => [[0, 5, 10], [2, 2]]
   */
  async histogram(
    this: RDD<number>,
    buckets: number | readonly number[],
  ): Promise<[edges: number[], counts: number[]]> {
    return statistics.histogram(this.recipe, buckets);
  }

  /**
   * Estimates the number of distinct records with HyperLogLog, with no shuffle. `relativeSD` is the estimate's
   * relative standard deviation.
   * @example
   * const estimate = await sc.range(10_000).countApproxDistinct(0.01);
   * Math.abs(estimate - 10_000) < 500; // => true
   */
  async countApproxDistinct(relativeSD = 0.05): Promise<number> {
    return statistics.countApproxDistinct(this.recipe, relativeSD);
  }

  /**
   * Estimates the number of distinct values of each key, as `countApproxDistinct` does.
   * @example
   * await sc.parallelize([['a', 1], ['a', 1], ['a', 2]]).countApproxDistinctByKey().collect(); // => [['a', 2]]
   */
  countApproxDistinctByKey<K, V>(
    this: PairRDD<K, V>,
    relativeSD = 0.05,
    partitioning?: Partitioning<NoInfer<K>>,
  ): RDD<[K, number]> {
    return this.wrap(statistics.countApproxDistinctByKey(this.recipe, relativeSD, partitioning));
  }

  // Saving

  /**
   * Writes a folder with a file for each partition, and a line for each record.
   * @example
   * await sc.parallelize(['a', 'b']).saveAsTextFile('letters');
   * await sc.textFile('letters').collect(); // => ['a', 'b']
   */
  async saveAsTextFile(path: string, options: SaveOptions = {}): Promise<void> {
    return saves.saveAsTextFile(this.recipe, path, options);
  }

  /**
   * Writes a folder of CSV files. Objects are written under a header, and arrays without one.
   * @example
   * await sc.parallelize([{ name: 'Ada', age: 36 }]).saveAsCsvFile('people');
   * await sc.csvFile('people').collect(); // => [{ name: 'Ada', age: '36' }]
   */
  async saveAsCsvFile(path: string, options: CsvSaveOptions = {}): Promise<void> {
    return saves.saveAsCsvFile(this.recipe, path, options);
  }

  /**
   * Writes a folder of JSON Lines files. A bigint is written with all its digits.
   * @example
   * await sc.parallelize([{ name: 'Ada' }]).saveAsJsonFile('people', { mode: 'overwrite' });
   * await sc.jsonFile('people').collect(); // => [{ name: 'Ada' }]
   */
  async saveAsJsonFile(path: string, options: SaveOptions = {}): Promise<void> {
    return saves.saveAsJsonFile(this.recipe, path, options);
  }

  /**
   * Writes the records as they are, classes included, for `objectFile` in this release or a later one.
   * @example
   * await sc.parallelize([new Set([1, 2])]).saveAsObjectFile('sets');
   * await sc.objectFile('sets').collect(); // => [new Set([1, 2])]
   */
  async saveAsObjectFile(path: string, options: SaveOptions = {}): Promise<void> {
    return saves.saveAsObjectFile(this.recipe, path, options);
  }

  /**
   * Writes a folder of Parquet files. Without a `schema`, the records are computed once and kept on disk while one is
   * inferred.
   * @example
   * await sc.parallelize([{ name: 'Ada', height: 1.65 }]).saveAsParquetFile('people');
   * await sc.parquetFile('people').collect(); // => [{ name: 'Ada', height: 1.65 }]
   */
  async saveAsParquetFile(path: string, options: ParquetSaveOptions = {}): Promise<void> {
    return saves.saveAsParquetFile(this.recipe, path, options);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    const { id, operator, site } = this.recipe;
    return `RDD ${id} (${this.name ?? operator} at ${formatSite(site)})`;
  }

  /** @internal */
  private wrap<U>(recipe: Recipe): RDD<U> {
    return new RDD(this.owner, recipe);
  }

  /** @internal */
  private recipeOf(other: unknown, operator: string): Recipe {
    return recipeOf(other, this.owner, operator);
  }
}

/**
 * Checks that an operator's argument is an RDD of the same context, and gives its recipe.
 * @internal
 */
export function recipeOf(rdd: unknown, context: SparkContext, operator: string): Recipe {
  check(rdd instanceof RDD, `What ${operator} takes`, 'an RDD', rdd);
  if (rdd.context !== context) throw invalidArgument(`${operator} was given an RDD of another SparkContext.`);
  return rdd.recipe;
}

staysOnDriver(RDD, 'An RDD cannot be used within a task: join the two, or collect it and broadcast the result.');
