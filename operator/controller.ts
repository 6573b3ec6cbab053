// Joins the parts that run while this process leads.
import { messageOf } from '../runtime/errors.js';
import type { Logger } from '../runtime/log/logger.js';
import { Admission } from './admission/admission.js';
import { DriverLinks } from './application/driver-links.js';
import type { PodDefaults } from './application/pod-drafts.js';
import { ApplicationReconciler } from './application/reconciler.js';
import { Caches, type Scope } from './caches.js';
import type { Credentials } from './credentials.js';
import { eventsFor } from './events.js';
import { hasStatus, type KubernetesClient } from './kubernetes/client.js';
import { EVENTS } from './kubernetes/kinds.js';
import type { OperatorMetrics } from './metrics.js';
import { RedisKeeper, type RedisOptions } from './redis-keeper.js';
import type { Application, ApplicationStatus } from './resources/application.js';
import { reconcileSchedule } from './schedule/reconciler.js';
import { WorkQueue } from './work-queue.js';

export interface ControllerOptions {
  client: KubernetesClient;
  credentials: Credentials;
  scope: Scope;
  defaults: PodDefaults;
  redis: RedisOptions;
  metrics: OperatorMetrics;
  log: Logger;
}

export async function startController(options: ControllerOptions): Promise<void> {
  const { client, credentials, defaults, metrics, log } = options;
  const onError = (key: string, error: unknown) => {
    // The object has changed or gone since it was read, and the watch is about to say so.
    if (hasStatus(error, 404, 409)) return;
    metrics.errors.inc();
    log.warn(`Reconciling ${key} failed, and is tried again: ${messageOf(error)}`);
  };
  const applications: WorkQueue = new WorkQueue((key) => reconciler.reconcile(key), onError);
  const schedules: WorkQueue = new WorkQueue((key) => reconcileSchedule(client, caches, key), onError);
  const application = (key: string) => applications.add(key);
  const listeners = { application, schedule: (key: string) => schedules.add(key), room: () => admission.invalidate() };
  const caches: Caches = new Caches(client, options.scope, listeners, log);
  const admission = new Admission(caches, application);
  const redis = new RedisKeeper(options.redis, credentials, () => caches.applications.values(), log);

  const onStatus = (changed: Application, before: ApplicationStatus) => {
    metrics.onStatus(changed.status!, before);
    if (before.attempt && !changed.status!.attempt) redis.sweepSoon();
    for (const event of eventsFor(changed, before)) {
      log.info(`${event.reason}: ${event.message}`, {
        application: changed.metadata.name,
        namespace: changed.metadata.namespace,
      });
      client.create(EVENTS, event).catch((error: unknown) => log.warn(`An event was lost: ${messageOf(error)}`));
    }
  };
  const links = new DriverLinks(application);
  const reconciler = new ApplicationReconciler({
    client,
    caches,
    admission,
    links,
    redis,
    credentials,
    defaults,
    onStatus,
  });

  await caches.start();
  metrics.gauges = {
    applications: () => caches.applications.values(),
    queueDepth: () => applications.depth + schedules.depth,
  };
  admission.start();
  applications.start();
  schedules.start();
  void redis.run();
}
