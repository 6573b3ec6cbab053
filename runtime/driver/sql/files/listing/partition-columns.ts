// Finds the columns that `key=value` folders add to a table, with their types and each file's values.
import { BrazierError } from '../../../../shared/errors.js';
import { folderColumnsOf, type InputFile } from '../../../../shared/file-systems/partition-folders.js';
import { parentOf } from '../../../../shared/file-systems/paths.js';
import { RecordProblem, quoteValue } from '../../../../shared/formats/input/bad-records.js';
import { cellReader } from '../../../../shared/table-formats/cell-reader.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import type { ScanColumn, TableFile } from '../../../../shared/sql/files/plans.js';
import { settleTextType, typeOfText, widenTextType } from '../../../../shared/table-formats/text-types.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';

export interface Listing {
  files: TableFile[];
  partitionColumns: ScanColumn[];
}

/** A partition column has the type that `declared` gives it, or else the one that all its values certainly have. */
export function listingOf(listed: InputFile[], declared: Field[]): Listing {
  const folders = listed.map(({ path }) => folderColumnsOf(path));
  const keys = keysOf(folders.flatMap((columns) => [...columns.keys()]));
  const files = listed.map(({ path, size, version }): TableFile => ({ path, size, version, folderValues: [] }));
  const partitionColumns = keys.map((key, folderIndex) => {
    const values = folders.map((columns) => columns.get(key) || null);
    const field = findByName(declared, key) ?? { name: key, type: typeOfValues(values) };
    const read = valueReader(field);
    for (const [index, file] of files.entries()) file.folderValues.push(read(values[index], file.path));
    // Only a folder that is below the given path, for every file, stands for a column of the files.
    const prefersFile = listed.some(({ outerKeys }, index) => !folders[index].has(key) || outerKeys?.includes(key));
    return { ...field, folderIndex, prefersFile };
  });
  return { files, partitionColumns };
}

function keysOf(allKeys: string[]): string[] {
  const keys = [...new Set(allKeys)];
  for (const key of keys) {
    const first = keys.find((other) => other.toLowerCase() === key.toLowerCase());
    if (first === key) continue;
    const problem = `There are folders named ${first}= and ${key}=, and the names of columns ignore case.`;
    throw new BrazierError('BAD_FILE', `${problem} Rename the folders, or read them apart.`);
  }
  return keys;
}

function typeOfValues(values: (string | null)[]): string {
  let type: string | undefined;
  for (const value of new Set(values)) {
    if (value !== null) type = widenTextType(type, typeOfText(value));
  }
  return settleTextType(type);
}

function valueReader(field: Field): (value: string | null, path: string) => string | null {
  const read = cellReader(parseType(field.type));
  return (value, path) => {
    try {
      return value === null ? null : read(value);
    } catch (error) {
      if (!(error instanceof RecordProblem)) throw error;
      throw new BrazierError(
        'BAD_FILE',
        `${parentOf(path)}: In column ${field.name}, ${quoteValue(value!)} ${error.text}`,
      );
    }
  };
}
