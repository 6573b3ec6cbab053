// An application's life cycle, as a pure function. The status is written before anything is done about it, so an
// operator that dies between the two leaves its successor all that it needs.
import { createHash } from 'node:crypto';
import { isFinished, type ApplicationSpec, type ApplicationStatus } from '../resources/application.js';
import { timeOf } from '../resources/fields.js';
import { driverPodName } from '../resources/names.js';
import { withConditions } from './conditions.js';
import { decideExecutors, maxFailuresOf } from './executors.js';
import { isCurrent, type Cause, type PodView } from './pod-view.js';
import { Clock, type Situation } from './situation.js';
import { executorLimits } from './sizes.js';
import { templateProblem } from './template-check.js';

export interface Decision {
  status: ApplicationStatus;
  createDriver?: boolean;
  createExecutors?: number[];
  removeExecutors?: PodView[];
  deleteApplication?: boolean;
  /** When to decide again if nothing changes. */
  dueAt?: number;
}

const REFUSAL_PAUSE_SECONDS = 2;
const MAX_BACK_OFF_DOUBLINGS = 5;
const SLOW_START = 'Its volumes or image may not be ready: see the events of its pods.';

export function decide(situation: Situation): Decision {
  const { application, now } = situation;
  const clock = new Clock(now);
  const decision = new LifeCycle(situation, clock).decide();
  if (!decision.status.phase) return decision;
  const status = withConditions({ ...decision.status, observedGeneration: application.metadata.generation }, now);
  return { ...decision, status, dueAt: clock.next };
}

