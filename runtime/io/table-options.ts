import { z } from '../settings/zod.js';
import { recordShape, saveShape, type RecordReadOptions, type SaveOptions } from './options.js';

interface CsvValues {
  string: string;
  number: number;
  bigint: bigint;
  /** Exact, with no zeros at either end: `12.50` is `'12.5'`. */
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
  /** By default, whichever of `,`, `;`, tab and `|` the file uses. */
  delimiter?: string;
  /** `false` if there is none: the names are then those of `columns`, in order, or `_c0`, `_c1` and so on. */
  header?: boolean;
  /** How many lines of each file come before its header. */
  skipRows?: number;
  /** The decimal mark. Once it is set, the other may group thousands. */
  decimal?: '.' | ',';
  /** Such as `dd/MM/yyyy` or `M/d/yy h:mm a`. */
  dateFormat?: string;
  /** `false` says that no cell holds a line break, which spares each task a look at the bytes before its own. */
  multiLine?: boolean;
}

export interface CsvReadOptions extends RecordReadOptions, CsvDialect {}

export interface CsvOutput {
  /** The fields to write, in order. By default, those of each file's first record. */
  columns?: readonly string[];
  /** By default a comma. */
  delimiter?: string;
  /** By default true, unless the records are arrays and `columns` is not given. */
  header?: boolean;
  /** Puts `'` before a string that a spreadsheet would take for a formula. By default true. */
  escapeFormulas?: boolean;
}

export interface CsvSaveOptions extends SaveOptions, CsvOutput {}

// eslint-disable-next-line no-control-regex
const delimiter = z.string().regex(/^(?!["\r\n])[\x01-\x7f]$/, 'Expected one ASCII character, not a quote or line end');

export const csvReadShape = {
  ...recordShape,
  columns: z
    .record(z.string(), z.enum(['string', 'number', 'bigint', 'decimal', 'boolean', 'date']))
    .refine((columns) => Object.keys(columns).length > 0, 'Expected at least one column'),
  delimiter,
  header: z.boolean(),
  skipRows: z.int().min(0),
  decimal: z.enum(['.', ',']),
  dateFormat: z.string().min(1),
  multiLine: z.boolean(),
};

export const csvSaveShape = {
  ...saveShape,
  columns: z.array(z.string()).min(1),
  delimiter,
  header: z.boolean(),
  escapeFormulas: z.boolean(),
};
