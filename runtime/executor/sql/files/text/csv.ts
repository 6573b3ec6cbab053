// Reads a range of a CSV file. A block of plain rows goes to DuckDB, less the unread cells. Any other goes through the RDD
// reader's parser, which rewrites its rows in the plain form or reports them with their lines.
import type { ScanOf } from '../../../../shared/file-options/plans.js';
import type { CsvDialect } from '../../../../shared/file-options/table-options.js';
import { normalName } from '../../../../shared/formats/csv/header.js';
import { RecordProblem, quoteValue } from '../../../../shared/formats/input/bad-records.js';
import { CR, LF } from '../../../../shared/formats/input/lines.js';
import { cellReader, type CellReader } from '../../../../shared/table-formats/cell-reader.js';
import { mayBeStored, type ScanColumn, type TextPart, type TextSource } from '../../../../shared/sql/files/plans.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { sqlOfType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { keptPlacesOf, type PlainCsv } from '../plain/csv.js';
import type { PlainFilter } from '../plain/filter.js';
import { selectListOf } from '../select/select-list.js';
import { withCsvFile, type CsvFile } from './csv-file.js';
import { writeScratchFile, type ScratchFile } from './scratch-file.js';
import { columnsToRead, SAMPLE_ADVICE, warnOfCutMicroseconds, type TextTask } from './text-task.js';

type CsvSource = TextSource<ScanOf<'csv'>>;

/** No number, date or truth value has one of these in it. */
// eslint-disable-next-line no-control-regex
const PLAIN_DELIMITER = /^[,;|~^\x01-\x1f]$/;

/** Gives the SELECT of the part's rows, or undefined if it has none. */
export function openCsv(source: CsvSource, part: TextPart, textTask: TextTask): string | undefined {
  const declared = source.isInferred ? [] : source.allColumns.filter(mayBeStored);
  const wanted = {
    all: declared.map(({ name }) => name),
    required: declared.filter(({ folderIndex }) => folderIndex === undefined).map(({ name }) => name),
  };
  return withCsvFile(part, source.scan, wanted, textTask.task, (file) => {
    const copier = new CsvCopier(source, file, textTask);
    const scratch = writeScratchFile(copier.blocks(), textTask.db);
    const selectList = selectListOf(source.columns, [part], (column) => copier.sqlOf(column));
    return `SELECT ${selectList} FROM ${readerOf(scratch, copier.form)}`;
  });
}

class CsvCopier {
  /** The scratch file has this form. */
  readonly form: PlainCsv;
  /** These are the columns that are read, by their places in the file. */
  private readonly columns = new Map<number, ScanColumn>();
  private readonly canBePlain: boolean;

  constructor(
    private readonly source: CsvSource,
    private readonly file: CsvFile,
    private readonly textTask: TextTask,
  ) {
    const places = new Map(file.layout.names.map((name, place) => [normalName(name), place]));
    for (const column of columnsToRead(source)) {
      const place = places.get(normalName(column.name));
      if (place !== undefined) this.columns.set(place, column);
    }
    const cells = file.layout.names.map((_, place) => {
      const column = this.columns.get(place);
      return column ? parseType(column.type) : null;
    });
    const form = plainFormOf(file, source.scan.dialect);
    this.canBePlain = form !== undefined;
    this.form = { ...(form ?? REWRITTEN_FORM), cells };
  }

  sqlOf({ name }: ScanColumn): string | undefined {
    const [place] = [...this.columns].find(([, column]) => column.name === name) ?? [];
    return place === undefined ? undefined : `c${place}`;
  }

  *blocks(): Generator<Buffer | string> {
    const { form, file, textTask } = this;
    const parser = this.rewritingParser();
    let filter: PlainFilter | undefined;
    for (const { bytes, offset } of file.blocks) {
      if (!filter) {
        // DuckDB takes one kind of line end, so the first block decides it.
        form.lineEnd = bytes.at(-1) === LF && bytes.at(-2) === CR ? '\r\n' : '\n';
        filter = this.canBePlain && textTask.plainFilterOf ? textTask.plainFilterOf(form) : () => undefined;
        // DuckDB would drop a BOM at the start of the first cell, so a header stands before it.
        const names = keptPlacesOf(form).map((place) => `c${place}`);
        yield names.join(form.delimiter) + form.lineEnd;
      }
      yield filter(bytes) ?? this.linesOf(parser.rowsOf(bytes, offset, textTask.bad) as string[][]);
    }
  }

  /** Its rows are arrays with the cells that the filter would keep. */
  private rewritingParser() {
    const keptPlaces = keptPlacesOf(this.form);
    const columns = [...this.columns].map(([place, column]) => ({
      index: keptPlaces.indexOf(place),
      name: column.name,
      read: this.readerOf(column),
    }));
    const names = columns.map(({ name }) => name);
    return this.file.parserOf(names, (cells) => {
      const row = new Array<string>(keptPlaces.length).fill('');
      for (const { index, name, read } of columns) {
        const cell = cells[name];
        try {
          if (cell !== null) row[index] = read(cell) ?? '';
        } catch (error) {
          if (!(error instanceof RecordProblem)) throw error;
          const advice = this.source.isInferred ? ` ${SAMPLE_ADVICE}` : '';
          throw new RecordProblem(`In column ${name}, ${quoteValue(cell!)} ${error.text}${advice}`);
        }
      }
      return row;
    });
  }

