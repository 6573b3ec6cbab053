import type { AttemptInput } from './attempt.js';
import type { Decision } from './situation.js';
import { failAttempt, requeue } from './transitions.js';

/**
 * A driver computes a lost checkpoint again where it can. Where it cannot, a new attempt does. A new attempt repeats the
 * program's effects, so the policy `Never` allows one only if the program has already been restarted, as after a suspension.
 */
export function lostCheckpoint(input: AttemptInput): Decision | undefined {
  const { driver, spec, status } = input;
  const outcome = driver?.outcome;
  if (outcome?.reason !== 'DriverFailed' || !outcome.message.includes('[CHECKPOINT_LOST]')) return undefined;
  const cause = { reason: 'CheckpointLost', message: outcome.message };
  const { type, onFailureRetries } = spec.restartPolicy;
  const failures = (status.failures ?? 0) + 1;
  const isRerunDespitePolicy = type === 'Never' && status.attempts! > 1 && failures <= onFailureRetries;
  return isRerunDespitePolicy
    ? requeue({ ...input, status: { ...status, failures } }, cause)
    : failAttempt(input, cause);
}
