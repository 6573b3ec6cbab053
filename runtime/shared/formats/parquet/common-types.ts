// A column has one type over all the files of a read. The driver finds it from their footers, before any task runs.
import type { FileMetaData } from 'hyparquet';
import { BrazierError } from '../../errors.js';
import type { ColumnType } from '../../file-options/options.js';
import type { ScanOf, ValueKind } from '../../file-options/plans.js';
import { concurrently } from '../../file-systems/concurrently.js';
import type { InputFile } from '../../file-systems/partition-folders.js';
import type { Settings } from '../../settings/settings.js';
import { folderFieldsOf, type FolderField } from '../cells/folder-fields.js';
import { childrenOf, columnsOf, describePath, kindOfField, nameOfField, type Field } from './fields.js';
import { parquetError, readFooter } from './footer.js';

type Scan = ScanOf<'parquet'>;

/** This says where a top-level field of a row comes from. With neither, the file lacks it. */
export interface ColumnSource {
  name: string;
  column?: Field;
  folder?: FolderField;
}

/** For each path as JSON, this has the kinds that files give it, each with the first such file. */
type KindsByPath = Map<string, Map<ValueKind, string>>;

/** Each set of kinds can be read as its last one. */
const WIDENINGS: ValueKind[][] = [
  ['int', 'bigint'],
  ['int', 'bigint', 'float'],
  ['int', 'bigint', 'decimal'],
  ['date', 'timestamp'],
];

export function kindOfFolder(type: ColumnType = 'string'): ValueKind {
  return type === 'number' ? 'float' : type;
}

/** Gives the fields of a file's rows, in their order. */
export function columnSourcesOf(file: InputFile, columns: Field[], scan: Scan): ColumnSource[] {
  const columnsByName = new Map(columns.map((column) => [nameOfField(column), column]));
  const folders = new Map(folderFieldsOf(file, scan).map((folder) => [folder.name, folder]));
  const all = [...new Set([...columnsByName.keys(), ...folders.keys()])];
  return [...new Set(scan.columns ?? all)].map((name) => {
    const column = columnsByName.get(name);
    const folder = folders.get(name);
    if (!column && !folder && !scan.allowMissingColumns) {
      const problem = `${file.path} has no column ${name}. It has ${all.join(', ')}.`;
      throw new BrazierError('BAD_FILE', `${problem} To read null instead, set allowMissingColumns.`);
    }
    return column && !folder?.replaces ? { name, column } : { name, folder };
  });
}

/** Adds to a plan what its tasks need in order to agree. If the files agree already, the plan stays as it is. */
export async function withCommonTypes(scan: Scan, files: InputFile[], settings: Settings): Promise<Scan> {
  if (files.length < 2) return scan;
  const kinds: KindsByPath = new Map();
  // Most files have the same names, and one copy of those is kept.
  const distinctNames = new Map<string, string[]>();
  const namesByFile = await concurrently(files, async (file) => {
    const metadata = await readFooter(file, settings);
    const names = addKindsOfFile(kinds, file, metadata, scan);
    const key = JSON.stringify(names);
    if (!distinctNames.has(key)) distinctNames.set(key, names);
    return distinctNames.get(key)!;
  });

  const widened = [...kinds.keys()].filter((path) => kinds.get(path)!.size > 1).sort();
  const widenedColumns = widened
    .map((path): [string, ValueKind] => [path, commonKindOf(path, kinds.get(path)!)])
    .filter(([path, kind]) => changesValues(kinds.get(path)!, kind, scan));
  const allNames = scan.allowMissingColumns ? [...new Set([...new Set(namesByFile)].flat())] : undefined;
  return {
    ...scan,
    columns: scan.columns ?? allNames,
    widenedColumns: widenedColumns.length > 0 ? widenedColumns : undefined,
  };
}

/** Gives the names of the file's fields. */
function addKindsOfFile(kinds: KindsByPath, file: InputFile, metadata: FileMetaData, scan: Scan): string[] {
  const add = (path: string[], kind: ValueKind) => {
    const key = JSON.stringify(path);
    const files = kinds.get(key) ?? new Map<ValueKind, string>();
    if (!files.has(kind)) files.set(kind, file.path);
    kinds.set(key, files);
  };
  const addField = (field: Field) => {
    if (field.shape === 'leaf' && hasOnlyNulls(field, metadata)) return;
    add(field.path, kindOfField(field));
    // How a variant is shredded into columns does not show in its values.
    if (field.shape !== 'variant') childrenOf(field).forEach(addField);
  };
  try {
    const sources = columnSourcesOf(file, columnsOf(metadata), scan);
    for (const { name, column, folder } of metadata.num_rows > 0n ? sources : []) {
      if (column) addField(column);
      if (folder && folder.text !== null) add([name], kindOfFolder(folder.type));
    }
    return sources.map(({ name }) => name);
  } catch (error) {
    throw parquetError(error, file.path);
  }
}

/** A writer that saw only nulls had to guess the column's type, so that type says nothing. */
function hasOnlyNulls({ leaves: [leaf] }: Field, { row_groups: groups }: FileMetaData): boolean {
  const chunks = groups.map(({ columns }) => columns[leaf.index].meta_data);
  return leaf.kind === 'null' || chunks.every((chunk) => chunk && chunk.statistics?.null_count === chunk.num_values);
}

function commonKindOf(path: string, filesByKind: Map<ValueKind, string>): ValueKind {
  const kinds = [...filesByKind.keys()].sort();
  const widening = WIDENINGS.find((allowed) => kinds.every((kind) => allowed.includes(kind)));
  if (widening) return widening.at(-1)!;
  const types = kinds.map((kind) => `${kind} in ${filesByKind.get(kind)}`).join(' and ');
  const problem = `Column ${describePath(JSON.parse(path) as string[])} has the type ${types}.`;
  const advice = 'Read the files apart, or leave it out with columns. If a folder adds it, set partitionColumns.';
  throw new BrazierError('BAD_FILE', `${problem} ${advice}`);
}

/** Integers and floats are both numbers already, and dates and timestamps may both be Dates. */
function changesValues(kinds: Map<ValueKind, string>, common: ValueKind, scan: Scan): boolean {
  if (common === 'float') return kinds.has('bigint');
  return common !== 'timestamp' || scan.timestamps === 'bigint';
}
