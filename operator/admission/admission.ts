// Plans admission whenever the cluster changes, and remembers what it has promised.
import { isDeepStrictEqual } from 'node:util';
import type { Caches } from '../cache/caches.js';
import { byRank, planAdmission, type AdmissionRequest, type AdmissionResult } from '../capacity/plan.js';
import { keyOf } from '../kubernetes/objects.js';
import { executorLimits } from '../pods/sizes.js';
import { isCurrent } from '../pods/view.js';
import { isFinished, type BrazierApplication } from '../resources/application.js';
import type { DryRun, DryRuns } from './dry-runs.js';

/** Planning takes at most this share of the operator's time, however many applications there are. */
const TIME_SHARE = 0.1;
// Nothing tells the operator of a new LimitRange, service account or webhook, so dry runs are repeated at these ages.
const MAX_AGE_TO_START_MS = 10_000;
const MAX_AGE_OF_REFUSAL_MS = 2000;
const MAX_AGE_IN_QUEUE_MS = 60_000;

interface Entry {
  application: BrazierApplication;
  request: AdmissionRequest;
  dryRun?: DryRun;
}

export class Admission {
  private results = new Map<string, AdmissionResult | undefined>();
  private isPlanDue = false;
  private hasQueue = false;
  /** No plan starts before this time. */
  private nextPlanAt = Infinity;

  constructor(
    private readonly caches: Caches,
    private readonly dryRuns: DryRuns,
    private readonly onResult: (key: string) => void,
  ) {}

  start(): void {
    this.plan();
    const planIfQueued = () => {
      if (this.hasQueue) this.planSoon();
    };
    setInterval(planIfQueued, MAX_AGE_OF_REFUSAL_MS).unref();
  }

  resultFor(application: BrazierApplication): AdmissionResult | undefined {
    return this.results.get(requestIdOf(application));
  }

  planSoon(): void {
    if (this.isPlanDue || this.nextPlanAt === Infinity) return;
    this.isPlanDue = true;
    setTimeout(() => this.plan(), Math.max(0, this.nextPlanAt - performance.now()));
  }

  private plan(): void {
    const startedAt = performance.now();
    const applications = this.caches.applications.values().filter(needsCapacity);
    this.dryRuns.keepOnly(applications);
    const entries = applications.map((application) => this.entryOf(application));
    // Applications that are admitted already come before those that are queued.
    entries.sort((a, b) => Number(isQueued(a)) - Number(isQueued(b)) || byRank(a.request, b.request));

    const before = this.results;
    this.results = this.decide(entries);
    for (const { application, request } of entries) {
      if (!isDeepStrictEqual(before.get(request.id), this.results.get(request.id))) {
        this.onResult(keyOf(application.metadata));
      }
    }
    this.hasQueue = entries.some(isQueued);
    this.isPlanDue = false;
    this.nextPlanAt = startedAt + (performance.now() - startedAt) / TIME_SHARE;
  }

  private decide(entries: Entry[]): Map<string, AdmissionResult | undefined> {
    const { caches } = this;
    const requests = entries.filter((entry) => !isRefused(entry)).map(({ request }) => request);
    const planned = planAdmission(requests, {
      nodes: caches.nodes?.values(),
      quotas: caches.quotas.values(),
      unrelated: caches.unrelatedPods?.values() ?? [],
      own: caches.pods.values().filter(({ finished }) => !finished),
    });

    const results = new Map<string, AdmissionResult | undefined>();
    // An application with no dry run may need more than its estimate, so those behind it in its namespace wait too.
    const uncertainNamespaces = new Set<string>();
    for (const entry of entries) {
      const { id, namespace } = entry.request;
      if (!entry.dryRun) {
        this.dryRuns.request(entry.application);
        uncertainNamespaces.add(namespace);
      }
      if (!isQueued(entry)) results.set(id, planned.get(id));
      else if (uncertainNamespaces.has(namespace)) results.set(id, this.results.get(id));
      else results.set(id, this.confirm(entry, planned.get(id)));
    }
    return results;
  }

  /** A queued application starts only after a recent dry run that the API server accepted. */
  private confirm({ application, request, dryRun }: Entry, planned: AdmissionResult | undefined) {
    const { at, refusal } = dryRun!;
    const age = Date.now() - at;
    const waitsForCapacity = planned !== undefined && planned.executors === undefined;
    const maxAgeOutsideQueue = refusal ? MAX_AGE_OF_REFUSAL_MS : MAX_AGE_TO_START_MS;
    const maxAge = waitsForCapacity ? MAX_AGE_IN_QUEUE_MS : maxAgeOutsideQueue;
    if (age >= maxAge) this.dryRuns.request(application);

    if (waitsForCapacity) return planned;
    if (refusal?.isForQuota === false) {
      return { reason: 'PodRefused', message: refusal.message, refusedSince: refusal.since };
    }
    if (age >= maxAge) return this.results.get(request.id);
    return refusal ? { reason: 'WaitingForQuota', message: refusal.message } : planned;
  }

  private entryOf(application: BrazierApplication): Entry {
    const { metadata, spec, status } = application;
    const dryRun = this.dryRuns.resultFor(application);
    const { driver, executor } = dryRun ?? this.dryRuns.estimate(application);
    const { min, initial } = executorLimits(spec);
    const pods = this.caches.podsOf(keyOf(metadata)).filter((pod) => isCurrent(pod, application));
    const executors = pods.filter((pod) => pod.role === 'executor' && !pod.gracePeriodEndsAt && !pod.finished);
    const promised = this.resultFor(application)?.executors;
    const request = {
      id: requestIdOf(application),
      namespace: metadata.namespace,
      priority: spec.priority,
      // Creation times have whole seconds, and names order those that are equal.
      createdAt: `${metadata.creationTimestamp} ${metadata.name}`,
      driver,
      executor,
      minimum: Math.max(1, min),
      wanted: status?.attempt?.executorsWanted ?? initial,
      granted: status?.attempt ? Math.max(promised ?? 0, executors.length) : promised,
      placed: {
        drivers: pods.filter(({ role, node }) => role === 'driver' && node).length,
        executors: executors.filter(({ node }) => node).length,
      },
    };
    return { application, request, dryRun };
  }
}

function isQueued({ request }: Entry): boolean {
  return request.granted === undefined;
}

/** An application whose pods the API server forbids takes no place in the queue. */
function isRefused(entry: Entry): boolean {
  return isQueued(entry) && entry.dryRun?.refusal?.isForQuota === false;
}

function needsCapacity({ metadata, spec, status }: BrazierApplication): boolean {
  if (metadata.deletionTimestamp || isFinished(status)) return false;
  return status?.attempt !== undefined || (!spec.suspend && !status?.retryAt && status?.phase !== 'Suspended');
}

/** The id names the attempt that is under way, or else the next one. */
function requestIdOf({ metadata, status }: BrazierApplication): string {
  return `${metadata.uid} ${(status?.attempts ?? 0) + (status?.attempt ? 0 : 1)}`;
}
