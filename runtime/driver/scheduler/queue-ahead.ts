// A slot that waits for the driver between two short tasks is mostly idle, so such tasks queue on the executor.

/** A slot may have this much work waiting. It bounds how long a more urgent job is held up. */
const AHEAD_MS = 20;
const MAX_TASKS_PER_SLOT = 64;

export interface Backlog {
  /** This is the average run time of the task set's recent tasks, in milliseconds. */
  runTime: number;
  pending: number;
}

/**
 * Returns how many tasks may wait on an executor. Queues shrink toward the end of a stage, so that all executors finish
 * together.
 */
export function queueLimit({ runTime, pending }: Backlog, cores: number, executors: number): number {
  const perSlot = Math.min(MAX_TASKS_PER_SLOT, Math.floor(AHEAD_MS / runTime));
  return Math.min(perSlot * cores, Math.floor(pending / (2 * executors)));
}
