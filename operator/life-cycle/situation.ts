// These are the input and the output of a decision about one application.
import type { AdmissionResult } from '../capacity/plan.js';
import type { Cause } from '../pods/status.js';
import type { PodView } from '../pods/view.js';
import type { ApplicationStatus, BrazierApplication } from '../resources/application.js';
import type { Clock } from './clock.js';

/** This is what a driver has told the operator. */
export interface Demand {
  executors: number;
  /** This is the time at which the driver gave up each executor, by the executor's id. */
  released: Map<number, number>;
  progress: string;
}

/** This says why the latest try to create a pod failed. */
export interface CreateFailure extends Cause {
  at: number;
  /** This says whether the pod is invalid, so that trying again cannot help. */
  permanent: boolean;
}

/** This is all that a decision about an application depends on. */
export interface Situation {
  application: BrazierApplication;
  applicationId: string;
  /** These are the application's pods, of every attempt. */
  pods: PodView[];
  admission?: AdmissionResult;
  demand?: Demand;
  createFailure?: CreateFailure;
  /** This describes the Redis that the application uses. */
  redis: { problem?: string; usesTls: boolean };
  historyServer?: ApplicationStatus['historyServer'];
  now: number;
}

/** This is the next status, and what to do once it is stored. */
export interface Decision {
  status: ApplicationStatus;
  createDriver?: boolean;
  createExecutors?: number[];
  removeExecutors?: PodView[];
  deleteApplication?: boolean;
  /** This says when to decide again if nothing changes. */
  dueAt?: number;
}

/** This is a situation, with what most policies would otherwise work out for themselves. */
export interface PolicyInput extends Situation {
  spec: BrazierApplication['spec'];
  status: ApplicationStatus;
  /** This is the driver of the current attempt. */
  driver?: PodView;
  clock: Clock;
}

/** A policy returns a decision if it applies, and otherwise leaves the decision to the next policy. */
export type Policy<Input = PolicyInput> = (input: Input) => Decision | undefined;
