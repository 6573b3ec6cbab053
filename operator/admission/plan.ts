// Decides which applications start, and how many executors each may have.
import { addTo, type Amounts } from './amounts.js';
import type { NodeView } from './placement.js';
import { Room, type QuotaView, type Shape, type Shortage } from './room.js';

export interface Claim {
  /** Names one attempt of one application. */
  id: string;
  namespace: string;
  priority: number;
  createdAt: string;
  driver: Shape;
  executor: Shape;
  /** The executors whose room is kept for as long as it runs. */
  minimum: number;
  wanted: number;
  /** The executors that it has been promised. Missing until it is admitted. */
  granted?: number;
  /** Its pods that are on a node. */
  placed: { drivers: number; executors: number };
}

export interface Occupant {
  node?: string;
  amounts: Amounts;
}

export interface ClusterView {
  nodes?: NodeView[];
  quotas: QuotaView[];
  /** Pods that are not of our applications. */
  unrelated: Occupant[];
  own: (Occupant & { namespace: string })[];
}

export type Verdict = { executors: number } | { executors?: undefined; reason: string; message: string };

export function planAdmission(claims: Claim[], cluster: ClusterView): Map<string, Verdict> {
  const whenEmpty = roomWithoutApplications(cluster);
  const room = roomWithoutApplications(cluster);
  for (const pod of cluster.own) if (pod.node) room.occupy(pod.amounts, pod);

  const verdicts = new Map<string, Verdict>();
  const ordered = claims.toSorted(byRank);
  const admitted = ordered.filter(({ granted }) => granted !== undefined);
  for (const claim of admitted) verdicts.set(claim.id, { executors: keepPromises(claim, room) });

  // What a waiting application needs is closed to those behind it, or small ones would starve it.
  const closedNodes = new Set<string>();
  const closedNamespaces = new Set<string>();
  for (const claim of ordered.filter(({ granted }) => granted === undefined)) {
    const { id, namespace, driver, executor, minimum } = claim;
    const pods = [driver, ...new Array<Shape>(minimum).fill(executor)];
    const never = whenEmpty.take(pods, namespace, undefined, false);
    if (never) verdicts.set(id, tooLarge(never, minimum));
    else if (closedNamespaces.has(namespace)) verdicts.set(id, BEHIND_OTHERS);
    else {
      const shortage = room.take(pods, namespace, closedNodes);
      verdicts.set(id, shortage ? waiting(shortage) : { executors: minimum });
      if (!shortage) admitted.push(claim);
      else if (shortage.of === 'quota') closedNamespaces.add(namespace);
      else for (const node of [driver, executor].flatMap((shape) => room.nodesFor(shape))) closedNodes.add(node);
    }
  }

  for (const { id, namespace, executor, wanted } of admitted) {
    let executors = verdicts.get(id)!.executors!;
    const mayGrow = () => !closedNamespaces.has(namespace) && !room.take([executor], namespace, closedNodes);
    while (executors < wanted && mayGrow()) executors++;
    verdicts.set(id, { executors });
  }
  return verdicts;
}

function byRank(a: Claim, b: Claim): number {
  const compare = (x: string, y: string) => Number(x > y) - Number(x < y);
  return b.priority - a.priority || compare(a.createdAt, b.createdAt) || compare(a.id, b.id);
}

function roomWithoutApplications({ nodes, quotas, unrelated, own }: ClusterView): Room {
  const withoutOwn = quotas.map((quota) => {
    const used = { ...quota.used };
    for (const pod of own) if (pod.namespace === quota.namespace) addTo(used, pod.amounts, -1);
    // A quota's count lags behind our pods.
    for (const name in used) used[name] = Math.max(0, used[name]);
    return { ...quota, used };
  });
  const room = new Room(nodes, withoutOwn);
  for (const { amounts, node } of unrelated) room.occupy(amounts, { node });
  return room;
}

function keepPromises(claim: Claim, room: Room): number {
  const { namespace, placed, minimum, wanted, granted } = claim;
  const executors = Math.max(minimum, placed.executors, Math.min(wanted, granted!));
  if (placed.drivers === 0) room.reserve(claim.driver, namespace);
  for (let i = placed.executors; i < executors; i++) room.reserve(claim.executor, namespace);
  return executors;
}

const BEHIND_OTHERS = {
  reason: 'WaitingForQuota',
  message: "An application ahead of it waits for the namespace's ResourceQuota.",
};

function waiting(shortage: Shortage): Verdict {
  if (shortage.of === 'quota') {
    return {
      reason: 'WaitingForQuota',
      message: `The ResourceQuota ${shortage.quota} has too little ${shortage.resource} left.`,
    };
  }
  const message =
    'The nodes lack room for its driver and executors together, or an application ahead of it waits for them.';
  return { reason: 'WaitingForNodes', message };
}

function tooLarge(shortage: Shortage, minimum: number): Verdict {
  const pods = `Even with no other application, its driver and ${minimum} executor${minimum === 1 ? '' : 's'}`;
  if (shortage.of === 'quota') {
    return {
      reason: 'ExceedsQuota',
      message: `${pods} exceed ${shortage.resource} of the ResourceQuota ${shortage.quota}.`,
    };
  }
  const advice =
    "Lower its cores, memory or instances, check its selectors, or add a node. With an autoscaler, turn the chart's admission.checkNodes off.";
  return { reason: 'FitsNoNode', message: `${pods} fit no node. ${advice}` };
}