  private readerOf({ type }: ScanColumn): CellReader {
    if (type === 'VARCHAR') return (cell) => `"${cell.replaceAll('"', '""')}"`;
    const dialect = { ...this.source.scan.dialect, delimiter: this.file.layout.syntax.delimiter };
    const read = cellReader(parseType(type), dialect, warnOfCutMicroseconds(this.textTask.task));
    const nullValues = new Set([dialect.nullValue ?? []].flat());
    const usesComma = this.form.decimalMark === ',' && /^(?:DOUBLE|FLOAT|DECIMAL)/.test(type);
    return (cell) => {
      if (nullValues.has(cell.trim())) return null;
      if (this.source.isInferred) refuseOtherKind(cell.trim(), type);
      const value = read(cell);
      const text = usesComma ? value?.replace('.', ',') : value;
      // The value may be spelt like a null, though its cell was not. DuckDB drops the space.
      return text && nullValues.has(text) ? ` ${text}` : (text ?? null);
    };
  }

  private linesOf(rows: string[][]): string {
    return rows.map((row) => (row.join(this.form.delimiter) || '""') + this.form.lineEnd).join('');
  }
}

/** The converters take `007` for 7 and `1` for true, which is right only if the user chose the type. */
function refuseOtherKind(text: string, type: string): void {
  const isCode = /^(?:INTEGER|BIGINT|DOUBLE)$/.test(type) && /^(?:-?0\d|\+)/.test(text);
  if (isCode) throw new RecordProblem('begins with a zero or a plus, so it may be a code and no number.');
  if (type === 'BOOLEAN' && !/^(?:true|false|)$/i.test(text)) throw new RecordProblem('is neither true nor false.');
}

/** A file of which no block can be plain is rewritten in this form. */
const REWRITTEN_FORM: PlainCsv = {
  format: 'csv',
  cells: [],
  delimiter: ',',
  lineEnd: '\n',
  quoting: 'acrossLines',
  forbidden: '',
  decimalMark: '.',
  hasIsoDates: true,
  nullValues: [],
};

function plainFormOf({ layout, isUtf8, multiLine }: CsvFile, dialect: CsvDialect): PlainCsv | undefined {
  const { delimiter, quote, escape = '' } = layout.syntax;
  const nullValues = [dialect.nullValue ?? []].flat();
  const forbidden = quote === '"' ? escape : quote + escape;
  const hasOddNull = nullValues.some((text) => text.includes(delimiter) || /["\r\n\0]/.test(text));
  // The patterns of values would let through a quote or an escape that is also a digit, a sign or a letter.
  const hasOddQuote = /[\w+.,:-]/.test(forbidden) || nullValues.some((text) => quote !== '' && text.includes(quote));
  const hasOddDelimiter = layout.syntax.isSpaced || !PLAIN_DELIMITER.test(delimiter);
  if (!isUtf8 || hasOddDelimiter || hasOddNull || hasOddQuote) return undefined;
  const quoting = quote !== '"' ? 'none' : multiLine ? 'acrossLines' : 'withinLine';
  const decimalMark = decimalMarkOf(dialect, delimiter);
  const hasIsoDates = dialect.dateFormat === undefined;
  return { ...REWRITTEN_FORM, delimiter, quoting, forbidden, decimalMark, hasIsoDates, nullValues };
}

function decimalMarkOf({ decimal }: CsvDialect, delimiter: string): PlainCsv['decimalMark'] {
  if (decimal === undefined) return delimiter === ';' ? 'doubtful' : '.';
  return decimal === delimiter ? 'none' : decimal;
}

function readerOf(file: ScratchFile, form: PlainCsv): string {
  const columns = keptPlacesOf(form).map((place) => {
    const type = form.cells[place];
    return `c${place}: ${quoteText(type ? sqlOfType(type) : 'VARCHAR')}`;
  });
  const options = {
    columns: `{${columns.join(', ')}}`,
    delim: quoteText(form.delimiter),
    new_line: form.lineEnd === '\n' ? "'\\n'" : "'\\r\\n'",
    quote: `'"'`,
    escape: `'"'`,
    nullstr: `[${[...new Set(['', ...form.nullValues])].map(quoteText).join(', ')}]`,
    decimal_separator: form.decimalMark === ',' ? "','" : "'.'",
    max_line_size: file.bufferBytes,
    buffer_size: file.bufferBytes,
    header: true,
    auto_detect: false,
    hive_partitioning: false,
  };
  const assignments = Object.entries(options).map(([name, value]) => `${name} = ${value}`);
  return `read_csv(${file.sql}, ${assignments.join(', ')})`;
}
