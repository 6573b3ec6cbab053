// Works out the state of the attempt that is under way, for the policies that decide about it.
import type { Cause } from '../pods/status.js';
import { isCurrent, type PodView } from '../pods/view.js';
import type { Attempt } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import { decideExecutors, type ExecutorDecision } from './executors.js';
import type { PolicyInput } from './situation.js';

export interface AttemptInput extends PolicyInput {
  /** This is the attempt's record, brought up to date with its pods. */
  attempt: Attempt;
  /** These are all the executor pods of the attempt, including those that have ended. */
  executorPods: PodView[];
  executors: ExecutorDecision;
  runningExecutors: number;
  /** This says why a pod that the attempt wants is missing, or why the attempt cannot work. */
  problem?: Cause;
}

export function describeAttempt(input: PolicyInput): AttemptInput {
  const { application, pods, driver, createFailure, demand, now } = input;
  const status = { ...input.status, progress: demand?.progress ?? input.status.progress };
  const executorPods = pods.filter((pod) => pod.role === 'executor' && isCurrent(pod, application));
  const executors = decideExecutors(input, executorPods);
  const { executorsWanted, stalledSince = timeOf(now) } = executors.attempt;
  const runningExecutors = executors.live.filter(({ running }) => running).length;

  const lacksPods = !driver || executors.live.length < executorsWanted;
  const podProblem = [driver, ...executors.live].find((pod) => pod?.problem)?.problem;
  const problem = redisProblemOf(input) ?? (lacksPods && createFailure ? createFailure : podProblem);

  const isStalled = !driver?.running || (executorsWanted > 0 && runningExecutors === 0);
  const attempt = { ...executors.attempt, stalledSince: isStalled ? stalledSince : undefined };
  return { ...input, status, attempt, executorPods, executors, runningExecutors, problem };
}

export function redisProblemOf({ redis }: PolicyInput): Cause | undefined {
  return redis.problem === undefined ? undefined : { reason: 'RedisUnavailable', message: redis.problem };
}

/** Appends the cause of the last executor crash, which often explains why an attempt failed. */
export function withLastCrash(message: string, { lastExecutorFailure }: Attempt): string {
  return lastExecutorFailure ? `${message} The last crash of an executor: ${lastExecutorFailure}` : message;
}
