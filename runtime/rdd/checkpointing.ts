import { describePlace } from '../checkpoint/place.js';
import { callSite } from '../closure/call-site.js';
import type { Naming } from '../context/checkpoints/reliable.js';
import { checkOptions, invalidArgument } from './arguments.js';
import { Saving } from './saving.js';

export interface CheckpointOptions {
  /** Makes the checkpoint outlive the driver, so that a program which is started again can skip the work. */
  name?: string;
  /** Reuses the checkpoint for as long as this is the same, whatever else has changed. */
  version?: string | number;
}

const MAX_NAME_LENGTH = 80;

export class Checkpointing<T> extends Saving<T> {
  /**
   * Has the next action store this RDD, under the checkpoint folder or else in Redis, and cut its lineage. It is
   * computed once. A named checkpoint of an earlier run is reused if nothing in the lineage has changed.
   */
  checkpoint(options: CheckpointOptions = {}): this {
    const { recipe } = this;
    const naming = namingOf(options);
    if (recipe.checkpoint?.place && !naming) return this;
    this.refuseSecondCheckpoint();
    recipe.setCheckpoint(recipe.engine.checkpoints.reliable(recipe, callSite(), naming));
    return this;
  }

  /** Cuts the lineage behind the executors' caches. It is faster than `checkpoint`, and is lost with an executor. */
  localCheckpoint(): this {
    const { recipe } = this;
    if (recipe.checkpoint && !recipe.checkpoint.place) return this;
    this.refuseSecondCheckpoint();
    recipe.setCheckpoint(recipe.engine.checkpoints.local(recipe, callSite()));
    return this;
  }

  /** Whether a checkpoint of either kind has been stored. */
  isCheckpointed(): boolean {
    const kind = this.recipe.node?.operation.kind;
    return kind === 'readCheckpoint' || kind === 'localCheckpoint';
  }

  /** The folder of a stored checkpoint, or the pattern of its keys. */
  getCheckpointFile(): string | undefined {
    const place = this.recipe.checkpoint?.place;
    return place && this.isCheckpointed() ? describePlace(place) : undefined;
  }

  /** @internal */
  private refuseSecondCheckpoint(): void {
    if (this.recipe.checkpoint) throw invalidArgument('This RDD already has another checkpoint.');
  }
}

function namingOf(options: CheckpointOptions): Naming | undefined {
  checkOptions('checkpoint', options, ['name', 'version']);
  const { name, version } = options;
  if (Object.keys(options).length === 0) return undefined;
  if (typeof name !== 'string' || name === '' || Buffer.byteLength(name) > MAX_NAME_LENGTH) {
    throw invalidArgument(`A checkpoint's name must be text of 1 to ${MAX_NAME_LENGTH} bytes.`);
  }
  if (version !== undefined && typeof version !== 'string' && !Number.isFinite(version)) {
    throw invalidArgument("A checkpoint's version must be text or a number.");
  }
  return { name, version: version?.toString() };
}
