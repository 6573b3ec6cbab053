// Carries out the decisions about one application.
import { messageOf } from '../../runtime/errors.js';
import { EXECUTOR_PATH } from '../../runtime/rpc/messages.js';
import type { Admission } from '../admission/admission.js';
import type { Caches } from '../caches.js';
import type { Credentials } from '../credentials.js';
import { hasStatus, unlessMissing, type KubernetesClient } from '../kubernetes/client.js';
import { APPLICATIONS, PODS, SECRETS } from '../kubernetes/kinds.js';
import { isSameJson, keyOf, type PodDraft } from '../kubernetes/objects.js';
import type { RedisKeeper } from '../redis-keeper.js';
import type { Application, ApplicationStatus } from '../resources/application.js';
import { LABELS, OUTCOME_FINALIZER } from '../resources/names.js';
import { decide, type Decision } from './decide.js';
import type { DriverLinks } from './driver-links.js';
import { leftoversOf } from './leftovers.js';
import { driverDraft, driverUrl, executorDraft, secretDraft, type PodDefaults } from './pod-drafts.js';
import { isCurrent, MAX_MESSAGE_LENGTH, type PodView } from './pod-view.js';
import type { Refusal } from './situation.js';

export interface Parts {
  client: KubernetesClient;
  caches: Caches;
  admission: Admission;
  links: DriverLinks;
  redis: RedisKeeper;
  credentials: Credentials;
  defaults: PodDefaults;
  onStatus(application: Application, before: ApplicationStatus): void;
}

const CREATED_AT_ONCE = 10;
/** A driver without sidecars is over by then. */
const SIDECAR_PATIENCE_MS = 5000;

export class ApplicationReconciler {
  private readonly refusals = new Map<string, Refusal & { attempt: string }>();

  constructor(private readonly parts: Parts) {}

