import { hasCrashed } from '../pods/view.js';
import type { AttemptInput } from './attempt.js';
import type { Decision } from './situation.js';
import { failAttempt } from './transitions.js';

/** The driver's error says this when a job has failed because its task kept losing executors. */
const LOST_EXECUTOR = /Executor (\d+) was lost/;
const FULL_HEAP = 'The task filled its heap';
/** The kubelet may report the executor's end a little later than the driver's. */
const REPORT_DELAY_SECONDS = 5;

/** When a program fails because its executors died, the status gives their cause and not the driver's. */
export function lostExecutors(input: AttemptInput): Decision | undefined {
  const { driver, executorPods, status, clock } = input;
  const outcome = driver?.outcome;
  if (outcome?.reason !== 'DriverFailed' || driver!.gracePeriodEndsAt) return undefined;
  if (outcome.message.includes(FULL_HEAP)) {
    return failAttempt(input, { reason: 'ExecutorOutOfMemory', message: outcome.message });
  }
  const lostId = Number(LOST_EXECUTOR.exec(outcome.message)?.[1]);
  const lost = executorPods.find(({ executorId }) => executorId === lostId);
  if (!lost) return undefined;
  if (!lost.outcome && !clock.hasPassed(outcome.endedAt ?? 0, REPORT_DELAY_SECONDS)) return { status };
  if (!hasCrashed(lost)) return undefined;

  // containerd does not always say that a kill was for memory, so an earlier crash may explain this one.
  const crashed = [lost, ...executorPods.filter(hasCrashed)];
  const outOfMemory = crashed.find((pod) => ['OOMKilled', 'OutOfMemory'].includes(pod.outcome!.reason));
  const { executorId, application, outcome: crash } = outOfMemory ?? lost;
  const logs = `\`brazier logs ${application} --executor ${executorId}\` prints its log.`;
  const reason = outOfMemory ? 'ExecutorOutOfMemory' : 'ExecutorsFailed';
  return failAttempt(input, { reason, message: `${crash!.message} ${logs} ${outcome.message}` });
}
