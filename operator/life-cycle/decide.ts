// This is an application's life cycle, as a pure function. The status is written before anything is done about it, so
// an operator that dies between the two leaves its successor all that it needs.
import { isCurrent } from '../pods/view.js';
import { activeDeadline } from './active-deadline.js';
import { describeAttempt } from './attempt.js';
import { Clock } from './clock.js';
import { withConditions } from './conditions.js';
import { invalidPod, refusedPods } from './create-failures.js';
import { driverDisruption } from './driver-disruption.js';
import { driverFailure, driverSuccess } from './driver-end.js';
import { executorCrashLimit } from './executor-crashes.js';
import { forgetFailuresIfHealthy } from './healthy-period.js';
import { keepRunning } from './keep-running.js';
import { lostCheckpoint } from './lost-checkpoint.js';
import { lostExecutors } from './lost-executors.js';
import { waitInQueue } from './queue.js';
import { type Decision, type Policy, type PolicyInput, type Situation } from './situation.js';
import { specChange } from './spec-change.js';
import { startDeadline } from './start-deadline.js';
import { resumption, suspension } from './suspension.js';
import { timeToLive } from './time-to-live.js';

// In both lists, the first policy that applies decides.
const APPLICATION_POLICIES = [timeToLive, driverSuccess, suspension, activeDeadline, resumption, specChange];
const ATTEMPT_POLICIES = [
  driverDisruption,
  lostExecutors,
  lostCheckpoint,
  driverFailure,
  invalidPod,
  executorCrashLimit,
  refusedPods,
  startDeadline,
];

export function decide(situation: Situation): Decision {
  const { application, pods, now } = situation;
  const clock = new Clock(now);
  const driver = pods.find((pod) => pod.role === 'driver' && isCurrent(pod, application));
  const input = { ...situation, spec: application.spec, status: application.status ?? {}, driver, clock };
  const decision = applyPolicies(input);
  if (!decision.status.phase) return decision;
  const status = withConditions({ ...decision.status, observedGeneration: application.metadata.generation }, input);
  return { ...decision, status, dueAt: clock.nextDueAt };
}

function applyPolicies(input: PolicyInput): Decision {
  const decision = firstDecision(APPLICATION_POLICIES, input);
  if (decision) return decision;
  if (!input.status.attempt) return waitInQueue(input);
  const attempt = forgetFailuresIfHealthy(describeAttempt(input));
  return firstDecision(ATTEMPT_POLICIES, attempt) ?? keepRunning(attempt);
}

/** Returns the decision of the first policy that applies. */
function firstDecision<Input>(policies: Policy<Input>[], input: Input): Decision | undefined {
  for (const policy of policies) {
    const decision = policy(input);
    if (decision) return decision;
  }
  return undefined;
}
