// These are the options of readers and writers, as users give them.
import * as z from '../settings/zod.js';
import { BrazierError } from '../errors.js';
import { nearest } from '../settings/nearest.js';

/**
 * A reader takes a file, a folder or a glob. Several are given as an array, or in one string with commas between them.
 */
export type Paths = string | readonly string[];

export interface ReadOptions {
  /** Cuts the input into at least about this many partitions, where its files can be cut. */
  minPartitions?: number;
}

export interface TextReadOptions extends ReadOptions {
  /** The encoding is a WHATWG name, such as `windows-1252` or `utf-16le`. The default is `utf-8`. */
  encoding?: string;
}

export interface LineReadOptions extends TextReadOptions {
  /** This text ends a record. By default, each of LF, CRLF and CR does. */
  lineSep?: string;
}

const COLUMN_TYPES = ['string', 'number', 'bigint', 'decimal', 'boolean', 'date'] as const;

/** The text of a CSV cell or of a `key=value` folder can be read as one of these types. */
export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface PartitionReadOptions {
  /** This gives the types of the fields that `key=value` folders add. By default they are strings. */
  partitionColumns?: Record<string, ColumnType>;
}

export interface RecordReadOptions extends TextReadOptions, PartitionReadOptions {
  /** `'skip'` leaves bad records out, and logs their count and the first few. By default `'fail'`. */
  onBadRecord?: 'fail' | 'skip';
  /** Fails the job when more than this many are skipped. By default there is no limit. */
  maxBadRecords?: number;
  /** Skips bad records, and keeps each in this folder as a line of JSON, with its file, line and reason. */
  badRecordsPath?: string;
}

export interface JsonReadOptions<T> extends RecordReadOptions {
  /** Checks and converts each record. If it throws, the record is bad. */
  parse?: (value: unknown) => T;
}

export interface ParquetReadOptions<Name extends string = string> extends ReadOptions, PartitionReadOptions {
  /** Reads only these columns. */
  columns?: readonly Name[];
  /** `'bigint'` gives nanoseconds since 1970, where a Date would keep only milliseconds. By default `'date'`. */
  timestamps?: 'date' | 'bigint';
  /** Gives null for a column that a file lacks. */
  allowMissingColumns?: boolean;
}

export type SaveMode = 'error' | 'overwrite' | 'append' | 'overwritePartitions';

export interface SaveOptions<Compression extends string = 'none' | 'gzip'> {
  /** The mode says what to do if the folder exists. The default is `'error'`. */
  mode?: SaveMode;
  compression?: Compression;
  /** Fields whose values become `key=value` folders. */
  partitionBy?: string | readonly string[];
  /** Names this save. If one with the same id is already committed to the folder, this one does nothing. */
  commitId?: string | number;
}

export const readShape = { minPartitions: z.int().min(0) };
export const textShape = { ...readShape, encoding: z.string() };
export const lineShape = { ...textShape, lineSep: z.string().min(1) };
export const columnTypes = z.record(z.string(), z.enum(COLUMN_TYPES));
export const recordShape = {
  ...textShape,
  partitionColumns: columnTypes,
  onBadRecord: z.enum(['fail', 'skip']),
  maxBadRecords: z.int().min(0).or(z.literal(Infinity)),
  badRecordsPath: z.string().min(1),
};
export const jsonShape = { ...recordShape, parse: z.custom((f) => typeof f === 'function', 'Expected a function') };
export const parquetReadShape = {
  ...readShape,
  partitionColumns: columnTypes,
  columns: z.array(z.string()),
  timestamps: z.enum(['date', 'bigint']),
  allowMissingColumns: z.boolean(),
};
export const saveShape = {
  mode: z.enum(['error', 'overwrite', 'append', 'overwritePartitions']),
  compression: z.enum(['none', 'gzip']),
  commitId: z.union([z.string().min(1), z.int()], 'Expected a whole number, or a string that is not empty'),
  partitionBy: z
    .string()
    .min(1)
    .or(z.array(z.string().min(1))),
};

/** Spark and pandas have these names for options, which are too far from ours to pass for typos. */
const OUR_NAMES = new Map([['sep', 'delimiter']]);

/** Every option may be left out. A mistyped one is an error, as ignoring it could misread or overwrite data. */
export function checkOptions(method: string, options: object, shape: Record<string, z.ZodType>): void {
  if (typeof options !== 'object' || options === null) {
    throw invalidOption(`The options of ${method} must be an object, not ${String(options)}.`);
  }
  const names = Object.keys(shape);
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name)) {
      const guess = nearest(OUR_NAMES.get(name) ?? name, names);
      throw invalidOption(
        `${method} has no option ${name}. ${guess ? `Did you mean ${guess}?` : `It has ${names.join(', ')}.`}`,
      );
    }
    const issue = shape[name].optional().safeParse(value, { reportInput: true }).error?.issues[0];
    if (issue) {
      const shown = typeof issue.input === 'object' ? 'not valid' : String(issue.input);
      throw invalidOption(`In ${method}, ${[name, ...issue.path].join('.')} is ${shown}. ${issue.message}.`);
    }
  }
}

export function invalidOption(message: string): BrazierError {
  return new BrazierError('INVALID_OPTION', message);
}
