import { callSite, type CallSite } from '../closure/call-site.js';
import type { Checkpoint } from '../context/checkpoints/checkpoints.js';
import type { JobScope } from '../context/job-scopes.js';
import { untilSettled } from '../context/until-settled.js';
import { determinismOf } from '../plan/determinism.js';
import type { Dependency, PlanNode } from '../plan/node.js';
import type { Operation } from '../plan/operation.js';
import type { PartitionerPlan } from '../plan/partitioner.js';
import type { Engine } from './engine.js';

/** A node, less all that can be derived. */
export interface NodeSpec {
  operation: Operation;
  /** By default, one to one on each parent. */
  dependencies?: Dependency[];
  splits?: unknown[];
  /** By default, that of the splits, the partitioner or the first dependency. */
  numPartitions?: number;
  partitioner?: PartitionerPlan;
  /** Its records depend on the order of its input. */
  orderSensitive?: boolean;
  neverSpeculate?: boolean;
}

/** `scope` is that of the action which needs the node, for the jobs that building it takes. */
export type Build = (parents: PlanNode[], recipe: Recipe, scope: JobScope) => NodeSpec | Promise<NodeSpec>;

type Labels = Pick<PlanNode, 'storageLevel' | 'name'>;

/** How to make a plan node once an action needs it: listing files and sampling keys cannot be done synchronously. */
export class Recipe {
  readonly id: number;
  readonly labels: Labels = { storageLevel: 'NONE' };
  /** Set once resolved. */
  node?: PlanNode;
  checkpoint?: Checkpoint;
  private building?: Promise<void>;
  private pending?: { parents: Recipe[]; build: Build };

  constructor(
    readonly engine: Engine,
    readonly operator: string,
    parents: Recipe[],
    build: Build,
    readonly site: CallSite = callSite(),
  ) {
    this.id = engine.nextNodeId++;
    this.pending = { parents, build };
  }

  child(operator: string, site: CallSite, build: Build): Recipe {
    return new Recipe(this.engine, operator, [this], build, site);
  }

  label(labels: Partial<Labels>): void {
    Object.assign(this.labels, labels);
    if (this.node) Object.assign(this.node, labels);
  }

  setCheckpoint(checkpoint: Checkpoint): void {
    this.checkpoint = checkpoint;
    if (this.node) checkpoint.adopt(this.node);
  }

  async resolve(scope?: JobScope): Promise<PlanNode> {
    if (!scope) return this.engine.scopes.perform((own) => this.resolve(own));
    const unresolved = new Set<Recipe>([this]);
    for (const recipe of unresolved) {
      const spec = recipe.pending && recipe.checkpoint?.shortcut && (await recipe.checkpoint.shortcut());
      if (spec && recipe.pending) recipe.pending = { parents: [], build: () => spec };
      for (const parent of recipe.pending?.parents ?? []) unresolved.add(parent);
    }
    // A parent is always older than its child.
    for (const recipe of [...unresolved].sort((a, b) => a.id - b.id)) {
      // Another action's attempt may be cancelled, which is no reason for this one to fail.
      while (recipe.building) await untilSettled(recipe.building, scope.signal);
      if (!recipe.node) await (recipe.building = recipe.build(scope).finally(() => (recipe.building = undefined)));
    }
    return this.node!;
  }

  /** Makes a node that only this operator uses. */
  helperNode(parents: PlanNode[], spec: NodeSpec): PlanNode {
    return this.nodeOf(this.engine.nextNodeId++, parents, spec);
  }

  private async build(scope: JobScope): Promise<void> {
    const parents = this.pending!.parents.map((parent) => parent.node!);
    const spec = await this.pending!.build(parents, this, scope);
    this.node = Object.assign(this.nodeOf(this.id, parents, spec), this.labels);
    this.pending = undefined;
    this.checkpoint?.adopt(this.node);
  }

  private nodeOf(id: number, parents: PlanNode[], spec: NodeSpec): PlanNode {
    const { operation, splits, partitioner, neverSpeculate, orderSensitive = false } = spec;
    const dependencies = spec.dependencies ?? parents.map((parent) => ({ kind: 'oneToOne', parent }));
    const [first] = dependencies;
    const inherited = first?.kind === 'shuffle' ? first.partitioner.numPartitions : first?.parent.numPartitions;
    return {
      id,
      operator: this.operator,
      site: this.site,
      numPartitions: spec.numPartitions ?? splits?.length ?? partitioner?.numPartitions ?? inherited,
      partitioner,
      operation,
      dependencies,
      splits,
      determinism: determinismOf(operation, dependencies, orderSensitive),
      storageLevel: 'NONE',
      neverSpeculate,
      orderSensitive,
    };
  }
}
