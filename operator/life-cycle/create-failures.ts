import type { AttemptInput } from './attempt.js';
import type { Decision } from './situation.js';
import { backOff, finish, requeue } from './transitions.js';

/** A quota's count lags behind pods that have just ended, so a refusal is given this long to pass. */
const REFUSED_FOR_SECONDS = 10;
const FIRST_PAUSE_SECONDS = 5;

// The API server names a field of the pod, and often a limit that the user never wrote.
const CPU_ABOVE_LIMIT = /must be less than or equal to cpu limit/;
const CPU_ADVICE =
  "Raise coreLimit or lower coreRequest, in spec.driver or spec.executor. Without coreLimit, the namespace's LimitRange can set the limit.";

/** A pod that the API server finds invalid would be invalid in every attempt, so the application fails at once. */
export function invalidPod(input: AttemptInput): Decision | undefined {
  if (!input.createFailure?.permanent) return undefined;
  const { reason, message } = input.createFailure;
  const advised = CPU_ABOVE_LIMIT.test(message) ? `${message}. ${CPU_ADVICE}` : message;
  return finish(input, 'Failed', { reason, message: advised });
}

/**
 * An attempt that cannot get its driver or its first executor gives its room back and queues again. Otherwise drivers
 * could fill a quota and wait for each other. No task has run by then, so this counts as no failure.
 */
export function refusedPods(input: AttemptInput): Decision | undefined {
  const { createFailure, attempt, executors, status, clock } = input;
  if (createFailure?.reason !== 'PodRefused' || !attempt.stalledSince) return undefined;
  const finishedTasks = Number.parseInt(status.progress ?? '0');
  if (executors.live.length > 0 || finishedTasks > 0) return undefined;
  if (!clock.hasPassed(attempt.stalledSince, REFUSED_FOR_SECONDS)) return undefined;
  const message = `Attempt ${status.attempts} gave its room back, as a pod was refused. ${createFailure.message}`;
  return requeue(input, { reason: 'PodRefused', message }, backOff(FIRST_PAUSE_SECONDS, status.attempts!));
}
