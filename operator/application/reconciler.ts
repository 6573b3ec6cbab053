// Carries out the decisions about one application.
import { messageOf } from '../../runtime/shared/errors.js';
import type { Admission } from '../admission/admission.js';
import type { Caches } from '../cache/caches.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { hasStatus, unlessMissing } from '../kubernetes/errors.js';
import { PODS } from '../kubernetes/kinds.js';
import { isSameJson, keyOf } from '../kubernetes/objects.js';
import { decide } from '../life-cycle/decide.js';
import { leftoversOf } from '../life-cycle/leftovers.js';
import type { CreateFailure, Decision } from '../life-cycle/situation.js';
import { causeOf } from '../pods/status.js';
import { isCurrent, type PodView } from '../pods/view.js';
import type { RedisServers } from '../redis/servers.js';
import type { ApplicationStatus, BrazierApplication } from '../resources/application.js';
import { APPLICATIONS } from '../resources/kinds.js';
import { OUTCOME_FINALIZER } from '../resources/names.js';
import type { Credentials } from '../security/credentials.js';
import type { DriverLinks } from './driver-links.js';
import type { ApplicationNetwork } from './network.js';
import type { PodCreator } from './pod-creator.js';

interface ReconcilerParts {
  client: KubernetesClient;
  caches: Caches;
  admission: Admission;
  links: DriverLinks;
  redis: RedisServers;
  credentials: Credentials;
  creator: PodCreator;
  network: ApplicationNetwork;
  historyServer: ApplicationStatus['historyServer'];
  onStatus(application: BrazierApplication, before: ApplicationStatus): void;
}

/** When an application has finished, its sidecars get this long to end by themselves. */
const SIDECAR_GRACE_MS = 5000;

export class ApplicationReconciler {
  private readonly createFailures = new Map<string, CreateFailure & { attemptId: string }>();

  constructor(private readonly parts: ReconcilerParts) {}

  /** Resolves to the time at which the application is due again, if any. */
  async reconcile(key: string): Promise<number | undefined> {
    const { client, caches, admission, links, credentials, redis, network, historyServer } = this.parts;
    const application = caches.applications.get(key);
    if (!application || application.metadata.deletionTimestamp) return this.cleanUpDeleted(key);

    const pods = caches.podsOf(key).filter(({ applicationUid }) => applicationUid === application.metadata.uid);
    const driver = pods.find((pod) => pod.role === 'driver' && isCurrent(pod, application));
    if (this.createFailures.get(key)?.attemptId !== attemptIdOf(application)) this.createFailures.delete(key);
    const { problem, usesTls } = redis.serverOf(application);
    const decision = decide({
      application,
      pods,
      historyServer,
      now: Date.now(),
      applicationId: credentials.applicationId(application),
      demand: links.follow(key, driver, () => credentials.linkSecret(application)),
      admission: admission.resultFor(application),
      createFailure: this.createFailures.get(key),
      redis: { problem, usesTls },
    });

    const recorded = await this.recordStatus(application, decision.status);
    const [sidecarsDueAt] = await Promise.all([
      this.cleanUpPods(key, recorded),
      ...(decision.removeExecutors ?? []).map((pod) => this.remove(pod)),
    ]);
    const failedAt = await this.createPods(recorded, decision, driver);
    if (driver && recorded.status?.attempt) await network.createIfUntried(recorded);
    if (decision.deleteApplication) {
      await client.delete(APPLICATIONS, application.metadata, { propagationPolicy: 'Background' });
    }
    const times = [decision.dueAt, sidecarsDueAt, failedAt].filter((time) => time !== undefined);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  private cleanUpDeleted(key: string): Promise<number | undefined> {
    this.parts.links.close(key);
    this.parts.network.forget(key);
    this.createFailures.delete(key);
    return this.cleanUpPods(key, undefined);
  }

  /** The write fails on a conflict, so no action follows from a stale object. */
  private async recordStatus(application: BrazierApplication, status: ApplicationStatus): Promise<BrazierApplication> {
    const before = application.status ?? {};
    if (isSameJson(before, status)) return application;
    const recorded = await this.parts.client.replaceStatus(APPLICATIONS, { ...application, status });
    this.parts.caches.applications.update(recorded);
    this.parts.onStatus(recorded, before);
    return recorded;
  }

  /** If a create fails, this resolves to the time of the failure, so that the next decision reports it. */
  private async createPods(application: BrazierApplication, decision: Decision, driver?: PodView) {
    const { createDriver, createExecutors = [] } = decision;
    if (!createDriver && createExecutors.length === 0) return undefined;
    const key = keyOf(application.metadata);
    try {
      if (createDriver) await this.parts.creator.createDriver(application);
      else await this.parts.creator.createExecutors(application, createExecutors, driver!);
      this.createFailures.delete(key);
      return undefined;
    } catch (error) {
      const cause = causeOf(hasStatus(error, 400, 403, 422) ? 'PodRefused' : 'CannotCreatePod', messageOf(error));
      const failure = { ...cause, at: Date.now(), permanent: hasStatus(error, 400, 422) };
      this.createFailures.set(key, { ...failure, attemptId: attemptIdOf(application) });
      return failure.at;
    }
  }

  private async cleanUpPods(key: string, application: BrazierApplication | undefined): Promise<number | undefined> {
    const { client, caches } = this.parts;
    const { remove, release, stop } = leftoversOf(application, caches.podsOf(key));
    for (const pod of release) {
      const finalizers = pod.finalizers.filter((name) => name !== OUTCOME_FINALIZER);
      const patch = { metadata: { finalizers, resourceVersion: pod.resourceVersion } };
      const patched = await unlessMissing(client.patch(PODS, pod, patch));
      if (patched) caches.pods.update(patched);
    }
    await Promise.all(remove.map((pod) => this.remove(pod)));

    const stopAt = Date.parse(application?.status?.finishedAt ?? '') + SIDECAR_GRACE_MS;
    if (stop.length > 0 && Date.now() < stopAt) return stopAt;
    // A deadline ends the sidecars, and unlike a deletion it keeps the logs.
    for (const pod of stop) await unlessMissing(client.patch(PODS, pod, { spec: { activeDeadlineSeconds: 1 } }));
    return undefined;
  }

  private async remove(pod: PodView): Promise<void> {
    // An executor that is not wanted has no task to finish.
    const options = pod.role === 'executor' ? { gracePeriodSeconds: 1 } : {};
    try {
      await this.parts.client.delete(PODS, pod, options);
    } catch (error) {
      // For a delete, this status means that the pod is gone and another has its name.
      if (!hasStatus(error, 409)) throw error;
    }
  }
}

/** The id changes whenever an attempt starts or ends, so a failure to create a pod is not held against the next one. */
function attemptIdOf({ metadata, status }: BrazierApplication): string {
  return `${metadata.uid} ${status?.attempts} ${status?.attempt !== undefined}`;
}
