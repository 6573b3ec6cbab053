// These are the ways in which an attempt, or the whole application, ends.
import type { Cause } from '../pods/status.js';
import type { ApplicationStatus } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import type { Decision, PolicyInput } from './situation.js';

const MAX_BACK_OFF_DOUBLINGS = 5;

/** Counts a failure, and lets the restart policy decide whether another attempt follows. */
export function failAttempt(input: PolicyInput, { reason, message }: Cause): Decision {
  const { type, onFailureRetries, onFailureRetryInterval } = input.spec.restartPolicy;
  const failures = (input.status.failures ?? 0) + 1;
  const counted = { ...input, status: { ...input.status, failures } };
  if (type === 'Never' || failures > onFailureRetries) return finish(counted, 'Failed', { reason, message });
  const cause = { reason: 'BackOff', message: `Attempt ${input.status.attempts} failed (${reason}). ${message}` };
  return requeue(counted, cause, backOff(onFailureRetryInterval, failures));
}

/** Returns a pause that doubles with each try, up to 32 times the first. */
export function backOff(firstPause: number, tries: number): number {
  return firstPause * 2 ** Math.min(tries - 1, MAX_BACK_OFF_DOUBLINGS);
}

export function requeue(input: PolicyInput, cause: Cause, pauseSeconds = 0): Decision {
  return endAttempt(input, { phase: 'Queued', ...cause, retryAt: timeOf(input.now + pauseSeconds * 1000) });
}

export function finish(input: PolicyInput, phase: 'Succeeded' | 'Failed', { reason, message }: Cause): Decision {
  return endAttempt(input, { phase, reason, message, finishedAt: timeOf(input.now), retryAt: undefined });
}

export function endAttempt({ status, demand }: PolicyInput, changes: ApplicationStatus): Decision {
  const progress = status.attempt && demand ? demand.progress : status.progress;
  return { status: { ...status, progress, ...changes, executors: 0, attempt: undefined } };
}
