import { callSite, type CallSite } from '../closure/call-site.js';
import type { PlanNode } from '../plan/node.js';
import type { RDD } from './rdd.js';
import { Recipe, type NodeSpec } from './recipe.js';

/** Makes `(word) => [word, 1]` give a pair, not an array of strings and numbers. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export type Hint = [Hint, Hint] | {} | null | undefined | void;

type Build = (parent: PlanNode, recipe: Recipe) => NodeSpec | Promise<NodeSpec>;

/** The first of the classes that make up RDD, each of which adds one family of operators. */
export class RDDCore {
  /** @internal */
  constructor(/** @internal */ readonly recipe: Recipe) {}

  /** @internal */
  protected derive<U>(operator: string, site: CallSite, build: Build): RDD<U> {
    const recipe = new Recipe(this.recipe.engine, operator, [this.recipe], ([parent], own) => build(parent, own), site);
    return new (this.constructor as typeof RDD<U>)(recipe);
  }

  /**
   * Runs a job over the records, or over what `last` makes of them, and resolves to each partition's.
   * @internal
   */
  protected async run<U>(action: string, last?: NodeSpec, site = callSite(), partitions?: number[]): Promise<U[][]> {
    const { engine } = this.recipe;
    const node = await (last ? new Recipe(engine, action, [this.recipe], () => last, site) : this.recipe).resolve();
    partitions ??= Array.from({ length: node.numPartitions }, (_, partition) => partition);
    return (await engine.jobs.run({ node, partitions, action, site })) as U[][];
  }
}
