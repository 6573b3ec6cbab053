import type { PodView } from '../pods/view.js';
import { withLastCrash, type AttemptInput } from './attempt.js';
import type { Clock } from './clock.js';
import type { Decision, PolicyInput } from './situation.js';
import { failAttempt, finish } from './transitions.js';

/** On a dead node nothing confirms that a pod has ended, so the end of its grace period counts too. */
export function hasEnded({ outcome, gracePeriodEndsAt }: PodView, clock: Clock): boolean {
  return outcome !== undefined || (gracePeriodEndsAt !== undefined && clock.hasPassed(gracePeriodEndsAt, 1));
}

export function driverSuccess(input: PolicyInput): Decision | undefined {
  if (!input.driver?.outcome?.succeeded) return undefined;
  return finish(input, 'Succeeded', { reason: 'Completed', message: 'The program has ended.' });
}

export function driverFailure(input: AttemptInput): Decision | undefined {
  const { driver, attempt, status, clock } = input;
  const isGone = driver ? hasEnded(driver, clock) : attempt.driverCreated;
  if (!isGone) return undefined;
  const deleted = { reason: 'DriverDeleted', message: `The driver ${status.driverPod} was deleted.` };
  const { reason, message } = driver?.outcome && !driver.gracePeriodEndsAt ? driver.outcome : deleted;
  // The next attempt would have the same image.
  if (reason === 'EncryptionRequired') return finish(input, 'Failed', { reason, message });
  return failAttempt(input, { reason, message: withLastCrash(message, attempt) });
}
