// This is the driver's side of `badRecordsPath`. Tasks may send a record many times, and its file holds it once.
import { BrazierError, messageOf } from '../../shared/errors.js';
import { invalidOption, type RecordReadOptions } from '../../shared/file-options/options.js';
import { fileSystemFor } from '../../shared/file-systems/file-system.js';
import { separatePaths } from '../../shared/file-systems/input-paths.js';
import type { InputListing } from '../../shared/file-systems/list-inputs.js';
import { isVisibleWithin, isWithin, resolvePath } from '../../shared/file-systems/paths.js';
import type { KeptRecord } from '../../shared/formats/input/kept-records.js';
import type { Settings } from '../../shared/settings/settings.js';

export interface SkipOptions {
  max: number;
  badRecordsFolder?: string;
}

/** Gives undefined if a bad record should fail the job. */
export function skipOptionsOf(options: Omit<RecordReadOptions, 'partitionColumns'>): SkipOptions | undefined {
  const { onBadRecord, badRecordsPath, maxBadRecords: max = Infinity } = options;
  if (badRecordsPath === undefined) return onBadRecord === 'skip' ? { max } : undefined;
  if (onBadRecord === 'fail') throw invalidOption("badRecordsPath keeps skipped records, but onBadRecord is 'fail'.");
  return { max, badRecordsFolder: resolvePath(badRecordsPath) };
}

/** The next run would take the kept records for input. */
export async function refuseBadRecordsInInput(listing: InputListing, settings: Settings): Promise<void> {
  const { paths, files, badRecordsFolder } = listing;
  if (badRecordsFolder === undefined) return;
  const given = await separatePaths(paths.list, paths.base, settings);
  const isListed = files.some(({ path }) => isWithin(path, badRecordsFolder));
  if (!isListed && !given.some((path) => isVisibleWithin(badRecordsFolder, path))) return;
  throw invalidOption(`badRecordsPath ${badRecordsFolder} overlaps the files that are read. Choose another folder.`);
}

export class BadRecordFiles {
  /** This has the last merge of each file that is being written, as the merges of one file must take turns. */
  private readonly merges = new Map<string, Promise<void>>();

  constructor(private readonly settings: Settings) {}

  async add(path: string, records: KeptRecord[]): Promise<void> {
    const mergeNow = () => this.merge(path, records);
    const merge = this.merges.get(path)?.then(mergeNow, mergeNow) ?? mergeNow();
    this.merges.set(path, merge);
    try {
      await merge;
    } catch (error) {
      const problem = `Bad records cannot be kept in ${path}: ${messageOf(error)}`;
      throw new BrazierError('BAD_RECORDS_NOT_KEPT', problem, { cause: error });
    } finally {
      if (this.merges.get(path) === merge) this.merges.delete(path);
    }
  }

  private async merge(path: string, records: KeptRecord[]): Promise<void> {
    const fileSystem = await fileSystemFor(path, this.settings);
    const lines = (await fileSystem.readIfExists(path))?.toString().split('\n') ?? [];
    const stored = lines.filter((line) => line !== '').map((line) => JSON.parse(line) as KeptRecord);
    // The text counts too, because the input may have been replaced by another file of the same name.
    const keyOf = ({ offset, record, base64 }: KeptRecord) => `${offset} ${base64 ?? record}`;
    const known = new Set(stored.map(keyOf));
    const added = records.filter((record) => !known.has(keyOf(record)));
    if (added.length === 0) return;
    const all = [...stored, ...added].sort((a, b) => a.offset - b.offset);
    await fileSystem.write(path, all.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }
}
