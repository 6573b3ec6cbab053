// A slot that waits for the driver between two short tasks is mostly idle, so such tasks queue on the executor.

/** The work that a slot may have waiting. It bounds how long a more urgent job is held up. */
const AHEAD_MS = 20;
const MAX_TASKS_PER_SLOT = 64;

export interface Backlog {
  /** Of the set's recent tasks. */
  runTime: number;
  pending: number;
}

/** How many tasks may wait on an executor. Queues shrink toward the end of a stage, so that all finish together. */
export function queueLimit({ runTime, pending }: Backlog, cores: number, executors: number): number {
  const perSlot = Math.min(MAX_TASKS_PER_SLOT, Math.floor(AHEAD_MS / runTime));
  return Math.min(perSlot * cores, Math.floor(pending / (2 * executors)));
}
