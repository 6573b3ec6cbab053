import { openFiles, type CheckpointFiles } from '../../checkpoint/files.js';
import { namedPlace, unnamedPlace, type Place } from '../../checkpoint/place.js';
import type { CallSite } from '../../closure/call-site.js';
import { BrazierError, messageOf } from '../../errors.js';
import { resolvePath } from '../../io/places/paths.js';
import type { Logger } from '../../log/logger.js';
import type { PlanNode } from '../../plan/node.js';
import type { JobRunner } from '../../rdd/engine.js';
import type { NodeSpec, Recipe } from '../../rdd/recipe.js';
import { ENV } from '../../settings/environment.js';
import type { Driver } from '../driver.js';
import { CheckpointingJobRunner } from './job-runner.js';
import { LocalCheckpoint } from './local.js';
import { ReliableCheckpoint, type Naming } from './reliable.js';
import { SampledBounds } from './samples.js';

/** What a Recipe knows of its checkpoint. */
export interface Checkpoint {
  /** A local checkpoint has none. */
  readonly place?: Place;
  /** Called before the lineage is planned. A spec takes the lineage's place. */
  shortcut?(): Promise<NodeSpec | undefined>;
  /** Called once, when the recipe has its node. */
  adopt(node: PlanNode): void;
}

/** The checkpoints of one SparkContext. */
export class Checkpoints {
  readonly jobs: CheckpointingJobRunner;
  readonly samples = new SampledBounds();
  readonly log: Logger;
  /** As the user gave it, but absolute. */
  folder?: string;
  private readonly names = new Set<string>();
  private readonly unnamed = new Set<Place>();

  constructor(
    private readonly driver: Driver,
    jobs: JobRunner,
  ) {
    this.jobs = new CheckpointingJobRunner(jobs);
    this.log = driver.log;
    const folder = driver.application.settings['spark.checkpoint.dir'];
    if (folder !== undefined) this.setFolder(folder);
    driver.beforeStoreCloses = () => this.freeUnnamed();
  }

  setFolder(folder: string): void {
    this.folder = resolvePath(folder, process.cwd());
  }

  local(recipe: Recipe, site: CallSite): Checkpoint {
    return new LocalCheckpoint(this.jobs, recipe, site);
  }

  reliable(recipe: Recipe, site: CallSite, naming: Naming | undefined): Checkpoint {
    const { application } = this.driver;
    if (!naming) return new ReliableCheckpoint(this, recipe, site, unnamedPlace(application, this.folder, recipe.id));
    this.claim(naming.name);
    this.samples.enabled = true;
    return new ReliableCheckpoint(this, recipe, site, namedPlace(application, this.folder, naming.name), naming);
  }

  filesAt(place: Place): Promise<CheckpointFiles> {
    return openFiles(place, this.driver.store, this.driver.application.settings);
  }

  /** The place is emptied once the program has dropped the node, or else when the context stops. */
  freeWith(node: PlanNode, place: Place): void {
    if (this.unnamed.has(place)) return;
    this.unnamed.add(place);
    this.driver.cleaner.whenDropped(node, () => this.free(place));
  }

  private claim(name: string): void {
    const checkpoint = `The checkpoint ${JSON.stringify(name)}`;
    if (this.names.has(name)) {
      const advice = 'In a loop, put the number of the round in the name.';
      throw new BrazierError('INVALID_ARGUMENT', `${checkpoint} already belongs to another RDD. ${advice}`);
    }
    if (this.folder === undefined && this.driver.application.settings['spark.redis.url'] === undefined) {
      const advice = 'Call sc.setCheckpointDir first, or set spark.checkpoint.dir.';
      throw new BrazierError('NO_CHECKPOINT_STORE', `${checkpoint} has nowhere to outlive this program. ${advice}`);
    }
    if (this.folder === undefined && process.env[ENV.applicationId] === undefined && this.names.size === 0) {
      this.log.warn(
        `${checkpoint} goes to Redis, where it belongs to this application. Outside Kubernetes each run is a new ` +
          'application, so the next one will not find it. Set spark.checkpoint.dir.',
      );
    }
    this.names.add(name);
  }

  private async free(place: Place): Promise<void> {
    await (await this.filesAt(place)).removeAll();
    this.unnamed.delete(place);
  }

  /** Those in the shared store go with the driver's other keys. */
  private async freeUnnamed(): Promise<void> {
    const folders = [...this.unnamed].filter(({ kind }) => kind === 'folder');
    await Promise.all(folders.map((place) => this.free(place))).catch((error: unknown) => {
      this.log.warn(`A checkpoint could not be removed: ${messageOf(error)}`);
    });
  }
}
