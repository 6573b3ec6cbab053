import type { PlanNode } from '../plan/node.js';

interface Derived {
  shuffleIds: Set<number>;
  /** Weak, so that the program can still drop them. */
  persisted: Map<number, WeakRef<PlanNode>>;
}

/** What is void once an indeterminate shuffle is written anew. */
export interface Voided {
  /** The shuffle itself is one. */
  shuffleIds: Set<number>;
  cachedNodeIds: number[];
}

/** What has been made from each indeterminate shuffle, in any job so far. */
export class Successors {
  private readonly derived = new Map<number, Derived>();

  /** `written` is absent for a stage that gives a job its results. */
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
  takeAll(shuffleId: number): Voided {
    const shuffleIds = new Set([shuffleId]);
    const cachedNodeIds = new Set<number>();
    for (const id of shuffleIds) {
      const derived = this.derived.get(id);
      this.derived.delete(id);
      derived?.shuffleIds.forEach((each) => shuffleIds.add(each));
      // A node whose lineage has been cut stands alone now, and could not be made again.
      derived?.persisted.forEach((node, nodeId) => node.deref()?.dependencies.length && cachedNodeIds.add(nodeId));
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
