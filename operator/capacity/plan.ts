// Decides which applications start, and how many executors each may have.
import { addTo, formatAmount } from './amounts.js';
import { FreeCapacity, type PodNeeds, type PodUsage, type Shortage } from './free-capacity.js';
import type { NodeView } from './placement.js';
import { quotaCovers, type QuotaView } from './quota.js';

export interface AdmissionRequest {
  /** This names one attempt of one application. */
  id: string;
  namespace: string;
  priority: number;
  createdAt: string;
  driver: PodNeeds;
  executor: PodNeeds;
  /** Room for this many executors is kept for as long as the application runs. */
  minimum: number;
  wanted: number;
  /** The application has been promised this many executors. This is unset until it is admitted. */
  granted?: number;
  /** These count its pods that are on a node. */
  placed: { drivers: number; executors: number };
}

interface ClusterView {
  nodes?: NodeView[];
  quotas: QuotaView[];
  /** These pods belong to no application of this operator. */
  unrelated: PodUsage[];
  own: PodUsage[];
}

export interface NotAdmitted {
  executors?: undefined;
  reason: string;
  message: string;
  /** The API server has refused the application's pods since this time, for a reason that waiting does not cure. */
  refusedSince?: number;
}

export type AdmissionResult = { executors: number } | NotAdmitted;

export function planAdmission(requests: AdmissionRequest[], cluster: ClusterView): Map<string, AdmissionResult> {
  const planner = new Planner(cluster);
  const ordered = requests.toSorted(byRank);
  const admitted = ordered.filter(({ granted }) => granted !== undefined);
  const queued = ordered.filter(({ granted }) => granted === undefined);

  const results = new Map<string, AdmissionResult>();
  for (const request of admitted) results.set(request.id, { executors: planner.reserveGranted(request) });
  for (const request of queued) results.set(request.id, planner.admit(request));
  for (const request of [...admitted, ...queued]) {
    const { executors } = results.get(request.id)!;
    if (executors !== undefined) results.set(request.id, { executors: planner.grow(request, executors) });
  }
  return results;
}

export function byRank(a: AdmissionRequest, b: AdmissionRequest): number {
  const compare = (x: string, y: string) => Number(x > y) - Number(x < y);
  return b.priority - a.priority || compare(a.createdAt, b.createdAt) || compare(a.id, b.id);
}

class Planner {
  private readonly whenEmpty: FreeCapacity;
  private readonly free: FreeCapacity;
  // The nodes and quotas for which an application waits are closed to those behind it, or small ones would starve it.
  private readonly closedNodes = new Set<string>();
  private readonly closedQuotas: QuotaView[] = [];

  constructor(cluster: ClusterView) {
    this.whenEmpty = capacityWithoutApplications(cluster);
    this.free = capacityWithoutApplications(cluster);
    for (const pod of cluster.own) {
      if (pod.node) this.free.occupy(pod);
    }
  }

  /** Reserves room for the promised pods that are on no node yet, and returns the number of promised executors. */
  reserveGranted({ namespace, driver, executor, placed, minimum, wanted, granted }: AdmissionRequest): number {
    const executors = Math.max(minimum, placed.executors, Math.min(wanted, granted!));
    if (placed.drivers === 0) this.free.reserve(driver, namespace);
    for (let i = placed.executors; i < executors; i++) this.free.reserve(executor, namespace);
    return executors;
  }

  admit(request: AdmissionRequest): AdmissionResult {
    const { namespace, driver, executor, minimum } = request;
    const pods = [driver, ...new Array<PodNeeds>(minimum).fill(executor)];
    const evenWhenEmpty = this.whenEmpty.shortageFor(pods, namespace);
    if (evenWhenEmpty) return tooLarge(evenWhenEmpty, request, this.whenEmpty);
    if (this.needsClosedQuota(driver, namespace) || this.needsClosedQuota(executor, namespace)) return BEHIND_OTHERS;

    const shortage = this.free.take(pods, namespace, this.closedNodes);
    if (!shortage) return { executors: minimum };
    if (shortage.of === 'quota') {
      this.closedQuotas.push(shortage.quota);
    } else {
      for (const node of [driver, executor].flatMap((pod) => this.free.nodesFor(pod))) this.closedNodes.add(node);
    }
    return waiting(shortage);
  }

