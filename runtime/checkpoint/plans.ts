import type { Place } from './place.js';

/** How the tasks of a checkpoint write and read it. */
export interface CheckpointPlan {
  place: Place;
  id: string;
}

export type CheckpointOperation =
  /** Stores its input, and gives the one Part that lists it. */
  | ({ kind: 'writeCheckpoint' } & CheckpointPlan)
  /** No input. The split is a Part. */
  | ({ kind: 'readCheckpoint' } & CheckpointPlan)
  /** No input. It stands behind the cached blocks of a local checkpoint, and fails. */
  | { kind: 'localCheckpoint' };
