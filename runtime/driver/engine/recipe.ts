import { callSite, type CallSite } from '../../shared/closure/call-site.js';
import { nodeOf, type NodeSpec } from '../../shared/plan/node-spec.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { Field } from '../../shared/sql/schema/field.js';
import type { Checkpoint, CheckpointTarget } from '../checkpoint/checkpoint.js';
import type { JobScope } from '../jobs/job-scopes.js';
import { untilSettled } from '../jobs/until-settled.js';
import type { Engine } from './engine.js';
import { joinListings, type ListingTree } from './listing-tree.js';

/** `scope` belongs to the action that needs the node, and serves any job that building the node takes. */
type Build = (parents: PlanNode[], recipe: Recipe, scope: JobScope) => NodeSpec | Promise<NodeSpec>;

type BuildFromOne = (parent: PlanNode, recipe: Recipe, scope: JobScope) => NodeSpec | Promise<NodeSpec>;

type Labels = Pick<PlanNode, 'storageLevel' | 'name'>;

/**
 * A recipe is an RDD's plan node before it is built. Transformations return at once, but listing files and sampling
 * keys are async, so the node is built only when an action needs it.
 */
export class Recipe implements CheckpointTarget {
  readonly id: number;
  readonly labels: Labels = { storageLevel: 'NONE' };
  /** The node is set once the recipe is resolved. */
  node?: PlanNode;
  checkpoint?: Checkpoint;
  /** Its records come from these listings of files. A source sets this as it builds, and other recipes inherit it. */
  listings?: ListingTree;
  /** Its records come from DataFrames with these columns. It is set and inherited in the same way. */
  tableFields?: Field[];
  private building?: Promise<void>;
  private pending?: { parents: Recipe[]; build: Build };

  constructor(
    readonly engine: Engine,
    readonly operator: string,
    parents: Recipe[],
    build: Build,
    readonly site: CallSite = callSite(),
  ) {
    this.id = engine.newNodeId();
    this.pending = { parents, build };
  }

  /** Makes the recipe of an operator whose only parent is this one. */
  derive(operator: string, site: CallSite, build: BuildFromOne): Recipe {
    return this.combine(operator, site, [], ([parent], recipe, scope) => build(parent, recipe, scope));
  }

  /** Makes the recipe of an operator whose parents are this one and `others`. */
  combine(operator: string, site: CallSite, others: Recipe[], build: Build): Recipe {
    return new Recipe(this.engine, this.engine.operatorName(operator), [this, ...others], build, site);
  }

  /** Copies the steps from `start` to this recipe onto another start. None of them may have been built. */
  copyOnto(start: Recipe, replacement: Recipe): Recipe {
    if (this === start) return replacement;
    const { parents, build } = this.pending!;
    const copies = parents.map((parent) => parent.copyOnto(start, replacement));
    return new Recipe(this.engine, this.operator, copies, build, this.site);
  }

  label(labels: Partial<Labels>): void {
    Object.assign(this.labels, labels);
    if (!this.node) return;
    Object.assign(this.node, labels);
    const { name } = labels;
    if (name !== undefined) this.engine.driver.events.publish({ type: 'rddRenamed', rddId: this.node.id, name });
  }

  setCheckpoint(checkpoint: Checkpoint): void {
    this.checkpoint = checkpoint;
    if (this.node) checkpoint.attachTo(this.node);
  }

  /** Builds the node, after those of its ancestors that are not built yet. */
  async resolve(scope?: JobScope): Promise<PlanNode> {
    if (!scope) return this.engine.scopes.perform((ownScope) => this.resolve(ownScope), this);
    const unresolved = new Set<Recipe>([this]);
    for (const recipe of unresolved) {
      if (recipe.pending && recipe.checkpoint) await recipe.skipLineageIfStored();
      for (const parent of recipe.pending?.parents ?? []) unresolved.add(parent);
    }
    // A parent is always older than its child.
    const oldestFirst = [...unresolved].sort((a, b) => a.id - b.id);
    for (const recipe of oldestFirst) await recipe.buildOnce(scope);
    return this.node!;
  }

  /** Makes a node that only this operator uses. */
  helperNode(parents: PlanNode[], spec: NodeSpec): PlanNode {
    return nodeOf({ id: this.engine.newNodeId(), operator: this.operator, site: this.site }, parents, spec);
  }

  private async skipLineageIfStored(): Promise<void> {
    const spec = await this.checkpoint?.replacementForLineage?.();
    if (spec && this.pending) this.pending = { parents: [], build: () => spec };
  }

  private async buildOnce(scope: JobScope): Promise<void> {
    // Another action's attempt may be cancelled, which is no reason for this one to fail.
    while (this.building) await untilSettled(this.building, scope.signal);
    if (this.node) return;
    this.building = this.build(scope).finally(() => {
      this.building = undefined;
    });
    await this.building;
  }

  private async build(scope: JobScope): Promise<void> {
    const recipes = this.pending!.parents;
    const parents = recipes.map((parent) => parent.node!);
    const spec = await this.pending!.build(parents, this, scope);
    this.node = { ...nodeOf(this, parents, spec), ...this.labels };
    this.listings = joinListings([this.listings, ...recipes.map((parent) => parent.listings)]);
    this.tableFields ??= tableFieldsOf(recipes);
    this.pending = undefined;
    this.checkpoint?.attachTo(this.node);
  }
}

/** Of two columns with one name, the later parent's counts. */
function tableFieldsOf(parents: Recipe[]): Field[] | undefined {
  const lists = parents.map((parent) => parent.tableFields).filter((fields) => fields !== undefined);
  if (lists.length <= 1) return lists[0];
  return [...new Map(lists.flat().map((field) => [field.name, field])).values()];
}
