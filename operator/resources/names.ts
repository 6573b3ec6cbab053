// The names of an application's children are fixed by what they are, so creating one twice is refused.
import type { OwnerReference, Resource } from '../kubernetes/objects.js';
import type { Kind } from '../kubernetes/kinds.js';

export type Role = 'driver' | 'executor';

export const LABELS = {
  application: 'brazier.dev/application',
  /** This tells an application from an earlier one of the same name. */
  applicationUid: 'brazier.dev/application-uid',
  role: 'brazier.dev/role',
  attempt: 'brazier.dev/attempt',
  executorId: 'brazier.dev/executor-id',
  schedule: 'brazier.dev/schedule',
} as const;

export const SCHEDULED_TIME_ANNOTATION = 'brazier.dev/scheduled-time';

/** This finalizer keeps a driver pod, and with it the exit code, until the status has recorded the outcome. */
export const OUTCOME_FINALIZER = 'brazier.dev/outcome';

/** An application's name must fit the value of a label. */
export const MAX_APPLICATION_NAME = 63;
/** This leaves room for the suffix of a run. */
export const MAX_SCHEDULE_NAME = 52;

export function driverPodName(application: string, attempt: number): string {
  return attempt === 1 ? `${application}-driver` : `${application}-driver-${attempt}`;
}

export function executorPodName(application: string, executorId: number): string {
  return `${application}-exec-${executorId}`;
}

/** The name holds a part of the uid, so it is never the name of one of the user's own Secrets. */
export function secretName(application: { name: string; uid: string }, attempt: number): string {
  return `${application.name}-${application.uid.slice(0, 8)}-${attempt}`;
}

export function networkPolicyName({ name, uid }: { name: string; uid: string }): string {
  return `${name}-${uid.slice(0, 8)}`;
}

/** Names the Service and the Ingress of a Web UI. A Service's name starts with a letter, and has no dot. */
export function uiName({ name, uid }: { name: string; uid: string }): string {
  return `ui-${name.replaceAll('.', '-').slice(0, 50)}-${uid.slice(0, 8)}`;
}

export function uiPathOf({ namespace, name }: { namespace: string; name: string }): string {
  return `/applications/${namespace}/${name}`;
}

/** Deployment tools mark their own objects with these labels, and would prune a child that had them. */
const OWNERSHIP_LABEL =
  /^(app\.kubernetes\.io\/(instance|managed-by)$|(argocd\.argoproj\.io|applyset\.kubernetes\.io|helm\.sh|kapp\.k14s\.io|\w+\.toolkit\.fluxcd\.io)\/)/;

/** Returns the labels that a schedule passes to its runs, and an application to its pods. */
export function inheritedLabels({ metadata }: Resource): Record<string, string> {
  return Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([name]) => !OWNERSHIP_LABEL.test(name)));
}

export function runName(schedule: string, scheduledAt: number): string {
  return `${schedule}-${Math.floor(scheduledAt / 60_000)}`;
}

export function ownedBy({ apiVersion, kind }: Kind<Resource>, { metadata }: Resource): OwnerReference[] {
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
}
