// The options of readers and writers, as users give them.
import { z } from '../settings/zod.js';
import { BrazierError } from '../errors.js';
import { nearest } from '../settings/nearest.js';
import type { SaveMode } from './output/commit.js';

export interface ReadOptions {
  /** Cuts the input into at least about this many partitions, where its files can be cut. */
  minPartitions?: number;
}

export interface TextReadOptions extends ReadOptions {
  /** A WHATWG name, such as `windows-1252` or `utf-16le`. By default `utf-8`. */
  encoding?: string;
}

export interface RecordReadOptions extends TextReadOptions {
  /** `'skip'` leaves bad records out, and logs their count and the first few. By default `'fail'`. */
  onBadRecord?: 'fail' | 'skip';
  /** Fails the job when more than this many are skipped. By default there is no limit. */
  maxBadRecords?: number;
}

export interface JsonReadOptions<T> extends RecordReadOptions {
  /** Checks and converts each record. If it throws, the record is bad. */
  parse?: (value: unknown) => T;
}

export interface ParquetReadOptions<Name extends string = string> extends ReadOptions {
  /** Reads only these columns. */
  columns?: readonly Name[];
  /** `'bigint'` gives nanoseconds since 1970, where a Date would keep only milliseconds. By default `'date'`. */
  timestamps?: 'date' | 'bigint';
}

export interface SaveOptions<Compression extends string = 'none' | 'gzip'> {
  /** What to do if the folder exists. By default `'error'`. */
  mode?: SaveMode;
  compression?: Compression;
  /** Fields whose values become `key=value` folders. */
  partitionBy?: string | readonly string[];
}

export const readShape = { minPartitions: z.int().min(0) };
export const textShape = { ...readShape, encoding: z.string() };
export const recordShape = {
  ...textShape,
  onBadRecord: z.enum(['fail', 'skip']),
  maxBadRecords: z.int().min(0).or(z.literal(Infinity)),
};
export const saveShape = {
  mode: z.enum(['error', 'overwrite', 'append', 'overwritePartitions']),
  compression: z.enum(['none', 'gzip']),
  partitionBy: z
    .string()
    .min(1)
    .or(z.array(z.string().min(1))),
};

/** Every option may be left out. A mistyped one is an error, as ignoring it could misread or overwrite data. */
export function checkOptions(method: string, options: object, shape: Record<string, z.ZodType>): void {
  if (typeof options !== 'object' || options === null) {
    throw invalidOption(`The options of ${method} must be an object, not ${String(options)}.`);
  }
  const names = Object.keys(shape);
  for (const [name, value] of Object.entries(options)) {
    if (!names.includes(name)) {
      const guess = nearest(name, names);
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
