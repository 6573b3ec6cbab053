// This turns the cells of a record into a row, by the file's header, the user's columns and the file's folders.
import type { ColumnType } from '../../file-options/options.js';
import type { ScanOf } from '../../file-options/plans.js';
import type { CsvDialect } from '../../file-options/table-options.js';
import { plural } from '../../format.js';
import { converterOf, type Converter } from '../cells/convert.js';
import { copyOfFolderValue, folderValueOf, type FolderField } from '../cells/folder-fields.js';
import { RecordProblem, quoteValue } from '../input/bad-records.js';
import { compileRowMaker } from '../input/rows.js';
import type { TextInput } from '../input/text-input.js';
import { warnOfCutDigits } from '../input/warnings.js';
import { normalName, type Layout, type WantedColumns } from './header.js';

export type RowMaker = (cells: string[]) => object;

/** This says where a field of a row comes from. With neither a cell nor a folder, the file lacks it, and it is null. */
interface FieldSource {
  name: string;
  /** It is undefined if the text stays as it is. */
  type: ColumnType | undefined;
  cell?: number;
  folder?: FolderField;
}

/** Tells which of the user's columns a file's header must have, and which it may have. */
export function wantedColumnsOf({ columns }: CsvDialect, folders: FolderField[]): WantedColumns {
  const names = Object.keys(columns ?? {});
  return {
    all: names.filter((name) => !folderNamed(folders, name)?.replaces),
    required: names.filter((name) => !folderNamed(folders, name)),
  };
}

function folderNamed(folders: FolderField[], name: string): FolderField | undefined {
  return folders.find((folder) => normalName(folder.name) === normalName(name));
}

function fieldSourcesOf(header: string[], scan: ScanOf<'csv'>, folders: FolderField[]): FieldSource[] {
  const { columns } = scan.dialect;
  const sourceOf = (name: string, type: ColumnType | undefined, cell: number, folder?: FolderField): FieldSource =>
    cell < 0 || folder?.replaces ? { name, type, folder } : { name, type, cell };
  if (columns) {
    const normalHeader = header.map(normalName);
    return Object.entries({ ...columns, ...scan.partitionColumns }).map(([name, type]) =>
      sourceOf(name, type, normalHeader.indexOf(normalName(name)), folderNamed(folders, name)),
    );
  }
  const cells = new Map(header.map((name, cell) => [name, cell]));
  return [...new Set([...header, ...folders.map(({ name }) => name)])].map((name) => {
    const folder = folders.find((candidate) => candidate.name === name);
    return sourceOf(name, folder?.type, cells.get(name) ?? -1, folder);
  });
}

export function rowMakerOf(input: TextInput, layout: Layout, scan: ScanOf<'csv'>, folders: FolderField[]): RowMaker {
  const { names, syntax } = layout;
  const { dialect } = scan;
  const onCutDigits = warnOfCutDigits(input.task);
  const sources = fieldSourcesOf(names, scan, folders);
  const readers = sources.map((source) =>
    source.cell === undefined
      ? constantReader(source, input.range.path, onCutDigits)
      : cellReader(source, { ...dialect, delimiter: syntax.delimiter }, onCutDigits),
  );
  const fields = sources.map(({ name, cell }, i): [string, string] => {
    const text = cell === undefined ? '' : `cells[${cell}]`;
    return [name, readers[i] ? `readers[${i}](${text})` : text];
  });
  const make = compileRowMaker<(...args: unknown[]) => object>(['cells', 'readers'], fields);
  return (cells) => {
    if (cells.length === names.length) return make(cells, readers);
    const isShort = cells.length < names.length;
    if (isShort && dialect.allowMissingColumns) return make(cells, readers);
    const row = quoteValue(cells.join(syntax.delimiter));
    const problem = `The row has ${plural(cells.length, 'cell')}, not ${names.length}: ${row}.`;
    const advice = 'Check delimiter and skipRows, and that cells which hold a delimiter are quoted.';
    throw new RecordProblem(
      `${problem} ${advice}${isShort ? ' To fill short rows with null, set allowMissingColumns.' : ''}`,
    );
  };
}

function constantReader({ type, folder }: FieldSource, path: string, onCutDigits: () => void): () => unknown {
  if (!folder) return () => null;
  // Rows that have no types hold only strings, so there a folder's null is an empty string.
  const value = type === undefined ? (folder.text ?? '') : folderValueOf({ ...folder, type }, path, onCutDigits);
  return () => copyOfFolderValue(value);
}

/** Gives undefined if the cell's text is the value. */
function cellReader({ name, type }: FieldSource, dialect: CsvDialect, onCutDigits: () => void): Converter | undefined {
  const convert = type && withColumnInErrors(name, converterOf(type, dialect, onCutDigits));
  if (dialect.nullValue === undefined && !dialect.allowMissingColumns) return convert;
  const nullValues = new Set([dialect.nullValue ?? []].flat());
  const trims = type !== undefined && type !== 'string';
  return (cell: string | undefined) => {
    if (cell === undefined || nullValues.has(cell) || (trims && nullValues.has(cell.trim()))) return null;
    return convert ? convert(cell) : cell;
  };
}

function withColumnInErrors(column: string, convert: Converter): Converter {
  return (cell) => {
    try {
      return convert(cell);
    } catch (error) {
      throw error instanceof RecordProblem
        ? new RecordProblem(`In column ${column}, ${quoteValue(cell)} ${error.text}`)
        : error;
    }
  };
}
