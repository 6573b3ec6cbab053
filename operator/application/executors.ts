// Decides an attempt's executors: which have crashed, which go, and how many are added.
import type { ApplicationSpec, Attempt } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import type { PodView } from './pod-view.js';
import type { Clock, Situation } from './situation.js';
import { executorLimits } from './sizes.js';

const FAILURES_FORGOTTEN_MS = 10 * 60_000;
const LONGEST_PAUSE_SECONDS = 30;
/** An executor that was given up ends by itself. Waiting for that shows why, if it crashed. */
const RELEASE_SECONDS = 5;

export interface ExecutorDecision {
  /** With the crashes counted. */
  attempt: Attempt;
  live: PodView[];
  remove: PodView[];
  add: number;
}

export function maxFailuresOf(spec: ApplicationSpec): number {
  return spec.executor.maxFailures ?? Math.max(5, 2 * executorLimits(spec).max);
}

export function decideExecutors(
  situation: Situation,
  before: Attempt,
  pods: PodView[],
  clock: Clock,
): ExecutorDecision {
  const { application, demand, verdict, now } = situation;
  const { max } = executorLimits(application.spec);
  const executorsWanted = Math.min(demand?.executors ?? before.executorsWanted, max);
  const attempt = { ...countCrashes(before, pods, now), executorsWanted };

  const present = pods.filter(({ deletedBy }) => !deletedBy);
  const releasedAt = ({ executorId }: PodView) => demand?.released.get(executorId);
  const candidates = present
    .filter((pod) => !pod.outcome && releasedAt(pod) === undefined)
    .sort((a, b) => Number(b.running) - Number(a.running) || a.executorId - b.executorId);
  // Only the driver knows which running executors it can spare.
  const live = candidates.filter(({ running }, i) => i < (running ? max : executorsWanted));
  const isLeaving = (pod: PodView) => !pod.outcome && !clock.hasPassed(releasedAt(pod) ?? 0, RELEASE_SECONDS);
  const remove = present.filter((pod) => !live.includes(pod) && !isLeaving(pod));

  // For a moment after its program has ended, a pod still has the room that its replacement needs.
  const holdsRoom = (pod: PodView) =>
    pod.outcome &&
    !pod.finished &&
    releasedAt(pod) === undefined &&
    !(pod.deletedBy && clock.hasPassed(pod.deletedBy, 0));
  const missing = Math.min(executorsWanted, verdict?.executors ?? 0) - live.length - pods.filter(holdsRoom).length;
  const pause = Math.min(2 ** ((attempt.executorFailures ?? 1) - 1) - 1, LONGEST_PAUSE_SECONDS);
  const mayAdd = missing > 0 && clock.hasPassed(attempt.lastExecutorFailureAt ?? 0, pause);
  return { attempt, live, remove, add: mayAdd ? missing : 0 };
}

function countCrashes(attempt: Attempt, pods: PodView[], now: number): Attempt {
  const crashed = pods.filter(
    ({ outcome, deletedBy }) => outcome && !outcome.succeeded && !outcome.disrupted && !deletedBy,
  );
  const fresh = crashed.filter(({ executorId }) => !attempt.countedExecutors?.includes(executorId));
  const countedExecutors = crashed.length > 0 ? crashed.map(({ executorId }) => executorId) : undefined;
  if (fresh.length === 0) return { ...attempt, countedExecutors };
  const isRecent = now - Date.parse(attempt.lastExecutorFailureAt ?? '') < FAILURES_FORGOTTEN_MS;
  return {
    ...attempt,
    countedExecutors,
    executorFailures: (isRecent ? attempt.executorFailures! : 0) + fresh.length,
    lastExecutorFailure: fresh[0].outcome!.message,
    lastExecutorFailureAt: timeOf(now),
  };
}
