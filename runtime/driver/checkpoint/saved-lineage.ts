// Redis can lose a checkpoint, so the driver saves the lineage that the checkpoint cuts. It saves a copy, because the
// cleaner frees a shuffle, a cache or an earlier checkpoint only when nothing holds its own node any more.
import { lineageOf, type Dependency, type Determinism, type PlanNode } from '../../shared/plan/node.js';

/** A lineage holds its broadcasts and captured values, so a loop must not be able to save all its rounds. */
const MAX_CHAINED_CHECKPOINTS = 10;

interface SavedLineage {
  /** This node computes the checkpoint's records. No job runs it, only a copy with new ids. */
  node: PlanNode;
  /** This counts the checkpoint itself, and those that are behind it in a row. */
  chainLength: number;
  /** This allows for earlier checkpoints, which are computed again too. */
  determinism: Determinism;
}

export interface IdSource {
  newNodeId(): number;
  newShuffleId(): number;
}

/** Remembers the lineage of each checkpoint of one SparkContext. */
export class SavedLineages {
  /** A checkpoint's node always claims to be determinate, so this holds what its computation is. */
  private readonly computedAs = new WeakMap<PlanNode, Determinism>();
  private readonly saved = new WeakMap<PlanNode, SavedLineage>();

  constructor(private readonly ids: IdSource) {}

  addCheckpoint(node: PlanNode, determinism: Determinism): void {
    this.computedAs.set(node, determinism);
  }

  get(node: PlanNode): SavedLineage | undefined {
    return this.saved.get(node);
  }

  forget(node: PlanNode): void {
    this.saved.delete(node);
  }

  /** Call this before the lineage is cut. It saves nothing if an earlier checkpoint in Redis has no saved lineage. */
  save(last: PlanNode): void {
    const nodes = [...lineageOf(last)];
    const earlier = nodes.filter(readsFromRedis).map((node) => this.saved.get(node));
    if (!earlier.every((lineage) => lineage !== undefined)) return;
    const chainLength = 1 + earlier.reduce((longest, lineage) => Math.max(longest, lineage.chainLength), 0);
    if (chainLength > MAX_CHAINED_CHECKPOINTS) return;

    const node = copyLineage(last, (original) => this.saved.get(original)?.node ?? copyOfNode(original, original.id));
    this.saved.set(last, { node, chainLength, determinism: this.determinismOf(last, nodes) });
  }

  /** Returns a node that a job can run. Its ids are new, as the cleaner may be freeing what the old ones name. */
  runnableCopyOf({ node }: SavedLineage): PlanNode {
    const newNode = (original: PlanNode) => copyOfNode(original, this.ids.newNodeId());
    return copyLineage(node, newNode, () => this.ids.newShuffleId());
  }

  private determinismOf(last: PlanNode, nodes: PlanNode[]): Determinism {
    const own = this.computedAs.get(last)!;
    const others = nodes.filter((node) => node !== last && !outlastsRedis(node));
    const earlier = others.map((node) => this.saved.get(node)?.determinism ?? this.computedAs.get(node));
    if (own === 'indeterminate' || earlier.includes('indeterminate')) return 'indeterminate';
    if (!earlier.includes('unordered')) return own;
    return nodes.some(({ orderSensitive }) => orderSensitive) ? 'indeterminate' : 'unordered';
  }
}

function readsFromRedis({ operation }: PlanNode): boolean {
  return operation.kind === 'readCheckpoint' && operation.place.kind === 'shared';
}

function outlastsRedis(node: PlanNode): boolean {
  const { kind } = node.operation;
  return kind === 'localCheckpoint' || (kind === 'readCheckpoint' && !readsFromRedis(node));
}

/** A checkpoint outside Redis is not copied, since holding its node is what keeps its data. */
function copyOfNode(original: PlanNode, id: number): PlanNode {
  return outlastsRedis(original) ? original : { ...original, id, storageLevel: 'NONE' };
}

/** Replaces every node by what `replace` gives, and connects the replacements as the originals were. */
function copyLineage(last: PlanNode, replace: (node: PlanNode) => PlanNode, newShuffleId?: () => number): PlanNode {
  const copies = new Map([...lineageOf(last)].map((node) => [node, replace(node)]));
  const copyOfDependency = (dependency: Dependency): Dependency => {
    const parent = copies.get(dependency.parent)!;
    if (dependency.kind !== 'shuffle' || !newShuffleId) return { ...dependency, parent };
    return { ...dependency, parent, shuffleId: newShuffleId() };
  };
  for (const [original, copy] of copies) {
    if (original.dependencies.length > 0) copy.dependencies = original.dependencies.map(copyOfDependency);
  }
  return copies.get(last)!;
}
