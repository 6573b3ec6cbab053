import type { Place } from './place.js';

/** This tells the tasks of a checkpoint where to write and read it. */
export interface CheckpointPlan {
  place: Place;
  id: string;
}

export type CheckpointOperation =
  /** This stores its input, and gives the one Part that lists it. */
  | ({ kind: 'writeCheckpoint' } & CheckpointPlan)
  /** This has no input, and its split is a Part. */
  | ({ kind: 'readCheckpoint' } & CheckpointPlan)
  /** This has no input. It runs only if a cached block of a local checkpoint is lost, and then it fails. */
  | { kind: 'localCheckpoint' };
