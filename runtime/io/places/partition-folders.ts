// Hive's layout, which Spark and DuckDB share: a column's value is a folder named `key=value`.
import { parentOf, segmentsOf, unescapePercent } from './paths.js';

const NULL_VALUE = '__HIVE_DEFAULT_PARTITION__';

export type FolderColumns = Map<string, string | null>;

export function folderColumnsOf(file: string): FolderColumns {
  const columns: FolderColumns = new Map();
  for (const segment of segmentsOf(parentOf(file)).segments) {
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
