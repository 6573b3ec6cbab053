import { addTo, type Amounts } from './amounts.js';
import { mayRunOn, type Constraints, type NodeView } from './placement.js';

export interface Shape extends Constraints {
  amounts: Amounts;
}

export interface QuotaView {
  namespace: string;
  name: string;
  hard: Amounts;
  used: Amounts;
}

export type Shortage = { of: 'nodes' } | { of: 'quota'; quota: string; resource: string };

/** What is free on the nodes and within the quotas. With no nodes given, they are not checked. */
export class Room {
  private readonly onNodes: Map<string, Amounts>;
  private readonly inQuotas: { quota: QuotaView; free: Amounts }[];

  constructor(
    private readonly nodes: NodeView[] | undefined,
    quotas: QuotaView[],
  ) {
    this.onNodes = new Map(nodes?.map(({ name, allocatable }) => [name, { ...allocatable }]));
    this.inQuotas = quotas.map((quota) => ({ quota, free: addTo({ ...quota.hard }, quota.used, -1) }));
  }

  /** For a pod that exists or is promised, whether or not it fits. */
  occupy(amounts: Amounts, { node, namespace }: { node?: string; namespace?: string }, times = 1): void {
    const onNode = node === undefined ? undefined : this.onNodes.get(node);
    if (onNode) addTo(onNode, amounts, -times);
    for (const { quota, free } of this.inQuotas) if (quota.namespace === namespace) addTo(free, amounts, -times);
  }

  nodesFor(shape: Shape): string[] {
    return (this.nodes ?? []).filter((node) => mayRunOn(shape, node)).map(({ name }) => name);
  }

  /** Takes room for a pod that is promised, on a node if any has it. */
  reserve(shape: Shape, namespace: string): void {
    this.occupy(shape.amounts, { node: this.nodesFor(shape).find((node) => this.holds(node, shape)), namespace });
  }

  /** Takes room for all the pods, or says why not and takes none. With `keep` off it only asks. */
  take(shapes: Shape[], namespace: string, closed = new Set<string>(), keep = true): Shortage | undefined {
    const taken: [Amounts, string | undefined][] = [];
    const eligible = new Map([...new Set(shapes)].map((shape) => [shape, this.nodesFor(shape)]));
    let shortage: Shortage | undefined;
    // Those with the fewest nodes to go to come first, and then the largest, as small pods fit the gaps that they leave.
    const choices = (shape: Shape) => eligible.get(shape)!.length;
    const size = (shape: Shape) => shape.amounts['requests.memory'];
    for (const shape of shapes.toSorted((a, b) => choices(a) - choices(b) || size(b) - size(a))) {
      const node = eligible.get(shape)!.find((name) => !closed.has(name) && this.holds(name, shape));
      if (this.nodes && node === undefined) shortage = { of: 'nodes' };
      this.occupy(shape.amounts, { node, namespace });
      taken.push([shape.amounts, node]);
    }
    // One that waits for its quota has no claim on the nodes.
    shortage = this.overQuota(namespace, shapes) ?? shortage;
    if (shortage || !keep) for (const [amounts, node] of taken) this.occupy(amounts, { node, namespace }, -1);
    return shortage;
  }

  private holds(node: string, { amounts }: Shape): boolean {
    const free = this.onNodes.get(node)!;
    for (const name in amounts)
      if (!name.startsWith('limits.') && amounts[name] > Math.max(0, free[name] ?? 0)) return false;
    return true;
  }

  private overQuota(namespace: string, shapes: Shape[]): Shortage | undefined {
    for (const { quota, free } of this.inQuotas.filter((entry) => entry.quota.namespace === namespace)) {
      const resource = Object.keys(quota.hard).find(
        (name) => free[name] < 0 && shapes.some(({ amounts }) => amounts[name]),
      );
      if (resource) return { of: 'quota', quota: quota.name, resource };
    }
    return undefined;
  }
}
