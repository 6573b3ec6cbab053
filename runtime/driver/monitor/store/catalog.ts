import type { ProcessIdentity } from '../../../shared/file-systems/process-identity.js';
import type { Outcome } from '../records/ending.js';
import type { StatusStore } from './status-store.js';

/** Summarizes one attempt of an application. */
export interface ApplicationAttempt {
  applicationId: string;
  appName: string;
  attempt: number;
  user: string;
  started: number;
  lastEvent: number;
  ended?: number;
  outcome: Outcome;
  process?: ProcessIdentity;
}

/** Finds the applications that a server shows: a driver's own, or those in a folder of event logs. */
export interface ApplicationCatalog {
  /** Lists the attempts, newest first. */
  list(): Promise<ApplicationAttempt[]>;
  /** Opens an attempt of an application, by default the last. */
  open(applicationId: string, attempt?: number): Promise<StatusStore | undefined>;
}

export function attemptOf({ application, environment, lastEvent, ended, outcome }: StatusStore): ApplicationAttempt {
  const { applicationId, appName, attempt, time, process } = application;
  return { applicationId, appName, attempt, user: environment.user, started: time, lastEvent, ended, outcome, process };
}

export function liveCatalog(store: StatusStore): ApplicationCatalog {
  return {
    list: async () => [attemptOf(store)],
    open: async (applicationId, attempt = store.application.attempt) =>
      applicationId === store.application.applicationId && attempt === store.application.attempt ? store : undefined,
  };
}
