import type { StatusStore } from './status/store.js';

/** One attempt of an application, in brief. */
export interface Run {
  applicationId: string;
  appName: string;
  attempt: number;
  user: string;
  started: number;
  lastEvent: number;
  ended?: number;
}

/** The applications that a server shows: a driver's own, or those of a folder of event logs. */
export interface Catalog {
  /** Newest first. */
  list(): Promise<Run[]>;
  /** Without an attempt, the last one. */
  open(applicationId: string, attempt?: number): Promise<StatusStore | undefined>;
}

export function runOf({ application, environment, lastEvent, ended }: StatusStore): Run {
  const { applicationId, appName, attempt, time } = application;
  return { applicationId, appName, attempt, user: environment.user, started: time, lastEvent, ended };
}

export function liveCatalog(store: StatusStore): Catalog {
  return {
    list: async () => [runOf(store)],
    open: async (applicationId, attempt = store.application.attempt) =>
      applicationId === store.application.applicationId && attempt === store.application.attempt ? store : undefined,
  };
}
