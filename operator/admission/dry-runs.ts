// Finds out what an application's pods will need, by creating them in a dry run. The API server then shows them with
// all that it adds: LimitRange defaults, RuntimeClass overhead, tolerations, a priority class and webhooks' sidecars.
import { messageOf } from '../../runtime/shared/errors.js';
import { amountsOf } from '../capacity/amounts.js';
import { needsOf, type PodNeeds } from '../capacity/free-capacity.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { hasStatus } from '../kubernetes/errors.js';
import { PODS } from '../kubernetes/kinds.js';
import type { PodDraft } from '../kubernetes/objects.js';
import { specHashOf } from '../life-cycle/spec-change.js';
import { driverDraft, executorDraft } from '../pods/drafts.js';
import type { PodOptions } from '../pods/options.js';
import { causeOf } from '../pods/status.js';
import { templateProblem } from '../pods/template-check.js';
import type { BrazierApplication } from '../resources/application.js';

const RUNS_AT_ONCE = 8;
const EXCEEDED_QUOTA = /exceeded quota: .*?requested: (\S+), used:/;
/** A malformed template fails its application before admission matters. */
const UNKNOWN_NEEDS = { amounts: { pods: 1 } };

export interface DryRun {
  driver: PodNeeds;
  executor: PodNeeds;
  generation: number | undefined;
  specHash: string;
  at: number;
  /** If the API server refused a pod, its needs are an estimate. */
  refusal?: { message: string; isForQuota: boolean; since: number };
}

export class DryRuns {
  private readonly results = new Map<string, DryRun>();
  private readonly waiting = new Map<string, BrazierApplication>();
  private readonly running = new Set<string>();

  constructor(
    private readonly client: KubernetesClient,
    private readonly options: PodOptions,
    private readonly onResult: () => void,
  ) {}

  /** Returns the latest dry run of the application's present spec. */
  resultFor({ metadata }: BrazierApplication): DryRun | undefined {
    const result = this.results.get(metadata.uid);
    return result?.generation === metadata.generation ? result : undefined;
  }

  /** Returns the needs that are known without asking the API server. */
  estimate(application: BrazierApplication): Pick<DryRun, 'driver' | 'executor'> {
    const earlier = this.results.get(application.metadata.uid);
    if (earlier?.specHash === specHashOf(application.spec)) return earlier;
    const drafts = this.draftsOf(application);
    if (!drafts) return { driver: UNKNOWN_NEEDS, executor: UNKNOWN_NEEDS };
    return { driver: needsOf(drafts.driver.spec), executor: needsOf(drafts.executor.spec) };
  }

  request(application: BrazierApplication): void {
    const { uid } = application.metadata;
    if (!this.running.has(uid)) this.waiting.set(uid, application);
    this.startWaiting();
  }

  keepOnly(applications: BrazierApplication[]): void {
    const kept = new Set(applications.map(({ metadata }) => metadata.uid));
    for (const byUid of [this.results, this.waiting]) {
      for (const uid of byUid.keys()) {
        if (!kept.has(uid)) byUid.delete(uid);
      }
    }
  }

  private startWaiting(): void {
    for (const [uid, application] of this.waiting) {
      if (this.running.size >= RUNS_AT_ONCE) return;
      this.waiting.delete(uid);
      this.running.add(uid);
      void this.run(application).then((result) => {
        this.results.set(uid, result);
        this.running.delete(uid);
        this.startWaiting();
        this.onResult();
      });
    }
  }

  private async run(application: BrazierApplication): Promise<DryRun> {
    const { metadata, spec } = application;
    const estimate = this.estimate(application);
    const drafts = this.draftsOf(application);
    const [driver, executor] = await Promise.all([
      this.tryPod(drafts?.driver, estimate.driver),
      this.tryPod(drafts?.executor, estimate.executor),
    ]);
    const at = Date.now();
    const result = { generation: metadata.generation, specHash: specHashOf(spec), at };
    const needs = { driver: driver.needs, executor: executor.needs };
    const refused = driver.refusal ?? executor.refusal;
    if (!refused) return { ...result, ...needs };
    const earlier = this.results.get(metadata.uid)?.refusal;
    const since = earlier?.isForQuota === refused.isForQuota ? earlier.since : at;
    return { ...result, ...needs, refusal: { ...refused, since } };
  }

  private async tryPod(draft: PodDraft | undefined, estimate: PodNeeds) {
    if (!draft) return { needs: estimate };
    try {
      // A generated name cannot be that of a pod which exists.
      const metadata = { ...draft.metadata, name: undefined, generateName: `${draft.metadata.name}-` };
      const pod = await this.client.create(PODS, { ...draft, metadata }, { dryRun: 'All' });
      return { needs: needsOf(pod.spec) };
    } catch (error) {
      // Any other failure is left to the real create, which tries again or reports it.
      if (!hasStatus(error, 403)) return { needs: estimate };
      const { message } = causeOf('PodRefused', messageOf(error));
      // A full quota hides the pod, but its refusal names the amounts that did not fit.
      const requested = EXCEEDED_QUOTA.exec(message)?.[1].split(',') ?? [];
      const named = amountsOf(Object.fromEntries(requested.map((item) => item.split('='))) as Record<string, string>);
      const needs = { ...estimate, amounts: { ...estimate.amounts, ...named } };
      return { needs, refusal: { message, isForQuota: requested.length > 0 } };
    }
  }

  private draftsOf(application: BrazierApplication) {
    const { spec, status } = application;
    if (templateProblem(spec, 'driver') ?? templateProblem(spec, 'executor')) return undefined;
    const next = { ...application, status: { attempts: (status?.attempts ?? 0) + 1 } };
    return {
      driver: driverDraft(next, this.options, {}),
      executor: executorDraft(next, this.options, {}, { id: 0, driverUrl: '', encrypted: false }),
    };
  }
}