  /** Takes room for as many more executors as are wanted and fit, and returns the new number. */
  grow({ namespace, executor, wanted }: AdmissionRequest, promised: number): number {
    if (this.needsClosedQuota(executor, namespace)) return promised;
    let executors = promised;
    while (executors < wanted) {
      const shortage = this.free.take([executor], namespace, this.closedNodes);
      if (shortage) break;
      executors++;
    }
    return executors;
  }

  private needsClosedQuota({ traits }: PodNeeds, namespace: string): boolean {
    return this.closedQuotas.some((quota) => quotaCovers(quota, namespace, traits));
  }
}

function capacityWithoutApplications({ nodes, quotas, unrelated, own }: ClusterView): FreeCapacity {
  const withoutOwn = quotas.map((quota) => {
    const used = { ...quota.used };
    for (const { namespace, traits, amounts } of own) {
      if (quotaCovers(quota, namespace, traits)) addTo(used, amounts, -1);
    }
    // A quota's count may lag behind our pods, so the difference can be negative.
    for (const name in used) used[name] = Math.max(0, used[name]);
    return { ...quota, used };
  });
  const capacity = new FreeCapacity(nodes, withoutOwn);
  // The quotas' own counts already include these pods.
  for (const { amounts, node } of unrelated) capacity.occupy({ amounts, node });
  return capacity;
}

const BEHIND_OTHERS = {
  reason: 'WaitingForQuota',
  message: "An application ahead of it waits for the namespace's ResourceQuota.",
};

function waiting(shortage: Shortage): NotAdmitted {
  if (shortage.of === 'quota') {
    // What is left is not named, because each change of it would be a write to the status.
    const { quota, resource, needed } = shortage;
    const need = `It needs ${formatAmount(resource, needed)} to start.`;
    const message = `The ResourceQuota ${quota.name} has too little ${resource} left. ${need}`;
    return { reason: 'WaitingForQuota', message };
  }
  const message =
    'The nodes lack room for its driver and executors together, or an application ahead of it waits for them.';
  return { reason: 'WaitingForNodes', message };
}

function tooLarge(shortage: Shortage, request: AdmissionRequest, capacity: FreeCapacity): NotAdmitted {
  const { minimum } = request;
  const pods = `Even with no other application, its driver and ${minimum} executor${minimum === 1 ? '' : 's'}`;
  if (shortage.of === 'quota') {
    const { quota, resource, needed, available } = shortage;
    const amounts = `They need ${formatAmount(resource, needed)}, and it has ${formatAmount(resource, available)} for them.`;
    const message = `${pods} exceed ${resource} of the ResourceQuota ${quota.name}. ${amounts}`;
    return { reason: 'ExceedsQuota', message };
  }
  const autoscaler = "With an autoscaler, turn the chart's admission.checkNodes off.";
  return { reason: 'FitsNoNode', message: `${pods} fit no node. ${whyNoNode(request, capacity)} ${autoscaler}` };
}

function whyNoNode(request: AdmissionRequest, capacity: FreeCapacity): string {
  const excluded = (['driver', 'executor'] as const).find((role) => capacity.nodesFor(request[role]).length === 0);
  if (excluded) return `No ready node suits the ${excluded}'s node selector, affinity and tolerations.`;
  const sizes = `The driver requests ${requestsOf(request.driver)}, and each executor ${requestsOf(request.executor)}.`;
  return `${sizes} Lower its cores, coreRequest, memory or instances, or add a node that has all of these.`;
}

function requestsOf({ amounts }: PodNeeds): string {
  const names = Object.keys(amounts).filter((name) => name.startsWith('requests.'));
  return names.map((name) => `${name.replace('requests.', '')}=${formatAmount(name, amounts[name])}`).join(' ');
}
