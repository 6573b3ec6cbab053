import type { Verdict } from '../admission/plan.js';
import type { Application } from '../resources/application.js';
import type { Cause, PodView } from './pod-view.js';

/** What a driver has told the operator. */
export interface Demand {
  executors: number;
  /** When each executor was given up. */
  released: Map<number, number>;
  progress: string;
}

/** Why the latest try to create a pod failed. */
export interface Refusal extends Cause {
  at: number;
  /** Trying again cannot help. */
  permanent: boolean;
}

/** All that a decision about an application rests on. */
export interface Situation {
  application: Application;
  applicationId: string;
  /** Its own, of every attempt. */
  pods: PodView[];
  verdict?: Verdict;
  demand?: Demand;
  refusal?: Refusal;
  now: number;
}

/** Answers whether a time has come, and remembers the earliest that has not. */
export class Clock {
  next?: number;

  constructor(readonly now: number) {}

  hasPassed(since: string | number, seconds: number): boolean {
    const due = new Date(since).getTime() + seconds * 1000;
    if (due > this.now) this.next = Math.min(this.next ?? due, due);
    return due <= this.now;
  }
}
