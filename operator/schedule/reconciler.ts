import type { Caches } from '../cache/caches.js';
import type { KubernetesClient } from '../kubernetes/client.js';
import { hasStatus, isAlreadyExists } from '../kubernetes/errors.js';
import { APPLICATIONS, SCHEDULED_APPLICATIONS } from '../resources/kinds.js';
import { isSameJson } from '../kubernetes/objects.js';
import { timeOf } from '../resources/fields.js';
import { inheritedLabels, LABELS, ownedBy, runName, SCHEDULED_TIME_ANNOTATION } from '../resources/names.js';
import type { ScheduledApplication } from '../resources/scheduled-application.js';
import { decideSchedule } from './decide.js';

export async function reconcileSchedule(
  client: KubernetesClient,
  caches: Caches,
  key: string,
): Promise<number | undefined> {
  const schedule = caches.schedules.get(key);
  if (!schedule || schedule.metadata.deletionTimestamp) return undefined;
  const runs = caches.applications
    .values()
    .filter(
      ({ metadata }) => !metadata.deletionTimestamp && metadata.ownerReferences?.[0]?.uid === schedule.metadata.uid,
    );
  const { status, start, remove, dueAt } = decideSchedule(schedule, runs, Date.now());
  const record = async (next: typeof status) => {
    if (isSameJson(schedule.status ?? {}, next)) return;
    caches.schedules.update(await client.replaceStatus(SCHEDULED_APPLICATIONS, { ...schedule, status: next }));
  };

  for (const { metadata } of remove) await client.delete(APPLICATIONS, metadata, { propagationPolicy: 'Background' });
  try {
    // The run is created before the status is written, so that a crash between the two loses no run.
    if (start !== undefined) caches.applications.update(await client.create(APPLICATIONS, runOf(schedule, start)));
  } catch (error) {
    if (hasStatus(error, 400, 403, 422)) await record({ ...schedule.status, message: error.message });
    if (!isAlreadyExists(error)) throw error;
  }
  await record(status);
  return dueAt;
}

function runOf(schedule: ScheduledApplication, scheduledAt: number) {
  const { name, namespace } = schedule.metadata;
  const metadata = {
    name: runName(name, scheduledAt),
    namespace,
    labels: { ...inheritedLabels(schedule), [LABELS.schedule]: name },
    annotations: { [SCHEDULED_TIME_ANNOTATION]: timeOf(scheduledAt) },
    ownerReferences: ownedBy(SCHEDULED_APPLICATIONS, schedule),
  };
  return { metadata, spec: schedule.spec.template };
}
