import { randomBytes } from 'node:crypto';
import { APPLICATIONS } from './resources/kinds.js';
import type { BrazierApplication, ApplicationStatus } from './resources/application.js';

/** Events with these reasons have the type Normal, and all others are warnings. */
const ORDINARY = /^(Admitted|Running|Completed|Suspended|Resumed|SpecChanged|DriverDisrupted|WaitingFor.*)$/;
const MAX_MESSAGE_LENGTH = 1000;

/** Returns the Kubernetes Events that report a change of status. */
export function eventsFor({ metadata, status = {} }: BrazierApplication, before: ApplicationStatus) {
  const { name, namespace, uid } = metadata;
  const causes: [reason: string, message: string][] = [];
  const crash = status.attempt?.lastExecutorFailureAt;
  if (crash && crash !== before.attempt?.lastExecutorFailureAt) {
    causes.push(['ExecutorFailed', status.attempt!.lastExecutorFailure!]);
  }
  if (status.reason !== before.reason) causes.push([status.reason!, status.message!]);
  const now = new Date().toISOString();
  return causes.map(([reason, message]) => ({
    metadata: { name: `${name}.${randomBytes(8).toString('hex')}`, namespace },
    involvedObject: { apiVersion: APPLICATIONS.apiVersion, kind: APPLICATIONS.kind, name, namespace, uid },
    type: ORDINARY.test(reason) ? 'Normal' : 'Warning',
    reason,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    source: { component: 'brazier-operator' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  }));
}
