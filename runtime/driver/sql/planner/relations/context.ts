import type { Field, Row } from '../../../../shared/sql/schema/field.js';
import type { Operator, Scan } from '../../operators/operator.js';
import type { KeyedRowGroups } from '../../query/file-table.js';
import type { Input, Relation, Step, Task } from './relation.js';

export interface PlanSettings {
  /** This many tasks can run at once. */
  cores: number;
  /** A task should read about this many bytes from an exchange. */
  partitionBytes: number;
  maxBuckets: number;
  /** A side of a join up to this size is always broadcast. It is negative if none may be. */
  broadcastBytes: number;
  /** A side up to this size is broadcast where that moves less data than hashing both sides. */
  maxBroadcastBytes: number;
  /** The keys of one side of a hash join may filter the other side, up to this size. */
  maxJoinFilterBytes: number;
}

/** A bucket is one partition of an exchange. The SQL gives the number of each row's bucket. */
export interface Bucketing {
  count: number;
  sql(taskIndex: number): string;
}

/** An exchange is the stored output of a stage. */
export interface Exchange {
  columns: string[];
  /** `sizes[map][bucket]` is the decoded size, in bytes, of what one map task wrote to one bucket. */
  sizes: number[][];
  rows: number;
  step: Step;
  /** Gives a new name under which tasks read it. Their parts are ExchangeParts. */
  newInput(): Input;
}

/** The planner does no I/O itself, and asks for all of it through these methods. */
export interface Stages {
  settings: PlanSettings;
  scan(scan: Scan): Promise<Relation>;
  /** If the relation is a plain scan of Parquet files on disk, it gives a task that reads all of them. */
  wholeScanOf(relation: Relation): Task | undefined;
  /** If the scan reads Parquet files with statistics of that integer column, it gives their row groups. */
  rowGroupsOf(scan: Scan, column: string): KeyedRowGroups | undefined;
  fieldsOf(relation: Relation): Promise<Field[]>;
  /** Runs the relation's tasks as a stage, and measures their output. */
  store(relation: Relation, bucketing: Bucketing, text: string): Promise<Exchange>;
  /** Runs the relation's tasks, and gives their few rows. */
  collect(relation: Relation): Promise<Row[]>;
}

export interface PlanContext extends Stages {
  plan(operator: Operator): Promise<Relation>;
}
