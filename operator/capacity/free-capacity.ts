import type { PodSpec } from '../kubernetes/objects.js';
import { addTo, amountsOfPod, type Amounts } from './amounts.js';
import { mayRunOn, type Constraints, type NodeView } from './placement.js';
import { quotaCovers, quotaTraitsOf, type QuotaTraits, type QuotaView } from './quota.js';

/** This says what a pod takes, and where it counts. */
export interface PodUsage {
  amounts: Amounts;
  traits?: QuotaTraits;
  node?: string;
  /** Without this, the pod counts against no quota. */
  namespace?: string;
}

/** This says what a pod that is yet to be created will take, and where it may run. */
export interface PodNeeds extends Constraints {
  amounts: Amounts;
  traits?: QuotaTraits;
}

interface QuotaShortage {
  of: 'quota';
  quota: QuotaView;
  resource: string;
  /** The pods that the quota counts need this much of the resource together. */
  needed: number;
  /** The quota has this much of the resource for them. */
  available: number;
}

export type Shortage = { of: 'nodes' } | QuotaShortage;

export function needsOf(pod: PodSpec): PodNeeds {
  const { nodeName, nodeSelector, tolerations, affinity } = pod;
  return { nodeName, nodeSelector, tolerations, affinity, amounts: amountsOfPod(pod), traits: quotaTraitsOf(pod) };
}

/** Tracks what is free on the nodes and within the quotas. If no nodes are given, only quotas are checked. */
export class FreeCapacity {
  private readonly onNodes: Map<string, Amounts>;
  private readonly inQuotas: { quota: QuotaView; free: Amounts }[];

  constructor(
    private readonly nodes: NodeView[] | undefined,
    quotas: QuotaView[],
  ) {
    this.onNodes = new Map(nodes?.map(({ name, allocatable }) => [name, { ...allocatable }]));
    this.inQuotas = quotas.map((quota) => ({ quota, free: { ...quota.hard } }));
    for (const { quota, free } of this.inQuotas) addTo(free, quota.used, -1);
  }

  /** Counts a pod, whether or not it fits. With `times` of -1, this gives its capacity back. */
  occupy({ amounts, traits, node, namespace }: PodUsage, times = 1): void {
    const onNode = node === undefined ? undefined : this.onNodes.get(node);
    if (onNode) addTo(onNode, amounts, -times);
    for (const { quota, free } of this.inQuotas) {
      if (quotaCovers(quota, namespace, traits)) addTo(free, amounts, -times);
    }
  }

  nodesFor(pod: PodNeeds): string[] {
    return (this.nodes ?? []).filter((node) => mayRunOn(pod, node)).map(({ name }) => name);
  }

  /** Counts a pod that has been promised, on a node if any has room for it. */
  reserve(pod: PodNeeds, namespace: string): void {
    const node = this.nodesFor(pod).find((name) => this.hasRoomOn(name, pod));
    this.occupy({ ...pod, node, namespace });
  }

  /** Counts all the pods if they fit together. Otherwise it counts none, and returns what is short. */
  take(pods: PodNeeds[], namespace: string, closedNodes: Set<string>): Shortage | undefined {
    const { placed, shortage } = this.place(pods, namespace, closedNodes);
    if (shortage) this.giveBack(placed);
    return shortage;
  }

  /** Returns what would be short if the pods were taken. */
  shortageFor(pods: PodNeeds[], namespace: string): Shortage | undefined {
    const { placed, shortage } = this.place(pods, namespace, new Set());
    this.giveBack(placed);
    return shortage;
  }

  private place(pods: PodNeeds[], namespace: string, closedNodes: Set<string>) {
    const eligible = new Map([...new Set(pods)].map((pod) => [pod, this.nodesFor(pod)]));
    // Pods with the fewest nodes to go to come first, and then the largest, as small pods fit the gaps that they leave.
    const choices = (pod: PodNeeds) => eligible.get(pod)!.length;
    const size = (pod: PodNeeds) => pod.amounts['requests.memory'];
    const placed: PodUsage[] = [];
    for (const pod of pods.toSorted((a, b) => choices(a) - choices(b) || size(b) - size(a))) {
      const node = eligible.get(pod)!.find((name) => !closedNodes.has(name) && this.hasRoomOn(name, pod));
      const usage = { amounts: pod.amounts, traits: pod.traits, node, namespace };
      this.occupy(usage);
      placed.push(usage);
    }
    const lacksNode = this.nodes !== undefined && placed.some(({ node }) => node === undefined);
    // The quota is reported first, since an application that waits for its quota should close no nodes to others.
    const shortage: Shortage | undefined = this.exceededQuota(placed) ?? (lacksNode ? { of: 'nodes' } : undefined);
    return { placed, shortage };
  }

  private giveBack(placed: PodUsage[]): void {
    for (const usage of placed) this.occupy(usage, -1);
  }

  private hasRoomOn(node: string, { amounts }: PodNeeds): boolean {
    const free = this.onNodes.get(node)!;
    for (const name in amounts) {
      if (!name.startsWith('limits.') && amounts[name] > Math.max(0, free[name] ?? 0)) return false;
    }
    return true;
  }

  private exceededQuota(pods: PodUsage[]): Shortage | undefined {
    for (const { quota, free } of this.inQuotas) {
      const covered = pods.filter(({ namespace, traits }) => quotaCovers(quota, namespace, traits));
      const isExceeded = (name: string) => free[name] < 0 && covered.some(({ amounts }) => amounts[name]);
      const resource = Object.keys(quota.hard).find(isExceeded);
      if (!resource) continue;
      const needed = covered.reduce((sum, { amounts }) => sum + (amounts[resource] ?? 0), 0);
      // The pods have been counted already, so their share is added back.
      return { of: 'quota', quota, resource, needed, available: Math.max(0, free[resource] + needed) };
    }
    return undefined;
  }
}
