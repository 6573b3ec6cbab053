// A driver sends these messages to the operator. They travel as JSON, because the two may be of different releases.

export const OPERATOR_PATH = '/operator';

/** A report holds the driver's whole state, and replaces the one before. */
export interface DriverReport {
  /** The driver wants this many executors, not counting those in `release`. */
  executors: number;
  release: string[];
  finishedTasks: number;
  submittedTasks: number;
}
