import { staysOnDriver } from '../closure/by-name.js';
import { callSite, formatSite, type CallSite } from '../closure/call-site.js';
import type { JobScope } from '../context/job-scopes.js';
import type { SparkContext } from '../context/spark-context.js';
import { BrazierError } from '../errors.js';
import type { PlanNode } from '../plan/node.js';
import { StorageLevel } from '../plan/storage-level.js';
import { check, invalidArgument } from './arguments.js';
import { describeLineage } from './debug-string.js';
import type { Engine, JobSeries } from './engine.js';
import { partitionerOfPlan, type Partitioner } from './partitioners.js';
import type { RDD } from './rdd.js';
import { Recipe, type Build, type NodeSpec } from './recipe.js';

/** Makes `(word) => [word, 1]` give a pair, not an array of strings and numbers. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export type Hint = [Hint, Hint] | {} | null | undefined | void;

/** What the operators on keys and values ask of their RDD. */
export type Pairs<K, V> = RDD<readonly [K, V]>;

type BuildFromOne = (parent: PlanNode, recipe: Recipe, scope: JobScope) => NodeSpec | Promise<NodeSpec>;

/** Runs one job of an action, and resolves to the records of each partition. */
export type RunJob<U> = (partitions?: number[], series?: JobSeries) => Promise<U[][]>;

/** The first of the classes that make up RDD, each of which adds one family of operators. */
export class RDDCore {
  /** @internal */
  constructor(/** @internal */ readonly recipe: Recipe) {}

  /** Unique within its SparkContext. */
  get id(): number {
    return this.recipe.id;
  }

  get context(): SparkContext {
    return this.recipe.engine.context;
  }

  get name(): string | undefined {
    return this.recipe.labels.name;
  }

  /** Names the RDD in the Web UI and in `toDebugString`. */
  setName(name: string): this {
    this.recipe.label({ name: String(name) });
    return this;
  }

  /** Keeps each partition on the executor that first computes it. */
  persist(level: StorageLevel = 'MEMORY_ONLY'): this {
    const levels = Object.keys(StorageLevel);
    check(levels.includes(level), 'A storage level', `one of ${levels.join(', ')}`, level);
    const current = this.getStorageLevel();
    if (current !== 'NONE' && current !== level) {
      const problem = `Cannot change the storage level of an RDD from ${current} to ${level}.`;
      throw new BrazierError('ALREADY_PERSISTED', `${problem} Call unpersist() first.`);
    }
    this.recipe.label({ storageLevel: level });
    return this;
  }

  cache(): this {
    return this.persist();
  }

  /** Frees the kept partitions. Executors do so before they start any later job. */
  unpersist(): this {
    if (this.getStorageLevel() === 'NONE') return this;
    this.recipe.label({ storageLevel: 'NONE' });
    if (this.recipe.node) this.recipe.engine.driver.backend.unpersist(this.id);
    return this;
  }

  getStorageLevel(): StorageLevel {
    return this.recipe.labels.storageLevel;
  }

  /** It may have to list files, or sample keys for a sort. */
  async getNumPartitions(): Promise<number> {
    return (await this.recipe.resolve()).numPartitions;
  }

  /** How the keys are known to be partitioned, if they are. Spark's `partitioner`. */
  async getPartitioner(): Promise<Partitioner | undefined> {
    const { partitioner } = await this.recipe.resolve();
    return partitioner && partitionerOfPlan(partitioner);
  }

  /** The lineage, an RDD to a line, indented at each shuffle. */
  async toDebugString(): Promise<string> {
    return describeLineage(await this.recipe.resolve());
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    const { id, operator, site } = this.recipe;
    return `RDD ${id} (${this.name ?? operator} at ${formatSite(site)})`;
  }

  /** @internal */
  protected site(): CallSite {
    return this.recipe.engine.outerCall?.site ?? callSite();
  }

  /**
   * Makes one operator of others, which take its name and the site of its call.
   * @internal
   */
  protected composed<R>(operator: string, compose: () => R, site = this.site()): R {
    const { engine } = this.recipe;
    if (engine.outerCall) return compose();
    engine.outerCall = { operator, site };
    try {
      return compose();
    } finally {
      engine.outerCall = undefined;
    }
  }

  /** @internal */
  protected derive<U>(operator: string, site: CallSite, build: BuildFromOne): RDD<U> {
    return this.combine(operator, site, [], ([parent], recipe, scope) => build(parent, recipe, scope));
  }

  /** @internal */
  protected combine<U>(operator: string, site: CallSite, others: RDDCore[], build: Build): RDD<U> {
    const { engine } = this.recipe;
    const name = engine.outerCall?.operator ?? operator;
    const recipe = new Recipe(engine, name, recipesOf(engine, name, [this, ...others]), build, site);
    return new (this.constructor as typeof RDD<U>)(recipe);
  }

  /**
   * Runs a job over the records, or over what `last` makes of them, and resolves to each partition's.
   * @internal
   */
  protected run<U>(action: string, last?: NodeSpec, site = this.site()): Promise<U[][]> {
    return this.perform(action, last, site, (runJob: RunJob<U>) => runJob());
  }

  /**
   * Like `run`, for an action that picks its partitions or takes several jobs. `node` is this RDD's.
   * @internal
   */
  protected perform<U, R>(
    action: string,
    last: NodeSpec | undefined,
    site: CallSite,
    work: (runJob: RunJob<U>, node: PlanNode) => Promise<R>,
  ): Promise<R> {
    const { engine } = this.recipe;
    const call = { operator: engine.outerCall?.operator ?? action, site };
    const recipe = last ? this.recipe.child(call.operator, site, () => last) : this.recipe;
    return engine.scopes.perform(async (scope) => {
      const node = await recipe.resolve(scope);
      const runJob: RunJob<U> = (partitions, series) => engine.runJob(node, call, { ...scope, series }, partitions);
      return work(runJob, this.recipe.node!);
    });
  }
}

export function recipesOf(engine: Engine, operator: string, rdds: readonly RDDCore[]): Recipe[] {
  return rdds.map((rdd) => {
    check(rdd instanceof RDDCore, `What ${operator} takes`, 'an RDD', rdd);
    if (rdd.recipe.engine !== engine) throw invalidArgument(`${operator} was given an RDD of another SparkContext.`);
    return rdd.recipe;
  });
}

staysOnDriver(RDDCore, 'An RDD cannot be used within a task: join the two, or collect it and broadcast the result.');
