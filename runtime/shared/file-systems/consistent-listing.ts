// Keeps readers from listing a folder whose save is half published. A listing takes many steps, and a commit may run
// between them. So the state of each folder is noted before it is listed, and compared once the listing is done.
import { setTimeout as sleep } from 'node:timers/promises';
import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { concurrently } from './concurrently.js';
import type { Entry, FileSystem } from './file-system.js';
import { isHidden, isStaging, nameOf, parentOf, segmentsOf } from './paths.js';
import { describeProcess, isKnownDead } from './process-identity.js';
import { isDenied } from './s3-errors.js';
import {
  CONTROL_FOLDER,
  enclosingTablesOf,
  progressOf,
  readIntents,
  SUCCESS_FILE,
  successFileOf,
  type Intent,
} from './save-intent.js';

const PAUSE_MS = 50;
/** A reader waits for a running commit for this share of `spark.files.lockTimeout`. */
const SHARE_OF_LOCK_TIMEOUT_TO_WAIT = 0.25;
const MIN_ATTEMPTS = 3;
/** A folder with fewer entries is listed in one request. */
const PAGE_ENTRIES = 1000;

/** A reader gets this for a folder whose commit has not ended. */
export class UnfinishedSaveError extends BrazierError {
  /** The mode is unknown if the save has no intent. */
  readonly mode?: Intent['mode'];

  constructor(
    readonly folder: string,
    intent?: Intent,
  ) {
    const writer = intent ? `, by ${describeProcess(intent.writer)},` : '';
    const advice = `If it is still running, read later. If not, run the job again, or run: brazier recover ${folder}`;
    super('UNFINISHED_SAVE', `A save to ${folder}${writer} is unfinished. ${advice}`);
    this.mode = intent?.mode;
  }
}

/** Interrupts a listing that met a commit. */
class MetCommit extends Error {
  constructor(
    readonly folder: string,
    readonly intent?: Intent,
  ) {
    super(`A commit to ${folder} is under way.`);
  }
}

/** Runs `list`, again if need be, until it has seen each saved folder wholly before or wholly after a commit. */
export async function listConsistently<File>(
  fileSystem: FileSystem,
  settings: Settings,
  list: (fileSystem: FileSystem) => Promise<File[]>,
): Promise<File[]> {
  const deadline = performance.now() + settings['spark.files.lockTimeout'] * SHARE_OF_LOCK_TIMEOUT_TO_WAIT;
  for (let attempt = 1; ; attempt++) {
    try {
      return await new WatchedListing(fileSystem).run(list);
    } catch (error) {
      if (!(error instanceof MetCommit)) throw error;
      const hasWaitedEnough = attempt >= MIN_ATTEMPTS && performance.now() > deadline;
      const { folder, intent } = error;
      if (hasWaitedEnough || (intent && isKnownDead(intent.writer))) throw new UnfinishedSaveError(folder, intent);
      await sleep(PAUSE_MS * Math.min(attempt, 10));
    }
  }
}

class WatchedListing {
  private readonly statesBefore = new Map<string, Promise<string>>();
  /** A file in one of these folders needs no second look, as the folder's state was noted before the first. */
  private readonly watchedParents = new Set<string>();
  /** This folder holds nothing but the hidden files of its first save. */
  private unpublishedFolder?: string;

  constructor(private readonly fileSystem: FileSystem) {}

  async run<File>(list: (fileSystem: FileSystem) => Promise<File[]>): Promise<File[]> {
    const watched: FileSystem = Object.create(this.fileSystem) as FileSystem;
    watched.stat = (path) => this.stat(path);
    watched.list = (folder) => this.list(folder);
    const [outcome] = await Promise.allSettled([list(watched)]);
    if (outcome.status === 'rejected' && outcome.reason instanceof MetCommit) throw outcome.reason;
    // A commit may also be the cause of a failure, such as a pattern that matches nothing.
    await this.compareStates();
    const foundNothing = outcome.status === 'rejected' || outcome.value.length === 0;
    if (foundNothing && this.unpublishedFolder) throw new UnfinishedSaveError(this.unpublishedFolder);
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  private async stat(path: string): Promise<Entry | undefined> {
    const folder = parentOf(path);
    const wasWatched = this.watchedParents.has(folder);
    const entry = await this.fileSystem.stat(path);
    if (wasWatched || entry?.isFolder || segmentsOf(path).segments.length === 0) return entry;
    await this.watch([folder, ...enclosingTablesOf(folder)]);
    this.watchedParents.add(folder);
    return this.fileSystem.stat(path);
  }

  private async list(folder: string): Promise<Entry[]> {
    const tables = enclosingTablesOf(folder);
    await this.watch(tables);
    // Most partition folders were never saved to by themselves, and one request shows that.
    if (tables.length > 0) {
      const entries = await this.fileSystem.list(folder);
      if (entries.length < PAGE_ENTRIES && !entries.some(mayBelongToSave)) return entries;
    }
    await this.watch([folder]);
    const entries = await this.fileSystem.list(folder);
    if (await this.hasOnlyStagedFiles(folder, entries)) this.unpublishedFolder = folder;
    return entries;
  }

  private async hasOnlyStagedFiles(folder: string, entries: Entry[]): Promise<boolean> {
    if (entries.some(({ path }) => !isHidden(path) || nameOf(path) === SUCCESS_FILE)) return false;
    const staged = entries.find(({ path }) => nameOf(path) === CONTROL_FOLDER || isStaging(path, folder));
    // Some S3 servers go on listing a folder after its last key is removed.
    return staged !== undefined && (await this.fileSystem.stat(staged.path)) !== undefined;
  }

  private async watch(folders: string[]): Promise<void> {
    for (const folder of folders) {
      if (!this.statesBefore.has(folder)) this.statesBefore.set(folder, this.stateOf(folder));
      await this.statesBefore.get(folder);
    }
  }

  private async compareStates(): Promise<void> {
    await concurrently([...this.statesBefore], async ([folder, before]) => {
      if ((await before) !== (await this.stateOf(folder))) throw new MetCommit(folder);
    });
  }

  /** Gives a text that every commit changes. It throws if the folder is half published. */
  private async stateOf(folder: string): Promise<string> {
    try {
      // The intent is read first. Otherwise a commit that ends between the two looks would go unseen.
      const intents = await readIntents(this.fileSystem, folder);
      const successFile = await this.fileSystem.statFile(successFileOf(folder));
      for (const intent of intents) {
        if (!successFile) throw new MetCommit(folder, intent);
        const { isCommitted, published } = await progressOf(this.fileSystem, folder, intent);
        if (isCommitted) break;
        if (published.length > 0) throw new MetCommit(folder, intent);
      }
      return JSON.stringify([intents.map(({ saveId }) => saveId), successFile?.saveId, successFile?.version]);
    } catch (error) {
      // A reader may have the right to read some files, and none to look around them.
      if (isDenied(error)) return 'unknown';
      throw error;
    }
  }
}

function mayBelongToSave({ path, isFolder }: Entry): boolean {
  return isFolder || nameOf(path) === SUCCESS_FILE;
}
