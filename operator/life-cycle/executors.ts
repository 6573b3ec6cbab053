// Decides about an attempt's executors: which have crashed, which are removed, and how many are added.
import { executorLimits } from '../pods/sizes.js';
import { hasCrashed, type PodView } from '../pods/view.js';
import type { Attempt } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import { keptExecutors } from './leftovers.js';
import type { PolicyInput } from './situation.js';

const FAILURES_FORGOTTEN_MS = 10 * 60_000;
const LONGEST_PAUSE_SECONDS = 30;
/** An executor that the driver gave up ends by itself. The operator waits for that, to see whether it crashed. */
const RELEASE_SECONDS = 5;

export interface ExecutorDecision {
  /** This is the attempt's record, with the new crashes counted. */
  attempt: Attempt;
  live: PodView[];
  remove: PodView[];
  add: number;
}

export function decideExecutors(input: PolicyInput, pods: PodView[]): ExecutorDecision {
  const { spec, status, demand, admission, clock, now } = input;
  const { max } = executorLimits(spec);
  const executorsWanted = Math.min(demand?.executors ?? status.attempt!.executorsWanted, max);
  const attempt = { ...countCrashes(status.attempt!, pods, now), executorsWanted };

  const present = pods.filter(({ gracePeriodEndsAt }) => !gracePeriodEndsAt);
  const candidates = present
    .filter((pod) => !pod.outcome && !demand?.released.has(pod.executorId))
    .sort((a, b) => Number(b.running) - Number(a.running) || a.executorId - b.executorId);
  // Only the driver knows which running executors it can spare.
  const live = candidates.filter(({ running }, i) => i < (running ? max : executorsWanted));
  const staying = new Set([...live, ...keptExecutors(input.pods)]);
  const remove = present.filter((pod) => !staying.has(pod) && !isEndingByItself(pod, input));

  const allowed = Math.min(executorsWanted, admission?.executors ?? 0);
  const missing = allowed - live.length - pods.filter((pod) => stillTakesRoom(pod, input)).length;
  const pause = pauseAfterCrashes(attempt.executorFailures ?? 1);
  const mayAdd = missing > 0 && clock.hasPassed(attempt.lastExecutorFailureAt ?? 0, pause);
  return { attempt, live, remove, add: mayAdd ? missing : 0 };
}

/** The first crashed executor is replaced at once, and later ones after 1, 3, 7 and more seconds. */
function pauseAfterCrashes(crashes: number): number {
  return Math.min(2 ** (crashes - 1) - 1, LONGEST_PAUSE_SECONDS);
}

function isEndingByItself({ outcome, executorId }: PodView, { demand, clock }: PolicyInput): boolean {
  const releasedAt = demand?.released.get(executorId);
  return !outcome && releasedAt !== undefined && !clock.hasPassed(releasedAt, RELEASE_SECONDS);
}

/** For a moment after its program has ended, a pod still has the room that its replacement needs. */
function stillTakesRoom(pod: PodView, { demand, clock }: PolicyInput): boolean {
  if (!pod.outcome || pod.finished || demand?.released.has(pod.executorId)) return false;
  return pod.gracePeriodEndsAt === undefined || !clock.hasPassed(pod.gracePeriodEndsAt, 0);
}

function countCrashes(attempt: Attempt, pods: PodView[], now: number): Attempt {
  const crashed = pods.filter(hasCrashed);
  const uncounted = crashed.filter(({ executorId }) => !attempt.countedExecutors?.includes(executorId));
  const countedExecutors = crashed.length > 0 ? crashed.map(({ executorId }) => executorId) : undefined;
  if (uncounted.length === 0) return { ...attempt, countedExecutors };
  const isRecent = now - Date.parse(attempt.lastExecutorFailureAt ?? '') < FAILURES_FORGOTTEN_MS;
  return {
    ...attempt,
    countedExecutors,
    executorFailures: (isRecent ? attempt.executorFailures! : 0) + uncounted.length,
    lastExecutorFailure: uncounted[0].outcome!.message,
    lastExecutorFailureAt: timeOf(now),
  };
}
