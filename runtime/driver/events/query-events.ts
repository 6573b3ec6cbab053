// These events describe DataFrame and SQL queries. A job belongs to the query that its properties name.
import type { CallSite } from '../../shared/closure/call-site.js';
import type { ErrorReport } from '../../shared/errors.js';

/** This is one call in the user's program, such as `join` at a line. */
export interface CallInfo {
  operator: string;
  site: CallSite;
  /** This is the text of a `sql` call, without its values. */
  sql?: string;
}

export interface ScannedFiles {
  /** The table has this many files, and the query's filters leave `matching` of them to read. */
  total: number;
  matching: number;
  /** These are the size of the matching files and, where a format tells it, their rows. */
  bytes: number;
  rows?: number;
}

/** A step is one line of a plan. */
export interface StepInfo {
  text: string;
  /** A step stands above its inputs, which are one level deeper. */
  depth: number;
  /** The step comes from one or more of these calls. */
  calls?: CallInfo[];
  /** This says why a join moves its rows as it does. */
  reason?: string;
  /** A join's left and right side read the tables of these calls. The optimizer may have swapped the user's sides. */
  sides?: CallInfo[][];
  files?: ScannedFiles;
  /** The step reads the exchange that the fragment with this id wrote. */
  source?: number;
}

/** A fragment is the part of a query that the tasks of one stage run. */
export interface FragmentInfo {
  /** Stages list the fragment as an RDD with this id. */
  rddId: number;
  /** The jobs of an RDD action run a fragment whose rows go to an `rdd` or a `sink`. `rows` go to the driver. */
  output: 'exchange' | 'rows' | 'rdd' | 'sink';
  /** Each task runs DuckDB on this many threads. */
  threads: number;
  steps: StepInfo[];
  /** A very large fragment has this many more steps. */
  omitted: number;
}

export type QueryEventBody =
  | { type: 'queryStarted'; queryId: number; action: string; site: CallSite; properties: Record<string, string> }
  /** These calls made the query's DataFrame, the earliest first. A long chain has `omitted` more before them. */
  | { type: 'queryDescribed'; queryId: number; calls: CallInfo[]; omitted: number }
  /** A query is planned one fragment at a time. */
  | { type: 'fragmentPlanned'; queryId: number; fragment: FragmentInfo }
  /** A query that only made an RDD `continues` in that RDD's jobs. */
  | { type: 'queryEnded'; queryId: number; error?: ErrorReport; cancelled?: boolean; continues?: boolean };
