import { BrazierError } from '../../errors.js';
import { plural } from '../../format.js';
import type { FileTask } from '../file-task.js';
import { Flaw, shown, type BadRecords } from '../input/bad-records.js';
import { ENCODING_ADVICE, notInEncoding } from '../input/encodings.js';
import { lineEnd } from '../input/lines.js';
import { compileRowMaker } from '../input/rows.js';
import { TextInput } from '../input/text-input.js';
import { folderColumnsOf, type FolderColumns } from '../places/partition-folders.js';
import type { FileRange, ScanOf } from '../plans.js';
import type { CsvDialect } from '../table-options.js';
import { recordBlocks } from './blocks.js';
import { cellsOf, isEmptyRow, unspaced } from './cells.js';
import { converterOf, type Converter } from './convert.js';
import { normalName, readLayout, type Layout } from './layout.js';
import { endsInside, recordEnd } from './quotes.js';

type RowMaker = (cells: string[]) => object;

export function* readCsv(range: FileRange, scan: ScanOf<'csv'>, bad: BadRecords, task: FileTask): Generator<object[]> {
  const { dialect } = scan;
  const input = new TextInput(range, scan.encoding, task);
  const folders = folderColumnsOf(range.path);
  const wanted = Object.keys(dialect.columns ?? {}).filter((name) => folderOf(folders, name) === undefined);
  const window = input.open(0, range.start === 0 ? range.end : 0);
  try {
    const layout = readLayout(input, window, dialect, wanted);
    if (!layout) return;
    const parser = new BlockParser(input, layout, rowMakerOf(layout, dialect, folders), dialect.multiLine ?? true);
    for (const { bytes, offset } of recordBlocks(input, window, layout.delimiter.charCodeAt(0), parser.multiLine)) {
      yield parser.allAtOnce(bytes) ?? parser.oneByOne(bytes, offset, bad);
    }
  } finally {
    window.close();
  }
}

function folderOf(folders: FolderColumns, name: string): string | undefined {
  return [...folders.keys()].find((key) => normalName(key) === normalName(name));
}

function rowMakerOf({ names, delimiter }: Layout, dialect: CsvDialect, folders: FolderColumns): RowMaker {
  const converters: Converter[] = [];
  const constants = [...folders.values()].map((value) => value ?? '');
  const folderCell = (key: string) => `constants[${[...folders.keys()].indexOf(key)}]`;
  let fields: [string, string][];
  if (dialect.columns) {
    fields = Object.entries(dialect.columns).map(([name, type], i) => {
      const folder = folderOf(folders, name);
      const index = names.findIndex((candidate) => normalName(candidate) === normalName(name));
      converters.push(naming(name, converterOf(type, folder ? {} : dialect, folder ? ',' : delimiter)));
      return [name, `converters[${i}](${folder ? folderCell(folder) : `cells[${index}]`})`];
    });
  } else {
    fields = names.map((name, i) => [name, `cells[${i}]`]);
    for (const key of folders.keys()) fields.push([key, folderCell(key)]);
  }
  const make = compileRowMaker<(...args: unknown[]) => object>(['cells', 'converters', 'constants'], fields);
  return (cells) => {
    if (cells.length === names.length) return make(cells, converters, constants);
    const problem = `The row has ${plural(cells.length, 'cell')}, not ${names.length}: ${shown(cells.join(delimiter))}.`;
    throw new Flaw(`${problem} Check delimiter and skipRows, and that cells which hold a delimiter are quoted.`);
  };
}

function naming(column: string, convert: Converter): Converter {
  return (cell) => {
    try {
      return convert(cell);
    } catch (error) {
      throw error instanceof Flaw ? new Flaw(`In column ${column}, ${shown(cell)} ${error.text}`) : error;
    }
  };
}

class BlockParser {
  constructor(
    private readonly input: TextInput,
    private readonly layout: Layout,
    private readonly makeRow: RowMaker,
    readonly multiLine: boolean,
  ) {}

  /** Undefined if any record is bad. */
  allAtOnce(bytes: Buffer): object[] | undefined {
    try {
      return this.parse(bytes);
    } catch (error) {
      if (error instanceof Flaw) return undefined;
      throw error;
    }
  }

  oneByOne(bytes: Buffer, offset: number, bad: BadRecords): object[] {
    const delimiter = this.layout.delimiter.charCodeAt(0);
    const rows: object[] = [];
    for (let start = 0; start < bytes.length;) {
      const record = bytes.subarray(start, this.multiLine ? recordEnd(bytes, start, delimiter) : lineEnd(bytes, start));
      const place = () => this.input.placeOf(offset + start);
      // Skipping this as one record would lose all the rows that it swallows.
      const unclosed = () =>
        new BrazierError(
          'BAD_FILE',
          `${place()}: A quote is never closed in its cell. To read by lines, set multiLine: false.`,
        );
      if (this.multiLine && endsInside(record, delimiter)) throw unclosed();
      try {
        rows.push(...this.parse(record));
      } catch (error) {
        if (
          error instanceof Flaw &&
          lineEnd(record, 0) < record.length &&
          !cellsOf(record.toString(), this.layout.delimiter)
        ) {
          throw unclosed();
        }
        bad.add(error, place);
      }
      start += record.length;
    }
    return rows;
  }

  private parse(bytes: Buffer): object[] {
    const text = this.input.decode(bytes);
    if (text === undefined) {
      throw new Flaw(`${shown(bytes.toString().trim())} ${notInEncoding(this.input.encoding)}. ${ENCODING_ADVICE}`);
    }
    const records = cellsOf(text, this.layout.delimiter);
    const breaksLine = !this.multiLine && text.includes('"') && records?.some((cells) => cells.some(hasLineEnd));
    if (!records || breaksLine) {
      throw new Flaw(`A quote is out of place in ${shown(text.trim())}. Within a quoted cell, a quote is doubled.`);
    }
    const rows: object[] = [];
    for (const cells of this.layout.isSpaced ? records.map(unspaced) : records) {
      if (!isEmptyRow(cells)) rows.push(this.makeRow(cells));
    }
    return rows;
  }
}

const hasLineEnd = (cell: string) => /[\r\n]/.test(cell);
