import type { AttemptInput } from './attempt.js';
import { hasEnded } from './driver-end.js';
import type { Decision } from './situation.js';
import { requeue } from './transitions.js';

/** An evicted or preempted driver is not the program's fault, so its rerun counts as no failure. */
export function driverDisruption(input: AttemptInput): Decision | undefined {
  const { driver, spec, status, clock } = input;
  if (driver?.disruption === undefined || spec.restartPolicy.type === 'Never' || !hasEnded(driver, clock)) {
    return undefined;
  }
  const message = `The cluster ended the driver of attempt ${status.attempts}, so a new attempt follows. ${driver.disruption}`;
  return requeue(input, { reason: 'DriverDisrupted', message }, spec.restartPolicy.onFailureRetryInterval);
}