/** Of the fields from which pods are made. A field that a later release adds must count only where it is set. */
export function specHashOf(spec: ApplicationSpec): string {
  const { image, env, envFrom, serviceAccountName, sparkConf, driver, executor, dynamicAllocation } = spec;
  const parts = [
    image,
    env,
    envFrom,
    serviceAccountName,
    sparkConf,
    driver,
    { ...executor, maxFailures: undefined },
    dynamicAllocation,
  ];
  return createHash('sha256').update(JSON.stringify(parts, withSortedKeys)).digest('hex').slice(0, 16);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

class LifeCycle {
  private readonly spec: ApplicationSpec;
  private readonly status: ApplicationStatus;

  constructor(
    private readonly situation: Situation,
    private readonly clock: Clock,
  ) {
    this.spec = situation.application.spec;
    this.status = { ...situation.application.status };
  }

  decide(): Decision {
    const { spec, status, clock } = this;
    if (isFinished(status)) {
      const { timeToLiveSeconds: timeToLive } = spec;
      return { status, deleteApplication: timeToLive !== undefined && clock.hasPassed(status.finishedAt!, timeToLive) };
    }
    const [driver] = this.podsOfAttempt('driver');
    if (driver?.outcome?.succeeded)
      return this.finish('Succeeded', { reason: 'Completed', message: 'The program has ended.' });
    if (spec.suspend) {
      const cause = { reason: 'Suspended', message: 'It waits until spec.suspend is false.' };
      return this.leaveAttempt({ phase: 'Suspended', ...cause, startedAt: undefined, retryAt: undefined });
    }
    if (
      spec.activeDeadlineSeconds &&
      status.startedAt &&
      clock.hasPassed(status.startedAt, spec.activeDeadlineSeconds)
    ) {
      const message = `It ran for longer than activeDeadlineSeconds (${spec.activeDeadlineSeconds}).`;
      return this.finish('Failed', { reason: 'DeadlineExceeded', message });
    }
    if (status.phase === 'Suspended')
      return this.requeue({ reason: 'Resumed', message: 'It joins the queue again.' }, 0);
    if (!status.attempt) return this.inQueue();
    if (status.attempt.specHash === specHashOf(spec)) return this.inAttempt(driver);
    return this.requeue({ reason: 'SpecChanged', message: 'Its spec was edited, so a new attempt follows.' }, 0);
  }

  private podsOfAttempt(role: PodView['role']): PodView[] {
    const { pods, application } = this.situation;
    return pods.filter((pod) => pod.role === role && isCurrent(pod, application));
  }

  private hasEnded({ outcome, deletedBy }: PodView): boolean {
    // On a dead node nothing confirms the end.
    return outcome !== undefined || (deletedBy !== undefined && this.clock.hasPassed(deletedBy, 1));
  }

  private inQueue(): Decision {
    const { spec, status, clock } = this;
    const { application, applicationId, pods, verdict, now } = this.situation;
    if (status.retryAt) {
      const mayRetry =
        clock.hasPassed(status.retryAt, 0) && pods.every((pod) => pod.role !== 'driver' || this.hasEnded(pod));
      return { status: mayRetry ? { ...status, retryAt: undefined } : status };
    }
    const problem = templateProblem(spec, 'driver') ?? templateProblem(spec, 'executor');
    if (problem) return this.finish('Failed', { reason: 'PodRefused', message: problem });
    if (!verdict) return { status };
    if (verdict.executors === undefined)
      return { status: { ...status, phase: 'Queued', ...verdict } as ApplicationStatus };

    const attempts = (status.attempts ?? 0) + 1;
    const admitted: ApplicationStatus = {
      ...status,
      phase: 'Starting',
      reason: 'Admitted',
      message: `Attempt ${attempts} is starting.`,
      attempts,
      applicationId: status.applicationId ?? applicationId,
      driverPod: driverPodName(application.metadata.name, attempts),
      executors: 0,
      progress: undefined,
      startedAt: status.startedAt ?? timeOf(now),
      attempt: { specHash: specHashOf(spec), executorsWanted: executorLimits(spec).initial, stalledSince: timeOf(now) },
    };
    return { status: admitted, createDriver: true };
  }

  private inAttempt(driver: PodView | undefined): Decision {
    const { spec, status, clock } = this;
    const { refusal, demand, now } = this.situation;
    if (demand) status.progress = demand.progress;
    const decided = decideExecutors(this.situation, status.attempt!, this.podsOfAttempt('executor'), clock);
    const { attempt, live } = decided;
    const crash = attempt.lastExecutorFailure ? ` The last crash of an executor: ${attempt.lastExecutorFailure}` : '';

    if (driver ? this.hasEnded(driver) : attempt.driverCreated) {
      const cause = driver?.deletedBy ? undefined : driver?.outcome;
      const { reason, message } = cause ?? {
        reason: 'DriverDeleted',
        message: `The driver ${status.driverPod} was deleted.`,
      };
      return this.failAttempt({ reason, message: message + crash });
    }
    if (refusal?.permanent) return this.finish('Failed', refusal);
    if ((attempt.executorFailures ?? 0) >= maxFailuresOf(spec)) {
      return this.failAttempt({
        reason: 'ExecutorsFailed',
        message: `${attempt.executorFailures} executors crashed.${crash}`,
      });
    }

    const executors = live.filter(({ running }) => running).length;
    const lacksPods = !driver || live.length < attempt.executorsWanted;
    const problem = (lacksPods ? refusal : undefined) ?? [driver, ...live].find((pod) => pod?.problem)?.problem;
    const isStalled = !driver?.running || (attempt.executorsWanted > 0 && executors === 0);
    attempt.stalledSince = isStalled ? (attempt.stalledSince ?? timeOf(now)) : undefined;
    if (attempt.stalledSince && clock.hasPassed(attempt.stalledSince, spec.startDeadlineSeconds)) {
      const missing = `It had no running ${driver?.running ? 'executor' : 'driver'} for startDeadlineSeconds (${spec.startDeadlineSeconds}).`;
      return this.failAttempt({
        reason: 'StartDeadlineExceeded',
        message: `${missing} ${problem?.message ?? SLOW_START}${crash}`,
      });
    }

    if (driver) attempt.driverCreated = true;
    if (driver?.running) status.phase = 'Running';
    const ordinary =
      status.phase === 'Running' ? { reason: 'Running', doing: 'running' } : { reason: 'Admitted', doing: 'starting' };
    const { reason, message } = problem ?? { ...ordinary, message: `Attempt ${status.attempts} is ${ordinary.doing}.` };
    const mayCreate = !refusal || clock.hasPassed(refusal.at, REFUSAL_PAUSE_SECONDS);
    const lastId = status.lastExecutorId ?? 0;
    const count = mayCreate && driver?.ip && !driver.deletedBy ? decided.add : 0;
    return {
      status: { ...status, reason, message, executors, attempt, lastExecutorId: lastId + count || undefined },
      createDriver: mayCreate && !driver,
      createExecutors: Array.from({ length: count }, (_, i) => lastId + 1 + i),
      removeExecutors: decided.remove,
    };
  }

  private failAttempt({ reason, message }: Cause): Decision {
    const { type, onFailureRetries, onFailureRetryInterval } = this.spec.restartPolicy;
    const failures = (this.status.failures = (this.status.failures ?? 0) + 1);
    if (type === 'Never' || failures > onFailureRetries) return this.finish('Failed', { reason, message });
    const pause = onFailureRetryInterval * 2 ** Math.min(failures - 1, MAX_BACK_OFF_DOUBLINGS);
    return this.requeue(
      { reason: 'BackOff', message: `Attempt ${this.status.attempts} failed (${reason}). ${message}` },
      pause,
    );
  }

  private requeue(cause: Cause, pauseSeconds: number): Decision {
    return this.leaveAttempt({ phase: 'Queued', ...cause, retryAt: timeOf(this.situation.now + pauseSeconds * 1000) });
  }

  private finish(phase: 'Succeeded' | 'Failed', { reason, message }: Cause): Decision {
    return this.leaveAttempt({ phase, reason, message, finishedAt: timeOf(this.situation.now), retryAt: undefined });
  }

  private leaveAttempt(changes: ApplicationStatus): Decision {
    const progress = (this.status.attempt && this.situation.demand?.progress) || this.status.progress;
    return { status: { ...this.status, progress, ...changes, executors: 0, attempt: undefined } };
  }
}
