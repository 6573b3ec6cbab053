import { BrazierError } from '../../errors.js';
import { RecordProblem, quoteValue, type BadRecords } from '../input/bad-records.js';
import { ENCODING_ADVICE, notInEncoding } from '../input/encodings.js';
import { lineEnd } from '../input/lines.js';
import type { TextInput } from '../input/text-input.js';
import { warnOnce } from '../input/warnings.js';
import { cellsOf, isEmptyRow, recordsWithQuotes } from './cells.js';
import type { Layout } from './header.js';
import { endsInside, recordEnd } from './quotes.js';
import type { RowMaker } from './row-maker.js';
import { hasQuote } from './syntax.js';

const QUOTE_ADVICE = "If quotes are plain text in this file, set quote: ''. If a backslash escapes them, set escape.";

/** Turns blocks of whole records into rows. */
export class BlockParser {
  private readonly warnOfEmptyRow: () => void;

  constructor(
    private readonly input: TextInput,
    private readonly layout: Layout,
    private readonly makeRow: RowMaker,
    readonly multiLine: boolean,
  ) {
    const problem = `${input.range.path} has lines that hold only delimiters. Such lines are passed over in every file.`;
    // The key names no file, so that a folder of thousands of such files does not flood the log.
    this.warnOfEmptyRow = warnOnce(input.task, `${problem} To keep such a row, write one cell as "".`, 'empty rows');
  }

  /** `offset` is the block's place in the file. */
  rowsOf(bytes: Buffer, offset: number, bad: BadRecords): object[] {
    try {
      return this.parse(bytes);
    } catch (error) {
      if (error instanceof RecordProblem) return this.parseOneByOne(bytes, offset, bad);
      throw error;
    }
  }

  private parseOneByOne(bytes: Buffer, offset: number, bad: BadRecords): object[] {
    const rows: object[] = [];
    for (let start = 0; start < bytes.length;) {
      const end = this.multiLine ? recordEnd(bytes, start, this.layout.syntax) : lineEnd(bytes, start);
      const record = bytes.subarray(start, end);
      try {
        rows.push(...this.parse(record));
      } catch (error) {
        // Skipping this as one record would lose all the rows that the quote swallows.
        if (error instanceof RecordProblem && this.hasUnclosedQuote(record)) {
          const problem = `${this.input.placeOf(offset + start)}: A quote is never closed in its cell.`;
          throw new BrazierError('BAD_FILE', `${problem} ${QUOTE_ADVICE} To read by lines, set multiLine: false.`);
        }
        bad.add(error, () => ({ input: this.input, offset: offset + start, bytes: record }));
      }
      start = end;
    }
    return rows;
  }

  private hasUnclosedQuote(record: Buffer): boolean {
    const { syntax } = this.layout;
    if (this.multiLine && endsInside(record, syntax)) return true;
    const spansLines = lineEnd(record, 0) < record.length;
    return spansLines && cellsOf(record.toString(), syntax) === undefined;
  }

  private parse(bytes: Buffer): object[] {
    const { syntax } = this.layout;
    const text = this.input.decode(bytes);
    if (text === undefined) {
      throw new RecordProblem(
        `${quoteValue(bytes.toString().trim())} ${notInEncoding(this.input.encoding)}. ${ENCODING_ADVICE}`,
      );
    }
    const records = cellsOf(text, syntax);
    const breaksLine = !this.multiLine && hasQuote(text, syntax) && records?.some((cells) => cells.some(hasLineEnd));
    if (!records || breaksLine) {
      const problem = `A quote is out of place in ${quoteValue(text.trim())}. Within a quoted cell, a quote is doubled.`;
      throw new RecordProblem(`${problem} ${QUOTE_ADVICE}`);
    }
    if (syntax.delimiter === '\t' && hasQuote(text, syntax)) this.warnOfSwallowedRows(records);
    if (syntax.isSpaced && hasQuote(text, syntax)) this.warnOfUnclosedQuote(records);
    // The parser takes what follows the last line end for one more record.
    if (hasLineEnd(text.slice(-1))) records.pop();
    return this.makeRows(records, text);
  }

  /** Many tab-separated files have no quoting. There, two stray quotes make one cell of all the rows between them. */
  private warnOfSwallowedRows(records: string[][]): void {
    const cell = records.find((cells) => cells.some(looksLikeRows))?.find(looksLikeRows);
    if (cell === undefined) return;
    const problem = `${this.input.range.path} has a quoted cell that looks like several rows: ${quoteValue(cell)}.`;
    this.input.task.warn('swallowed rows', `${problem} If quotes are plain text in this file, set quote: ''.`);
  }

  /** After a space, a quote that does not close on its line is text. The writer may have meant a cell of several lines. */
  private warnOfUnclosedQuote(records: string[][]): void {
    const isUnclosed = (cell: string) => cell.lastIndexOf(this.layout.syntax.quote) === 0;
    const cell = records.find((cells) => cells.some(isUnclosed))?.find(isUnclosed);
    if (cell === undefined) return;
    const problem = `${this.input.range.path} has a quote that is not closed on its line, and is read as text: ${quoteValue(cell)}.`;
    this.input.task.warn('unclosed quote', `${problem} A cell of several lines must have no space before its quote.`);
  }

  /** A record with only empty cells is a row if one of them is quoted, and otherwise an empty line. */
  private makeRows(records: string[][], text: string): object[] {
    const { syntax } = this.layout;
    const rows: object[] = [];
    let isQuoted: boolean[] | undefined;
    for (let i = 0; i < records.length; i++) {
      const cells = records[i];
      if (isEmptyRow(cells)) {
        isQuoted ??= hasQuote(text, syntax) ? recordsWithQuotes(text, syntax) : [];
        if (!isQuoted[i] && cells.length > 1) this.warnOfEmptyRow();
        if (!isQuoted[i]) continue;
      }
      rows.push(this.makeRow(cells));
    }
    return rows;
  }
}

const looksLikeRows = (cell: string) => cell.includes('\t') && hasLineEnd(cell);
const hasLineEnd = (cell: string) => /[\r\n]/.test(cell);
