import { BrazierError, messageOf } from '../../../shared/errors.js';
import { invalidOption } from '../../../shared/file-options/options.js';
import { isGlob, type GlobMatch } from '../../../shared/file-systems/glob.js';
import { inputFileOf } from '../../../shared/file-systems/list-inputs.js';
import { folderColumnsOf, type InputFile } from '../../../shared/file-systems/partition-folders.js';
import { byPath, childOf, isS3, isWithin, parentOf, relativePath } from '../../../shared/file-systems/paths.js';
import { plural } from '../../../shared/format.js';
import { findByName } from '../../../shared/sql/files/names.js';
import type { Driver } from '../../application/driver.js';
import { listSource, type SourceListing } from './list-source.js';
import type { LoggedFile } from './log-format.js';
import type { StreamTable } from './stream-table.js';

const NAMES_IN_MESSAGE = 3;

/** Upload tools, browsers and Hadoop write under these endings, and rename the file when it is complete. */
const TEMPORARY_ENDING = /\.(tmp|part|partial|filepart|crdownload|_COPYING_)$/i;

/** A source finds the files of one path that no batch has had. It goes by their names, and never by their dates. */
export class FileSource {
  private readonly table: StreamTable;
  private readonly maxFiles: number;
  /** The log's paths start below this folder. */
  private readonly root: string;
  private listing: SourceListing = { files: [], unfinished: new Map() };
  /** These files are new, and the newest comes first. */
  private waiting: GlobMatch[] = [];
  private readonly reportedChanges = new Set<string>();

  /** `tables` all read the same path. `seen` is the log's own map, which grows with each batch. */
  constructor(
    private readonly tables: StreamTable[],
    private readonly seen: ReadonlyMap<string, LoggedFile>,
    private readonly ownFolders: string[],
    private readonly driver: Driver,
  ) {
    [this.table] = tables;
    this.maxFiles = Math.min(...tables.map(({ streamOptions }) => streamOptions.maxFilesPerTrigger ?? Infinity));
    this.root = folderAbovePatterns(this.table.path);
  }

  get waitingCount(): number {
    return this.waiting.length;
  }

  /** Makes the first listing. A missing local folder is likely a typo, while on S3 a folder comes with its first file. */
  async start(): Promise<void> {
    const { path } = this.table;
    await this.refresh();
    const { notFound, files, unfinished } = this.listing;
    if (files[0]?.path === path) throw invalidOption(`readStream takes a folder or a glob, and ${path} is a file.`);
    if (!notFound || unfinished.size > 0) return;
    if (!isS3(path) && !isGlob(path)) throw notFound;
    this.driver.log.warn(`${messageOf(notFound)}. The query takes it as empty.`);
  }

  /** Lists the path again, unless the last listing still has a full batch. */
  async refresh(): Promise<void> {
    if (this.waiting.length >= this.maxFiles) return;
    const earlier = this.listing;
    this.listing = await listSource(this.table.path, this.table.base, this.driver.application.settings);
    for (const [folder, error] of this.listing.unfinished) {
      if (!earlier.unfinished.has(folder)) this.driver.log.warn(`Leaving out some files for now. ${messageOf(error)}`);
    }
    // An empty file may have just been opened for writing, and it has no rows until it grows.
    const fresh = this.listing.files.filter((file) => file.size > 0 && !this.seen.has(this.keyOf(file)));
    this.refuseOwnFiles(fresh);
    // A file that was read under a temporary name would be read again under its final one.
    this.reportTemporary(fresh.filter(hasTemporaryName));
    const complete = fresh.filter((file) => !hasTemporaryName(file));
    this.waiting = complete.sort((a, b) => timeOf(b) - timeOf(a) || byPath(b, a));
  }

  /** Warns once in a run of each file that is no longer as it was read. */
  reportChanges(): void {
    const changed = this.listing.files.filter((file) => this.hasChanged(file) && !this.reportedChanges.has(file.path));
    if (changed.length === 0) return;
    for (const { path } of changed) this.reportedChanges.add(path);
    const problem = `${describeFiles(changed.map(({ path }) => path))} changed after being read, and will not be read again.`;
    this.driver.log.warn(`${problem} Put new rows in new files, and move each into the folder once it is complete.`);
  }

  takeBatch(): InputFile[] {
    const count = Math.min(this.maxFiles, this.waiting.length);
    const files = this.waiting.splice(this.waiting.length - count).map(inputFileOf);
    this.reportUnusedFolders(files);
    return files.reverse();
  }

