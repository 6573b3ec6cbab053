// Joins the parts that run while this process leads.
import { messageOf } from '../runtime/shared/errors.js';
import type { Logger } from '../runtime/shared/log/logger.js';
import { Admission } from './admission/admission.js';
import { DryRuns } from './admission/dry-runs.js';
import { DriverLinks } from './application/driver-links.js';
import { ApplicationNetwork } from './application/network.js';
import { PodCreator } from './application/pod-creator.js';
import { ApplicationReconciler } from './application/reconciler.js';
import { Caches } from './cache/caches.js';
import { eventsFor } from './events.js';
import type { KubernetesClient } from './kubernetes/client.js';
import { hasStatus } from './kubernetes/errors.js';
import { EVENTS } from './kubernetes/kinds.js';
import { keyOf } from './kubernetes/objects.js';
import type { OperatorMetrics } from './metrics.js';
import type { OperatorOptions } from './options.js';
import type { RedisServers } from './redis/servers.js';
import { RedisSync } from './redis/sync.js';
import { isFinished, type ApplicationStatus, type BrazierApplication } from './resources/application.js';
import { reconcileSchedule } from './schedule/reconciler.js';
import type { Credentials } from './security/credentials.js';
import { WorkQueue } from './work-queue.js';

interface ControllerParts {
  options: OperatorOptions;
  client: KubernetesClient;
  credentials: Credentials;
  redis: RedisServers;
  metrics: OperatorMetrics;
  log: Logger;
}

export async function startController(parts: ControllerParts): Promise<void> {
  const { options, client, credentials, redis, metrics, log } = parts;

  function onError(key: string, error: unknown): void {
    // The object has changed or gone since it was read, and the watch is about to say so.
    if (hasStatus(error, 404, 409)) return;
    metrics.errors.inc();
    log.warn(`Reconciling ${key} failed, and is tried again: ${messageOf(error)}`);
  }

  function onStatus(application: BrazierApplication, before: ApplicationStatus): void {
    metrics.onStatus(application.status!, before);
    if (before.attempt && !application.status!.attempt) redisSync.sweepSoon();
    if (isFinished(application.status) && !isFinished(before)) void network.removeUi(application);
    publishEvents(parts, application, before);
  }

  const applications: WorkQueue = new WorkQueue((key) => reconciler.reconcile(key), onError);
  const schedules: WorkQueue = new WorkQueue((key) => reconcileSchedule(client, caches, key), onError);
  const reconcileSoon = (key: string) => applications.add(key);
  const listeners = {
    application: reconcileSoon,
    schedule: (key: string) => schedules.add(key),
    capacity: () => admission.planSoon(),
  };
  const caches: Caches = new Caches(client, options, listeners, log);
  const admission = new Admission(caches, new DryRuns(client, options.pods, listeners.capacity), reconcileSoon);
  const redisSync = new RedisSync(redis, credentials, () => caches.applications.values(), log);
  const network = new ApplicationNetwork(client, options.network, log);
  const reconciler = new ApplicationReconciler({
    client,
    caches,
    admission,
    redis,
    credentials,
    network,
    links: new DriverLinks(reconcileSoon),
    creator: new PodCreator({ client, caches, credentials, redis, redisSync, network, options: options.pods }),
    historyServer: options.historyServer,
    onStatus,
  });

  await caches.start();
  metrics.gauges = {
    applications: () => caches.applications.values(),
    queueDepth: () => applications.depth + schedules.depth,
  };
  redis.onChange = () => {
    for (const { metadata } of caches.applications.values()) reconcileSoon(keyOf(metadata));
  };
  admission.start();
  applications.start();
  schedules.start();
  void redisSync.run();
}

function publishEvents({ client, log }: ControllerParts, application: BrazierApplication, before: ApplicationStatus) {
  const { name, namespace } = application.metadata;
  for (const event of eventsFor(application, before)) {
    log.info(`${event.reason}: ${event.message}`, { application: name, namespace });
    client.create(EVENTS, event).catch((error: unknown) => log.warn(`An event was lost: ${messageOf(error)}`));
  }
}
