// Runs the plan whenever the cluster changes, and remembers what it has promised.
import { isDeepStrictEqual } from 'node:util';
import { isCurrent } from '../application/pod-view.js';
import { executorLimits, shapesOf } from '../application/sizes.js';
import type { Caches } from '../caches.js';
import { keyOf } from '../kubernetes/objects.js';
import { isFinished, type Application } from '../resources/application.js';
import { planAdmission, type Claim, type Verdict } from './plan.js';

/** The plan takes at most this share of the operator's time, however many applications there are. */
const TIME_SHARE = 0.1;

export class Admission {
  private verdicts = new Map<string, Verdict>();
  private shapes = new Map<string, Pick<Claim, 'driver' | 'executor'>>();
  private scheduled = false;
  private restsUntil = Infinity;

  constructor(
    private readonly caches: Caches,
    private readonly onVerdict: (key: string) => void,
  ) {}

  start(): void {
    this.restsUntil = 0;
    this.plan();
  }

  verdictOn(application: Application): Verdict | undefined {
    return this.verdicts.get(claimIdOf(application));
  }

  invalidate(): void {
    if (this.scheduled || this.restsUntil === Infinity) return;
    this.scheduled = true;
    setTimeout(() => this.plan(), Math.max(0, this.restsUntil - performance.now()));
  }

  private plan(): void {
    const startedAt = performance.now();
    const { caches, verdicts: before, shapes: known } = this;
    const applications = caches.applications.values().filter(claimsRoom);
    this.shapes = new Map();
    const claims = applications.map((application) => {
      const version = `${application.metadata.uid} ${application.metadata.generation}`;
      this.shapes.set(version, known.get(version) ?? shapesOf(application));
      return { ...this.claimOf(application), ...this.shapes.get(version)! };
    });
    this.verdicts = planAdmission(claims, {
      nodes: caches.nodes?.values(),
      quotas: caches.quotas.values(),
      unrelated: caches.unrelatedPods?.values() ?? [],
      own: caches.pods.values().filter(({ finished }) => !finished),
    });
    for (const [i, { id }] of claims.entries()) {
      if (!isDeepStrictEqual(before.get(id), this.verdicts.get(id))) this.onVerdict(keyOf(applications[i].metadata));
    }
    this.scheduled = false;
    this.restsUntil = startedAt + (performance.now() - startedAt) / TIME_SHARE;
  }

  private claimOf(application: Application): Omit<Claim, 'driver' | 'executor'> {
    const { metadata, spec, status } = application;
    const { min, initial } = executorLimits(spec);
    const pods = this.caches.podsOf(keyOf(metadata)).filter((pod) => isCurrent(pod, application));
    const executors = pods.filter(({ role, deletedBy, finished }) => role === 'executor' && !deletedBy && !finished);
    const promised = this.verdictOn(application)?.executors;
    return {
      id: claimIdOf(application),
      namespace: metadata.namespace,
      priority: spec.priority,
      // Creation times have whole seconds, and names order those that are equal.
      createdAt: `${metadata.creationTimestamp} ${metadata.name}`,
      minimum: Math.max(1, min),
      wanted: status?.attempt?.executorsWanted ?? initial,
      granted: status?.attempt ? Math.max(promised ?? 0, executors.length) : promised,
      placed: {
        drivers: pods.filter(({ role, node }) => role === 'driver' && node).length,
        executors: executors.filter(({ node }) => node).length,
      },
    };
  }
}

function claimsRoom({ metadata, spec, status }: Application): boolean {
  if (metadata.deletionTimestamp || isFinished(status)) return false;
  return status?.attempt !== undefined || (!spec.suspend && !status?.retryAt && status?.phase !== 'Suspended');
}

function claimIdOf({ metadata, status }: Application): string {
  return `${metadata.uid} ${(status?.attempts ?? 0) + (status?.attempt ? 0 : 1)}`;
}
