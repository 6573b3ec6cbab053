// Decides about an application that has no attempt under way.
import type { NotAdmitted } from '../capacity/plan.js';
import { executorLimits } from '../pods/sizes.js';
import { templateProblem } from '../pods/template-check.js';
import { REDIS_GENERATION, type ApplicationStatus } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import { driverPodName } from '../resources/names.js';
import { redisProblemOf } from './attempt.js';
import { hasEnded } from './driver-end.js';
import type { Decision, PolicyInput } from './situation.js';
import { specHashOf } from './spec-change.js';
import { finish } from './transitions.js';

export function waitInQueue(input: PolicyInput): Decision {
  const { spec, status, admission } = input;
  if (status.retryAt) return waitForRetry(input, status.retryAt);
  const problem = templateProblem(spec, 'driver') ?? templateProblem(spec, 'executor');
  if (problem) return finish(input, 'Failed', { reason: 'PodRefused', message: problem });
  const redisProblem = redisProblemOf(input);
  if (redisProblem) return { status: { ...status, phase: 'Queued', ...redisProblem } };
  if (!admission) return { status };
  return admission.executors === undefined ? waitForAdmission(input, admission) : startAttempt(input);
}

/** An application may wait for room for ever, but not for the API server to allow its pods. */
function waitForAdmission(input: PolicyInput, { reason, message, refusedSince }: NotAdmitted): Decision {
  const seconds = input.spec.startDeadlineSeconds;
  if (refusedSince !== undefined && input.clock.hasPassed(refusedSince, seconds)) {
    const problem = `Its pods were refused for startDeadlineSeconds (${seconds}).`;
    return finish(input, 'Failed', { reason: 'StartDeadlineExceeded', message: `${problem} ${message}` });
  }
  return { status: { ...input.status, phase: 'Queued', reason, message } };
}

/** Two drivers of one application must never run at once, so a retry also waits for the last driver to end. */
function waitForRetry({ status, pods, clock }: PolicyInput, retryAt: string): Decision {
  const drivers = pods.filter(({ role }) => role === 'driver');
  const mayRetry = clock.hasPassed(retryAt, 0) && drivers.every((driver) => hasEnded(driver, clock));
  return { status: mayRetry ? { ...status, retryAt: undefined } : status };
}

function startAttempt({ application, applicationId, spec, status, historyServer, now }: PolicyInput): Decision {
  const attempts = (status.attempts ?? 0) + 1;
  const admitted: ApplicationStatus = {
    ...status,
    phase: 'Starting',
    reason: 'Admitted',
    message: `Attempt ${attempts} is starting.`,
    attempts,
    applicationId: status.applicationId ?? applicationId,
    driverPod: driverPodName(application.metadata.name, attempts),
    redisGeneration: attempts === 1 ? REDIS_GENERATION : status.redisGeneration,
    historyServer,
    executors: 0,
    progress: undefined,
    startedAt: status.startedAt ?? timeOf(now),
    attempt: { specHash: specHashOf(spec), executorsWanted: executorLimits(spec).initial, stalledSince: timeOf(now) },
  };
  return { status: admitted, createDriver: true };
}
