// A fragment is the part of a query that the tasks of one stage run. All of this is plain data.
import type { Captured } from '../../closure/captured.js';
import type { FileSink, FileSource } from '../files/plans.js';
import type { PostgresSink, PostgresSource } from '../postgres/plans.js';
import type { Field } from '../schema/field.js';

/** A fragment that writes an exchange says in this column where each row goes. */
export const BUCKET_COLUMN = 'bucket';

/** A span holds the numbers from `start` up to, and not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** One task reads these buckets of these map tasks' output. */
export interface ExchangePart {
  buckets: Span;
  maps: Span;
}

/** Each partition of a cached or checkpointed table starts with this record. Named checkpoints store it. */
export interface TableHeader {
  tableFormat: number;
  columns: Field[];
}

export function tableHeaderOf(fields: Field[]): TableHeader {
  return { tableFormat: 1, columns: fields.map(({ name, type }) => ({ name, type })) };
}

/** `dependency` is a place in the node's dependencies. `fields` are the columns as they are stored. */
export type FragmentInput =
  | { kind: 'files'; source: FileSource }
  | { kind: 'postgres'; source: PostgresSource }
  | { kind: 'exchange'; dependency: number; fields: Field[] }
  /** The parent's records are rows. */
  | { kind: 'rows'; dependency: number; fields: Field[] }
  /** The parent's records are a header and pieces of Parquet files, as tables are cached and checkpointed. */
  | { kind: 'pieces'; dependency: number; fields: Field[]; header: TableHeader };

export type FragmentOutput =
  | { kind: 'rows' }
  | { kind: 'pieces'; header: TableHeader }
  | { kind: 'exchange' }
  | { kind: 'files'; sink: FileSink }
  | { kind: 'postgres'; sink: PostgresSink };

export interface FragmentFunction {
  name: string;
  returnType: string;
  f: Captured<(...args: never[]) => unknown>;
}

export interface FragmentOperation {
  kind: 'sql';
  /** Each input has the name by which the SQL reads it. */
  inputs: Record<string, FragmentInput>;
  output: FragmentOutput;
  functions: FragmentFunction[];
  /** A task that runs again gives the same rows, if not in the same order. */
  isRepeatable: boolean;
  /** It is more than 1 only for a query that runs whole, on all the cores of the only executor. */
  threads: number;
  /** These optimizers of DuckDB would change what the query means. */
  disabledOptimizers: string[];
}

export interface FragmentSplit {
  sql: string;
  /** The task reads one part of each input: a split of files, a SELECT for Postgres, an ExchangePart, or nothing. */
  parts: [name: string, part: unknown][];
}
