import { parquetMetadata, parquetSchema, type ColumnMetaData, type FileMetaData, type RowGroup } from 'hyparquet';
import { BrazierError, messageOf } from '../../errors.js';
import { BATCH_SIZE } from '../../values/column.js';
import type { FileTask } from '../file-task.js';
import { openRawSource, readFully } from '../input/byte-source.js';
import { compileRowMaker } from '../input/rows.js';
import { folderColumnsOf } from '../places/partition-folders.js';
import type { FileRange, ScanOf } from '../plans.js';
import { pagesOf } from './columns.js';
import { parsersFor } from './leaves.js';

type Page = ArrayLike<unknown>;
type RowMaker = (pages: Page[], starts: number[], i: number, constants: unknown[]) => object;

const FOOTER_BYTES = 8;

/** A range has the row groups that begin in it. */
export function* readParquet(range: FileRange, scan: ScanOf<'parquet'>, task: FileTask): Generator<object[]> {
  try {
    yield* rowsOf(range, scan, task);
  } catch (error) {
    if (error instanceof BrazierError || (error as NodeJS.ErrnoException).syscall) throw error;
    throw new BrazierError('BAD_FILE', `${range.path} is damaged, or cannot be read as Parquet: ${messageOf(error)}.`);
  }
}

function* rowsOf(range: FileRange, scan: ScanOf<'parquet'>, task: FileTask): Generator<object[]> {
  const { path } = range;
  const metadata = readMetadata(range, task);
  const root = parquetSchema(metadata);
  const folders = folderColumnsOf(path);
  const all = [...new Set([...root.children.map(({ element }) => element.name), ...folders.keys()])];
  const names = [...new Set(scan.columns ?? all)];
  const missing = names.find((name) => !all.includes(name));
  if (missing !== undefined) {
    throw new BrazierError('BAD_FILE', `${path} has no column ${missing}. It has ${all.join(', ')}.`);
  }
  const columns = root.children.filter(({ element }) => names.includes(element.name) && !folders.has(element.name));
  const makeRow = compileRowMaker<RowMaker>(
    ['pages', 'starts', 'i', 'constants'],
    names.map((name) => {
      const index = columns.findIndex(({ element }) => element.name === name);
      return [
        name,
        index < 0 ? `constants[${[...folders.keys()].indexOf(name)}]` : `pages[${index}][starts[${index}] + i] ?? null`,
      ];
    }),
  );
  const parsers = parsersFor(scan.timestamps, warnOfRounding(task));

  for (const group of metadata.row_groups.filter((candidate) => beginsIn(range, candidate))) {
    const sources = columns.map((column) => {
      const chunks = group.columns
        .map((chunk) => chunk.meta_data!)
        .filter((meta) => meta.path_in_schema[0] === column.element.name)
        .map((meta) => ({ meta, bytes: readBytes(range, startOf(meta), Number(meta.total_compressed_size), task) }));
      return pagesOf(root, column, chunks, parsers);
    });
    yield* zipPages(sources, Number(group.num_rows), makeRow, [...folders.values()]);
  }
}

function warnOfRounding(task: FileTask): () => void {
  let warned = false;
  return () => {
    if (!warned)
      task.warn('timestamps', "Timestamps are cut to milliseconds. To keep them whole, set timestamps: 'bigint'.");
    warned = true;
  };
}

function* zipPages(sources: Iterator<Page>[], rowCount: number, makeRow: RowMaker, constants: unknown[]) {
  const pages = sources.map((): Page => []);
  const starts = sources.map(() => 0);
  for (let left = rowCount; left > 0;) {
    let count = Math.min(left, BATCH_SIZE);
    for (const [column, source] of sources.entries()) {
      while (starts[column] === pages[column].length) {
        const next = source.next();
        if (next.done) throw new Error('a column has fewer values than its row group has rows');
        pages[column] = next.value;
        starts[column] = 0;
      }
      count = Math.min(count, pages[column].length - starts[column]);
    }
    const rows: object[] = [];
    for (let i = 0; i < count; i++) rows.push(makeRow(pages, starts, i, constants));
    for (let column = 0; column < starts.length; column++) starts[column] += count;
    left -= count;
    yield rows;
  }
}

function startOf({ dictionary_page_offset: dictionary, data_page_offset: data }: ColumnMetaData): number {
  return Number(dictionary && (dictionary < data || !data) ? dictionary : data);
}

function beginsIn({ start, end }: FileRange, { columns, num_rows }: RowGroup): boolean {
  if (num_rows === 0n) return false;
  const offset = startOf(columns[0].meta_data!);
  return start <= offset && offset < end;
}

function readMetadata(range: FileRange, task: FileTask): FileMetaData {
  const { path, size } = range;
  const footer = readBytes(range, Math.max(0, size - FOOTER_BYTES), Math.min(size, FOOTER_BYTES), task);
  if (footer.toString('latin1', 4) !== 'PAR1' || footer.readUInt32LE() > size - FOOTER_BYTES) {
    throw new BrazierError('BAD_FILE', `${path} is not Parquet, or is cut short or encrypted.`);
  }
  const length = footer.readUInt32LE() + FOOTER_BYTES;
  return parquetMetadata(readBytes(range, size - length, length, task).buffer as ArrayBuffer);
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
