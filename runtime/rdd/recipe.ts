import { callSite, type CallSite } from '../closure/call-site.js';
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

type Build = (parents: PlanNode[], recipe: Recipe) => NodeSpec | Promise<NodeSpec>;

/** How to make a plan node once an action needs it: listing files and sampling keys cannot be done synchronously. */
export class Recipe {
  readonly id: number;
  /** Set once resolved. */
  node?: PlanNode;
  private resolving?: Promise<PlanNode>;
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

  async resolve(): Promise<PlanNode> {
    const unresolved = new Set<Recipe>([this]);
    for (const recipe of unresolved) for (const parent of recipe.pending?.parents ?? []) unresolved.add(parent);
    // A parent is always older than its child.
    for (const recipe of [...unresolved].sort((a, b) => a.id - b.id)) {
      if (!recipe.node) await (recipe.resolving ??= recipe.build().finally(() => (recipe.resolving = undefined)));
    }
    return this.node!;
  }

  /** Makes a node that only this operator uses. */
  helperNode(parents: PlanNode[], spec: NodeSpec): PlanNode {
    return this.nodeOf(this.engine.nextNodeId++, parents, spec);
  }

  private async build(): Promise<PlanNode> {
    const parents = this.pending!.parents.map((parent) => parent.node!);
    this.node = this.nodeOf(this.id, parents, await this.pending!.build(parents, this));
    this.pending = undefined;
    return this.node;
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
      numPartitions: spec.numPartitions ?? splits?.length ?? inherited,
      partitioner,
      operation,
      dependencies,
      splits,
      determinism: determinismOf(operation, dependencies, orderSensitive),
      storageLevel: 'NONE',
      neverSpeculate,
    };
  }
}
