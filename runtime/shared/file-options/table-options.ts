import * as z from '../settings/zod.js';
import { columnTypes, recordShape, saveShape, type RecordReadOptions, type SaveOptions } from './options.js';

interface CsvValues {
  string: string;
  number: number;
  bigint: bigint;
  /** A decimal is exact text, with no zeros at either end: `12.50` is `'12.5'`. */
  decimal: string;
  boolean: boolean;
  date: Date;
}

export type CsvType = keyof CsvValues;
export type CsvColumns = Record<string, CsvType>;
export type CsvRow<Columns extends CsvColumns> = { -readonly [Name in keyof Columns]: CsvValues[Columns[Name]] | null };

export interface CsvDialect {
  /** Picks and converts columns. An empty cell is then null. */
  columns?: CsvColumns;
  /** By default it is whichever of `,`, `;`, tab and `|` the file uses. */
  delimiter?: string;
  /** Set it to `false` if there is no header. The names are then those of `columns`, in order, or `_c0`, `_c1` and so on. */
  header?: boolean;
  /** This many lines of each file come before its header. */
  skipRows?: number;
  /** This is the decimal mark. Once it is set, the other may group thousands. */
  decimal?: '.' | ',';
  /** Dates are written in this pattern, such as `dd/MM/yyyy` or `M/d/yy h:mm a`. */
  dateFormat?: string;
  /** `false` says that no cell holds a line break, which spares each task a look at the bytes before its own. */
  multiLine?: boolean;
  /**
   * This character encloses a cell that holds a delimiter or a line break. The default is `"`. With `''`, there is
   * none.
   */
  quote?: string;
  /**
   * This character, such as a backslash, stands before a quote within a quoted cell. By default the quote is doubled.
   */
  escape?: string;
  /** Cells with this text, such as `NA`, mean null. */
  nullValue?: string | readonly string[];
  /** Gives null for the cells that a short row lacks, and for any of `columns` that a file's header lacks. */
  allowMissingColumns?: boolean;
}

export interface CsvReadOptions extends RecordReadOptions, CsvDialect {}

export interface CsvOutput {
  /** These fields are written, in order. By default they are those of each file's first record. */
  columns?: readonly string[];
  /** By default it is a comma. */
  delimiter?: string;
  /** By default a header is written, unless the records are arrays and `columns` is not given. */
  header?: boolean;
  /** Puts `'` before a string that a spreadsheet would take for a formula. If it is left out, it does so and warns. */
  escapeFormulas?: boolean;
}

export interface CsvSaveOptions extends SaveOptions, CsvOutput {}

// eslint-disable-next-line no-control-regex
const delimiter = z.string().regex(/^(?!["\r\n])[\x01-\x7f]$/, 'Expected one ASCII character, not a quote or line end');

export const csvReadShape = {
  ...recordShape,
  columns: columnTypes.refine((columns) => Object.keys(columns).length > 0, 'Expected at least one column'),
  delimiter,
  header: z.boolean(),
  skipRows: z.int().min(0),
  decimal: z.enum(['.', ',']),
  dateFormat: z.string().min(1),
  multiLine: z.boolean(),
  quote: z.string().regex(/^[!-~]?$/, "Expected one visible ASCII character, or '' for none"),
  escape: z.string().regex(/^[!-~]$/, 'Expected one visible ASCII character'),
  nullValue: z.string().or(z.array(z.string())),
  allowMissingColumns: z.boolean(),
};

export const csvSaveShape = {
  ...saveShape,
  columns: z.array(z.string()).min(1),
  delimiter,
  header: z.boolean(),
  escapeFormulas: z.boolean(),
};