  async reconcile(key: string): Promise<number | undefined> {
    const { client, caches, admission, links, credentials } = this.parts;
    const cached = caches.applications.get(key);
    const application = cached?.metadata.deletionTimestamp ? undefined : cached;
    const pods = caches.podsOf(key).filter(({ applicationUid }) => applicationUid === application?.metadata.uid);
    const driver = application && pods.find((pod) => pod.role === 'driver' && isCurrent(pod, application));
    const demand = links.follow(key, driver, () => credentials.linkSecret(application!));
    if (!application || this.refusals.get(key)?.attempt !== attemptIdOf(application)) this.refusals.delete(key);
    if (!application) return this.clearAway(key, undefined);

    const decision = decide({
      application,
      pods,
      demand,
      now: Date.now(),
      applicationId: credentials.applicationId(application),
      verdict: admission.verdictOn(application),
      refusal: this.refusals.get(key),
    });
    const recorded = await this.record(application, decision.status);
    const [sidecarsDueAt] = await Promise.all([
      this.clearAway(key, recorded),
      ...(decision.removeExecutors ?? []).map((pod) => this.remove(pod)),
    ]);
    const refusedAt = await this.create(recorded, decision, driver);
    if (decision.deleteApplication)
      await client.delete(APPLICATIONS, application.metadata, { propagationPolicy: 'Background' });
    const times = [decision.dueAt, sidecarsDueAt, refusedAt].filter((time) => time !== undefined);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  /** It fails on a conflict, so nothing is done on the strength of a stale object. */
  private async record(application: Application, status: ApplicationStatus): Promise<Application> {
    const before = application.status ?? {};
    if (isSameJson(before, status)) return application;
    const recorded = await this.parts.client.replaceStatus(APPLICATIONS, { ...application, status });
    this.parts.caches.applications.note(recorded);
    this.parts.onStatus(recorded, before);
    return recorded;
  }

  /** Gives the time of a refusal. */
  private async create(application: Application, decision: Decision, driver?: PodView): Promise<number | undefined> {
    const { createDriver, createExecutors = [] } = decision;
    if (!createDriver && createExecutors.length === 0) return undefined;
    const key = keyOf(application.metadata);
    try {
      await (createDriver
        ? this.createDriver(application)
        : this.createExecutors(application, createExecutors, driver!));
      this.refusals.delete(key);
      return undefined;
    } catch (error) {
      const reason = hasStatus(error, 400, 403, 422) ? 'PodRefused' : 'CannotCreatePod';
      const message = messageOf(error).slice(0, MAX_MESSAGE_LENGTH);
      const refusal = { reason, message, at: Date.now(), permanent: hasStatus(error, 400, 422) };
      this.refusals.set(key, { ...refusal, attempt: attemptIdOf(application) });
      return refusal.at;
    }
  }

  private async createDriver(application: Application): Promise<void> {
    const { client, credentials, redis, defaults } = this.parts;
    const secret = secretDraft(application, credentials.linkSecret(application), redis.urlFor(application));
    await Promise.all([client.create(SECRETS, secret).catch(unlessConflict), redis.admit(application)]);
    await this.createPod(driverDraft(application, defaults));
  }

  private async createExecutors(application: Application, ids: number[], driver: PodView): Promise<void> {
    const { driver: given } = application.spec;
    // The chart's image may have changed since the driver started, and both ends must run the same release.
    const hasOwnImage = given.template?.spec?.containers?.some(({ name, image }) => name === 'driver' && image);
    const defaults = { ...this.parts.defaults, ...(!hasOwnImage && { image: driver.image! }) };
    const url = driverUrl(driver.ip!, EXECUTOR_PATH);
    const drafts = ids.map((id) => executorDraft(application, id, url, defaults));
    while (drafts.length > 0) {
      // All must have ended before the next decision counts the pods.
      const results = await Promise.allSettled(drafts.splice(0, CREATED_AT_ONCE).map((draft) => this.createPod(draft)));
      for (const result of results) if (result.status === 'rejected') throw result.reason;
    }
  }

  private async createPod(draft: PodDraft): Promise<void> {
    const { client, caches } = this.parts;
    const { name, namespace, labels } = draft.metadata;
    const pod =
      (await client.create(PODS, draft).catch(unlessConflict)) ?? (await client.get(PODS, { name: name!, namespace }));
    if (pod.metadata.labels?.[LABELS.applicationUid] !== labels![LABELS.applicationUid]) {
      throw new Error(`Another pod is named ${name}. It must go before this one can be made.`);
    }
    caches.pods.note(pod);
  }

  private async clearAway(key: string, application: Application | undefined): Promise<number | undefined> {
    const { client, caches } = this.parts;
    const { remove, release, stop } = leftoversOf(application, caches.podsOf(key));
    for (const pod of release) {
      const finalizers = pod.finalizers.filter((name) => name !== OUTCOME_FINALIZER);
      const patched = await unlessMissing(
        client.patch(PODS, pod, { metadata: { finalizers, resourceVersion: pod.resourceVersion } }),
      );
      if (patched) caches.pods.note(patched);
    }
    await Promise.all(remove.map((pod) => this.remove(pod)));

    const stopAt = Date.parse(application?.status?.finishedAt ?? '') + SIDECAR_PATIENCE_MS;
    if (stop.length > 0 && Date.now() < stopAt) return stopAt;
    // Unlike deleting the pod, this keeps its logs.
    for (const pod of stop) await unlessMissing(client.patch(PODS, pod, { spec: { activeDeadlineSeconds: 1 } }));
    return undefined;
  }

  private async remove(pod: PodView): Promise<void> {
    const { client } = this.parts;
    // An executor that is not wanted has no task to finish.
    const options = pod.role === 'executor' ? { gracePeriodSeconds: 1 } : {};
    await client.delete(PODS, pod, options).catch(unlessConflict);
  }
}

function attemptIdOf({ metadata, status }: Application): string {
  return `${metadata.uid} ${status?.attempts} ${status?.attempt !== undefined}`;
}

function unlessConflict(error: unknown): undefined {
  if (!hasStatus(error, 409)) throw error;
  return undefined;
}
