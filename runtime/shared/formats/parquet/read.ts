import type { FileMetaData, RowGroup } from 'hyparquet';
import type { FileRange, ScanOf } from '../../file-options/plans.js';
import { BATCH_SIZE } from '../../values/column.js';
import type { FileTask } from '../access/file-task.js';
import { copyOfFolderValue, folderValueOf } from '../cells/folder-fields.js';
import { openRawSource, readFully } from '../input/byte-source.js';
import { compileRowMaker } from '../input/rows.js';
import { warnOnce } from '../input/warnings.js';
import { calendarOf } from './calendar.js';
import { columnSourcesOf, kindOfFolder, type ColumnSource } from './common-types.js';
import { columnsOf, nameOfField, type Field } from './fields.js';
import { flatValues } from './flat-column.js';
import { footerLengthOf, parquetError, parseFooter, TRAILER_BYTES, startOf } from './footer.js';
import { conversionOf, widenerOf, type ConversionContext } from './leaves.js';
import { nestedValues, refuseRepeatedNames } from './nested-column.js';
import type { Values } from './pages.js';

/** Makes the row at `i` of the current page of each column. `starts` has the place of row 0 in each page. */
type RowMaker = (pages: Values[], starts: number[], i: number) => object;

const CUT_DIGITS_WARNING = "Timestamps are cut to milliseconds. To keep them whole, set timestamps: 'bigint'.";

/** A range has the row groups that begin in it. */
export function* readParquet(range: FileRange, scan: ScanOf<'parquet'>, task: FileTask): Generator<object[]> {
  try {
    yield* rowsOf(range, scan, task);
  } catch (error) {
    throw parquetError(error, range.path);
  }
}

function* rowsOf(range: FileRange, scan: ScanOf<'parquet'>, task: FileTask): Generator<object[]> {
  const metadata = readMetadata(range, task);
  const context: ConversionContext = {
    timestamps: scan.timestamps,
    calendar: calendarOf(metadata),
    widenedColumns: new Map(scan.widenedColumns),
    onCutDigits: warnOnce(task, CUT_DIGITS_WARNING),
    onInvalidText: warnOnce(task, `${range.path} has strings that are not UTF-8, whose bytes are read as U+FFFD.`),
  };
  const allColumns = columnsOf(metadata);
  refuseRepeatedNames(allColumns.filter((column) => scan.columns?.includes(nameOfField(column)) ?? true));
  const sources = columnSourcesOf(range, allColumns, scan);
  const columns = sources.flatMap(({ column }) => column ?? []);
  const makeRow = rowMakerOf(sources, columns, range.path, context);

  for (const group of metadata.row_groups.filter((candidate) => beginsIn(range, candidate))) {
    const rowCount = Number(group.num_rows);
    const values = columns.map((column) => {
      const chunks = column.leaves.map((leaf) => {
        const chunk = group.columns[leaf.index].meta_data!;
        const bytes = readBytes(range, startOf(chunk), Number(chunk.total_compressed_size), task);
        return { leaf, conversion: conversionOf(leaf, context), codec: chunk.codec, encodings: chunk.encodings, bytes };
      });
      return column.shape === 'leaf' ? flatValues(chunks[0]) : nestedValues(column, chunks, rowCount, context);
    });
    yield* zipPages(values, rowCount, makeRow);
  }
}

function rowMakerOf(sources: ColumnSource[], columns: Field[], path: string, context: ConversionContext): RowMaker {
  const constants = sources.map(({ name, folder }) => {
    if (!folder) return null;
    const value = folderValueOf(folder, path, context.onCutDigits);
    const widen = widenerOf({ kind: kindOfFolder(folder.type), path: [name] }, context);
    return widen && value !== null ? widen(value) : value;
  });
  const indexes = new Map(columns.map((column, index) => [column, index]));
  const fields = sources.map(({ name, column }, i): [string, string] => {
    if (!column) return [name, `copy(constants[${i}])`];
    return [name, `pages[${indexes.get(column)}][starts[${indexes.get(column)}] + i]`];
  });
  const make = compileRowMaker<(...args: unknown[]) => object>(['pages', 'starts', 'i', 'constants', 'copy'], fields);
  return (pages, starts, i) => make(pages, starts, i, constants, copyOfFolderValue);
}

/** The pages of different columns end at different rows. */
function* zipPages(columns: Iterator<Values>[], rowCount: number, makeRow: RowMaker): Generator<object[]> {
  const pages = columns.map((): Values => []);
  const starts = columns.map(() => 0);
  for (let left = rowCount; left > 0;) {
    let count = Math.min(left, BATCH_SIZE);
    for (const [column, source] of columns.entries()) {
      while (starts[column] === pages[column].length) {
        const next = source.next();
        if (next.done) throw new Error('a column has fewer values than its row group has rows');
        pages[column] = next.value;
        starts[column] = 0;
      }
      count = Math.min(count, pages[column].length - starts[column]);
    }
    const rows: object[] = [];
    for (let i = 0; i < count; i++) rows.push(makeRow(pages, starts, i));
    for (let column = 0; column < starts.length; column++) starts[column] += count;
    left -= count;
    yield rows;
  }
}

function beginsIn({ start, end, size }: FileRange, { columns, num_rows }: RowGroup): boolean {
  if (num_rows === 0n) return false;
  const offset = startOf(columns[0].meta_data!);
  // No range would take such a group, and its rows would be lost without a word.
  if (offset < 0 || offset >= size) throw new Error('it points past its end');
  return start <= offset && offset < end;
}

function readMetadata(range: FileRange, task: FileTask): FileMetaData {
  const lastBytes = (length: number) => readBytes(range, range.size - length, length, task);
  const trailer = lastBytes(Math.min(range.size, TRAILER_BYTES));
  return parseFooter(range, lastBytes(footerLengthOf(range, trailer)));
}

function readBytes(range: FileRange, start: number, length: number, task: FileTask): Buffer {
  if (start + length > range.size) throw new Error('it points past its end');
  const source = openRawSource(range, start, start + length, task);
  try {
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readFully(source, bytes) < length) throw new Error('it has shrunk since it was listed');
    task.count('inputBytes', length);
    return bytes;
  } finally {
    source.close();
  }
}
