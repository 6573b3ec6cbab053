import type { PlanNode } from '../../shared/plan/node.js';

interface Derived {
  shuffleIds: Set<number>;
  /** The references are weak, so that the program can still drop these nodes. */
  persisted: Map<number, WeakRef<PlanNode>>;
}

/** Lists what must be discarded when an indeterminate shuffle is written again. */
interface StaleData {
  /** This includes the shuffle itself. */
  shuffleIds: Set<number>;
  cachedNodeIds: number[];
}

/** Tracks the shuffles and cached nodes that any job so far has made from each indeterminate shuffle. */
export class DerivedData {
  private readonly derived = new Map<number, Derived>();

  /** Notes that a stage read the shuffle. `written` is the shuffle that the stage writes, if it writes one. */
  addReader(shuffleId: number, written?: number): void {
    const { shuffleIds } = this.derivedFrom(shuffleId);
    if (written !== undefined) shuffleIds.add(written);
  }

  addPersisted(shuffleId: number, node: PlanNode): void {
    this.derivedFrom(shuffleId).persisted.set(node.id, new WeakRef(node));
  }

  wasRead(shuffleId: number): boolean {
    return this.derived.has(shuffleId);
  }

  /** Returns all that descends from the shuffle, and forgets it. */
  takeDescendants(shuffleId: number): StaleData {
    const shuffleIds = new Set([shuffleId]);
    const cachedNodeIds = new Set<number>();
    for (const id of shuffleIds) {
      const derived = this.derived.get(id);
      this.derived.delete(id);
      if (!derived) continue;
      for (const writtenId of derived.shuffleIds) shuffleIds.add(writtenId);
      for (const [nodeId, reference] of derived.persisted) {
        // A node whose lineage was cut by a checkpoint could not be computed again, so its blocks stay.
        const hasLineage = Boolean(reference.deref()?.dependencies.length);
        if (hasLineage) cachedNodeIds.add(nodeId);
      }
    }
    return { shuffleIds, cachedNodeIds: [...cachedNodeIds] };
  }

  removeShuffle(shuffleId: number): void {
    this.derived.delete(shuffleId);
    for (const { shuffleIds } of this.derived.values()) shuffleIds.delete(shuffleId);
  }

  removePersisted(nodeId: number): void {
    for (const { persisted } of this.derived.values()) persisted.delete(nodeId);
  }

  private derivedFrom(shuffleId: number): Derived {
    if (!this.derived.has(shuffleId)) this.derived.set(shuffleId, { shuffleIds: new Set(), persisted: new Map() });
    return this.derived.get(shuffleId)!;
  }
}
