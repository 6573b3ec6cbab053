import { withLastCrash, type AttemptInput } from './attempt.js';
import type { Decision } from './situation.js';
import { failAttempt } from './transitions.js';

const SLOW_START = 'Its volumes or image may not be ready: see the events of its pods.';

/** An attempt fails if it goes too long without a running driver, or without any of the executors that it wants. */
export function startDeadline(input: AttemptInput): Decision | undefined {
  const { attempt, driver, problem, clock } = input;
  const seconds = input.spec.startDeadlineSeconds;
  if (!attempt.stalledSince || !clock.hasPassed(attempt.stalledSince, seconds)) return undefined;
  const missing = driver?.running ? 'executor' : 'driver';
  const message = `It had no running ${missing} for startDeadlineSeconds (${seconds}). ${problem?.message ?? SLOW_START}`;
  return failAttempt(input, { reason: 'StartDeadlineExceeded', message: withLastCrash(message, attempt) });
}
