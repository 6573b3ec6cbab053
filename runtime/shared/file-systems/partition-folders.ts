// In Hive's layout, which Spark and DuckDB share, a column's value is a folder named `key=value`.
import type { FileInfo } from './file-system.js';
import { parentOf, segmentsOf, unescapePercent } from './paths.js';

const NULL_VALUE = '__HIVE_DEFAULT_PARTITION__';

type FolderColumns = Map<string, string | null>;

/** This is a file that a reader reads. */
export interface InputFile extends FileInfo {
  /**
   * The keys of the `key=value` folders at or above the path that the user gave, if there are any. Such a folder
   * adds its field only where the file has no column of that name. A folder below that path replaces the column.
   */
  outerKeys?: string[];
}

/** Gives the decoded key and value of each `key=value` folder in a file's path. The deepest folder of a key wins. */
export function folderColumnsOf(file: string): FolderColumns {
  return columnsOfSegments(segmentsOf(parentOf(file)).segments);
}

export function outerKeysOf(file: string, givenFolder: string): string[] {
  if (!givenFolder.includes('=')) return [];
  const outer = segmentsOf(givenFolder).segments;
  const innerColumns = columnsOfSegments(segmentsOf(parentOf(file)).segments.slice(outer.length));
  return [...columnsOfSegments(outer).keys()].filter((key) => !innerColumns.has(key));
}

function columnsOfSegments(segments: string[]): FolderColumns {
  const columns: FolderColumns = new Map();
  for (const segment of segments) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(segment) ?? [];
    if (key !== undefined) columns.set(unescapePercent(key), value === NULL_VALUE ? null : unescapePercent(value));
  }
  return columns;
}

export function folderNameOf(key: string, value: string | null): string {
  return `${escape(key)}=${value === null || value === '' ? NULL_VALUE : escape(value)}`;
}

function escape(text: string): string {
  // eslint-disable-next-line no-control-regex
  const special = /[\0-\x1f\x7f"#%'*,/:=?\\[\]^{}]|^\./g;
  return text.replace(special, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}
