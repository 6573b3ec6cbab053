import type { SaveMode } from '../../shared/file-options/options.js';
import type { StagedFile, Staging } from '../../shared/file-systems/file-system.js';
import type { InputListing } from '../../shared/file-systems/list-inputs.js';
import type { LockHost } from '../locks/lock.js';
import type { CommitId } from './commit-ids.js';
import type { StreamBatch } from './stream-batches.js';

/** This is what the commit needs to know of a save. Any job whose tasks stage files can be saved. */
export interface SaveRequest extends LockHost {
  /** The path is in the form that `resolvePath` gives. */
  folder: string;
  mode: SaveMode;
  partitionBy: string[];
  /** The names of the files end with this, such as `.csv.gz`. */
  extension: string;
  commitId?: CommitId;
  /** A stream's save has this in the place of a `commitId`. Its mode is `append`. */
  batch?: StreamBatch;
  /**
   * The job reads these files. If this is a function, it is called after the folder is recovered, so the job may read
   * it.
   */
  inputs: string[] | (() => Promise<string[]>);
  /** Gives the listings from which the job's records come. It is called after `inputs`. */
  listings?(): InputListing[];
  /** Runs the job, and resolves to the files of the attempts that count. */
  run(staging: Staging): Promise<StagedFile[]>;
}

export function addsToFolder({ mode }: { mode?: SaveMode }): boolean {
  return mode === 'append' || mode === 'overwritePartitions';
}
