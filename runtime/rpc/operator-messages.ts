// What a driver tells the operator. It travels as JSON, because the two may be of different releases.

export const OPERATOR_PATH = '/operator';

/** The driver's whole state. Each report replaces the last. */
export interface DriverReport {
  /** Executors wanted, not counting those to release. */
  executors: number;
  release: string[];
  finishedTasks: number;
  submittedTasks: number;
}
