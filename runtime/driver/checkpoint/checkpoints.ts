import { openFiles, type PlaceFiles } from '../../shared/checkpoint/files.js';
import { namedPlace, unnamedPlace, type Place } from '../../shared/checkpoint/place.js';
import type { CallSite } from '../../shared/closure/call-site.js';
import type { Captured } from '../../shared/closure/captured.js';
import { BrazierError, messageOf } from '../../shared/errors.js';
import { resolvePath } from '../../shared/file-systems/paths.js';
import type { Logger } from '../../shared/log/logger.js';
import type { PlanNode } from '../../shared/plan/node.js';
import { ENV } from '../../shared/settings/environment.js';
import type { Driver } from '../application/driver.js';
import { invalidArgument } from '../arguments.js';
import type { JobRunner } from '../jobs/job.js';
import type { LockHost } from '../locks/lock.js';
import type { CheckpointTarget } from './checkpoint.js';
import { CheckpointingJobRunner } from './job-runner.js';
import { LocalCheckpoint } from './local.js';
import { nameAndVersionIn, type CheckpointOptions, type NameAndVersion } from './options.js';
import { ReliableCheckpoint } from './reliable.js';
import { SampledBounds } from './samples.js';
import { SavedLineages, type IdSource } from './saved-lineage.js';
import { StoredCheckpoint } from './stored-checkpoint.js';

/** This keeps the checkpoints of one SparkContext. */
export class Checkpoints {
  readonly jobs: CheckpointingJobRunner;
  readonly lineages: SavedLineages;
  readonly samples = new SampledBounds();
  readonly log: Logger;
  /** This is the folder that the user gave, made absolute. */
  folder?: string;
  private readonly names = new Set<string>();
  private readonly unnamed = new Set<Place>();
  private readonly opened: StoredCheckpoint[] = [];

  constructor(
    private readonly driver: Driver,
    jobs: JobRunner,
    ids: IdSource,
  ) {
    this.lineages = new SavedLineages(ids);
    this.jobs = new CheckpointingJobRunner(jobs);
    this.log = driver.log;
    const folder = driver.application.settings['spark.checkpoint.dir'];
    if (folder !== undefined) this.setFolder(folder);
    driver.beforeStoreCloses = async () => {
      await this.freeUnnamed();
      // A lease that cannot be given up runs out.
      await Promise.allSettled(this.opened.map((stored) => stored.close()));
    };
  }

  /** These are the functions of `sc.setup`, on which any record may depend. */
  get setups(): Captured[] {
    return this.driver.backend.setups;
  }

  setFolder(folder: string): void {
    this.folder = resolvePath(folder, process.cwd());
  }

  /** This is `rdd.localCheckpoint()`. */
  addLocal(target: CheckpointTarget, site: CallSite): void {
    if (target.checkpoint && !target.checkpoint.place) return;
    refuseSecondCheckpoint(target);
    target.setCheckpoint(new LocalCheckpoint(this.jobs, target, site));
  }

  /** This is `rdd.checkpoint()`. */
  addReliable(target: CheckpointTarget, options: CheckpointOptions, site: CallSite): void {
    const named = nameAndVersionIn(options);
    if (target.checkpoint?.place && !named) return;
    refuseSecondCheckpoint(target);
    if (named) {
      this.claim(named.name);
      this.samples.enabled = true;
    }
    target.setCheckpoint(new ReliableCheckpoint(this, target, site, this.placeFor(target, named), named));
  }

  async openUnnamed(place: Place): Promise<StoredCheckpoint> {
    return new StoredCheckpoint(place, await this.filesAt(place));
  }

  /** Loads a named checkpoint. Other drivers leave its files alone until this context stops. */
  async openNamed(place: Place): Promise<StoredCheckpoint> {
    const { ReaderLeases } = await import('./reader-leases.js');
    const readers = await ReaderLeases.open(place, this.driver);
    const stored = new StoredCheckpoint(place, await this.filesAt(place), readers);
    this.opened.push(stored);
    await stored.load();
    return stored;
  }

  /** Gives what a job needs to wait for the lock of a named checkpoint. */
  lockHostFor(jobSignal: AbortSignal | undefined): LockHost {
    const { application, store, log, stopSignal } = this.driver;
    return { application, store, log, signals: [jobSignal, stopSignal] };
  }

  /** The place is emptied once the program has dropped the node, or else when the context stops. */
  freeWith(node: PlanNode, place: Place): void {
    if (this.unnamed.has(place)) return;
    this.unnamed.add(place);
    this.driver.cleaner.whenDropped(node, () => this.free(place));
  }

  private filesAt(place: Place): Promise<PlaceFiles> {
    return openFiles(place, this.driver.store, this.driver.application.settings);
  }

  private placeFor(target: CheckpointTarget, named: NameAndVersion | undefined): Place {
    const { application } = this.driver;
    return named ? namedPlace(application, this.folder, named.name) : unnamedPlace(application, this.folder, target.id);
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
    const files = await this.filesAt(place);
    await files.removeAll();
    this.unnamed.delete(place);
  }

  /** Checkpoints in the shared store need nothing here: they are freed with the driver's other keys. */
  private async freeUnnamed(): Promise<void> {
    const folders = [...this.unnamed].filter(({ kind }) => kind === 'folder');
    await Promise.all(folders.map((place) => this.free(place))).catch((error: unknown) => {
      this.log.warn(`A checkpoint could not be removed: ${messageOf(error)}`);
    });
  }
}

function refuseSecondCheckpoint(target: CheckpointTarget): void {
  if (target.checkpoint) throw invalidArgument('This RDD already has another checkpoint.');
}
