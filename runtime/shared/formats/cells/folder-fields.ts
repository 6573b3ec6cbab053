import { BrazierError } from '../../errors.js';
import type { ColumnType, PartitionReadOptions } from '../../file-options/options.js';
import { folderColumnsOf, type InputFile } from '../../file-systems/partition-folders.js';
import { RecordProblem, quoteValue } from '../input/bad-records.js';
import { converterOf } from './convert.js';

/** This is a field that a `key=value` folder adds to each record of a file. */
export interface FolderField {
  name: string;
  /**
   * This is the folder's decoded value. It is null for Hive's default partition, and if the path has no such folder.
   */
  text: string | null;
  type: ColumnType | undefined;
  /** This says whether the field takes the place of the file's own column of that name. Otherwise that column stays. */
  replaces: boolean;
}

/** Gives the fields of the folders in a file's path, and those of `partitionColumns` that the path lacks. */
export function folderFieldsOf(file: InputFile, { partitionColumns }: PartitionReadOptions): FolderField[] {
  const folders = folderColumnsOf(file.path);
  const types = new Map(Object.entries(partitionColumns ?? {}));
  return [...new Set([...folders.keys(), ...types.keys()])].map((name) => ({
    name,
    text: folders.get(name) ?? null,
    type: types.get(name),
    replaces: folders.has(name) && !file.outerKeys?.includes(name),
  }));
}

/** A value that does not fit its type would make every record of the file bad, so it fails the read. */
export function folderValueOf({ name, text, type }: FolderField, path: string, onCutDigits: () => void): unknown {
  if (text === null || type === undefined) return text;
  try {
    return converterOf(type, {}, onCutDigits)(text);
  } catch (error) {
    if (!(error instanceof RecordProblem)) throw error;
    throw new BrazierError('BAD_FILE', `${path}: In the folder of ${name}, ${quoteValue(text)} ${error.text}`);
  }
}

/** Each record gets a Date of its own, as a user's function may change it. */
export function copyOfFolderValue(value: unknown): unknown {
  return value instanceof Date ? new Date(value) : value;
}
