import { timeOf } from '../resources/fields.js';
import type { AttemptInput } from './attempt.js';

/** An application that runs for weeks would use up its retries on failures that have nothing to do with each other. */
export function forgetFailuresIfHealthy(input: AttemptInput): AttemptInput {
  const { spec, status, clock, now } = input;
  const { healthySince = timeOf(now), ...attempt } = input.attempt;
  const seconds = spec.restartPolicy.resetFailuresAfterSeconds;
  if (seconds === undefined || !status.failures || attempt.stalledSince !== undefined) return { ...input, attempt };
  if (!clock.hasPassed(healthySince, seconds)) return { ...input, attempt: { ...attempt, healthySince } };
  return { ...input, attempt, status: { ...status, failures: undefined } };
}