  /** Finds the files of a batch that an earlier run has recorded, as they are in the first listing. */
  findBatch(batchId: number, logged: LoggedFile[]): { files: InputFile[]; logged: LoggedFile[] } {
    const listed = new Map(this.listing.files.map((file) => [this.keyOf(file), file]));
    const missing = logged.filter(([key]) => !listed.has(key)).map(([key]) => childOf(this.root, key));
    if (missing.length > 0) this.reportMissing(batchId, missing);
    const files = logged.flatMap(([key]) => listed.get(key) ?? []);
    const changed = files.filter((file) => this.hasChanged(file)).map(({ path }) => path);
    if (changed.length > 0) {
      const problem = `${describeFiles(changed)} changed after batch ${batchId} was first tried.`;
      this.driver.log.warn(`${problem} Unless the sink has that batch already, it gets the new content.`);
    }
    return {
      files: files.filter(({ size }) => size > 0).map(inputFileOf),
      logged: logged.map((entry) => (listed.has(entry[0]) ? this.entryOf(listed.get(entry[0])!) : entry)),
    };
  }

  entryOf(file: InputFile): LoggedFile {
    return [this.keyOf(file), file.size, file.version];
  }

  private keyOf({ path }: InputFile): string {
    return relativePath(this.root, path);
  }

  private hasChanged(file: InputFile): boolean {
    const entry = this.seen.get(this.keyOf(file));
    if (entry === undefined) return false;
    const [, size, version] = entry;
    return size !== file.size || version !== file.version;
  }

  private reportMissing(batchId: number, paths: string[]): void {
    for (const [folder, error] of this.listing.unfinished) {
      if (paths.some((path) => isWithin(path, folder))) throw error;
    }
    const problem = `Batch ${batchId} is unfinished, and has lost ${describeFiles(paths)}.`;
    if (this.tables.every(({ streamOptions }) => streamOptions.ignoreMissingFiles)) {
      // The sink may have their rows already, so their paths stay in the log.
      return this.driver.log.warn(`${problem} A lost file counts as read. To have it read later, give it a new name.`);
    }
    const advice = 'Put the files back. To go on without their rows, set ignoreMissingFiles: true.';
    throw new BrazierError('INPUT_NOT_FOUND', `${problem} ${advice}`);
  }

  /** It warns once for each source, since a query that keeps running may meet such a file at every upload. */
  private reportTemporary(files: GlobMatch[]): void {
    if (files.length === 0) return;
    const problem = `Leaving out ${describeFiles(files.map(({ path }) => path))} for now.`;
    const reason = 'Such an ending marks a file that is still being written. It is read once it is renamed.';
    this.driver.backend.warnOnce(`temporary files in ${this.table.path}`, `${problem} ${reason}`);
  }

  /** Only a listing shows what a glob matches. */
  private refuseOwnFiles(files: GlobMatch[]): void {
    for (const folder of this.ownFolders.filter((own) => !isWithin(this.root, own))) {
      const own = files.find(({ path }) => isWithin(path, folder));
      if (!own) continue;
      const problem = `The query writes to ${folder}, and ${this.table.path} matches ${own.path}.`;
      throw new BrazierError('OUTPUT_IS_INPUT', `${problem} Write to a folder outside the source.`);
    }
  }

  /** `spark.read` adds a column for each `key=value` folder by itself, which a user may expect of a stream too. */
  private reportUnusedFolders(files: InputFile[]): void {
    const keys = new Set(files.flatMap((file) => [...folderColumnsOf(`/${this.keyOf(file)}`).keys()]));
    for (const key of [...keys].filter((each) => !this.tables.some(({ fields }) => findByName(fields, each)))) {
      const problem = `${this.table.path} has folders named ${key}=VALUE, and the stream has no column ${key}.`;
      this.driver.backend.warnOnce(problem, `${problem} To get one, name it in schema or partitionColumns.`);
    }
  }
}

function hasTemporaryName({ path }: GlobMatch): boolean {
  return TEMPORARY_ENDING.test(path);
}

function folderAbovePatterns(path: string): string {
  let folder = path;
  while (isGlob(folder)) folder = parentOf(folder);
  return folder;
}

function timeOf({ path, version, modifiedAt = 0 }: GlobMatch): number {
  return isS3(path) ? modifiedAt : Number(version);
}

function describeFiles(paths: string[]): string {
  const named = paths.slice(0, NAMES_IN_MESSAGE).join(', ');
  return paths.length > NAMES_IN_MESSAGE
    ? `${named} and ${plural(paths.length - NAMES_IN_MESSAGE, 'more file')}`
    : named;
}
