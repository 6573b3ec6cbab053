// A query is a tree of relational operators. Every column has a name that is unique in the query, such as `total#7`.
import type { ScanRequest } from '../query/file-table.js';
import type { Table } from '../query/table.js';

export interface Expression {
  sql: string;
  /** The expression reads these columns. */
  columns: string[];
  /** It calls `random()`, a user's function or the like, so two evaluations may differ. */
  isVolatile: boolean;
}

export interface NamedExpression extends Expression {
  name: string;
}

export interface AggregateCall extends NamedExpression {
  function: string;
  argumentCount: number;
  hasFilter: boolean;
  /** It has DISTINCT or ORDER BY, so it must see all the rows of a group at once. */
  needsWholeGroup: boolean;
}

export interface SortKey {
  column: string;
  /** The direction is SQL, such as `DESC NULLS LAST`. */
  direction: string;
}

export interface JoinKey {
  left: string;
  right: string;
}

/** A selection lists some of an operator's columns, in an order that matters. A column may be listed twice. */
export interface Selection {
  input: Operator;
  columns: string[];
}

interface Base {
  /** The operator gives these columns. */
  columns: string[];
}

interface Unary extends Base {
  input: Operator;
}

export interface Scan extends Base {
  kind: 'scan';
  table: Table;
  /** This maps each column to the name that the table gives it. */
  fieldNames: Map<string, string>;
  filters: ScanRequest['filters'];
  /** The query needs no more than this many of the rows that meet all the filters. */
  limit?: bigint;
}

export interface Filter extends Unary {
  kind: 'filter';
  condition: Expression;
  /** The whole condition is among the filters of the scan below. */
  isKnownToScan?: boolean;
}

export interface Project extends Unary {
  kind: 'project';
  computed: NamedExpression[];
  /** It calls `unnest`, so even an expression that nothing reads changes the number of rows. */
  unnests: boolean;
  /** A plan shows this in the place of expressions that the user did not write. */
  description?: string;
}

/** This operator calls a table function, such as `unnest`, for each row. */
export interface Lateral extends Unary {
  kind: 'lateral';
  call: Expression;
  made: string[];
}

export interface Aggregate extends Unary {
  kind: 'aggregate';
  keys: string[];
  /** These are present for a rollup, a cube or grouping sets. */
  sets?: string[][];
  calls: AggregateCall[];
  /** These are the calls of `GROUPING`. */
  groupings: NamedExpression[];
}

/** This operator computes window functions that share their PARTITION BY. */
export interface Window extends Unary {
  kind: 'window';
  keys: string[];
  calls: NamedExpression[];
}

/** This operator keeps the first row for each key. */
export interface Distinct extends Unary {
  kind: 'distinct';
  keys: string[];
  order: SortKey[];
}

export interface Sort extends Unary {
  kind: 'sort';
  order: SortKey[];
}

export interface Limit extends Unary {
  kind: 'limit';
  count?: bigint;
  offset: bigint;
}

/** This operator keeps each row, or each batch of rows, with a probability. */
export interface Sample extends Unary {
  kind: 'sample';
  percent: number;
  method: string;
  seed?: number;
}

/** A SINGLE join is a scalar subquery. A MARK join adds a column that says whether a row has a match. */
export const JOIN_TYPES = [
  'INNER',
  'LEFT',
  'RIGHT',
  'FULL',
  'SEMI',
  'ANTI',
  'RIGHT_SEMI',
  'RIGHT_ANTI',
  'SINGLE',
  'MARK',
] as const;

export type JoinType = (typeof JOIN_TYPES)[number];

/** DuckDB gives the added column of a MARK join this name. */
export const MARK_COLUMN = '__mark_join_marker';

export interface Join extends Base {
  kind: 'join';
  type: JoinType;
  isAsOf: boolean;
  left: Operator;
  right: Operator;
  condition: Expression;
  /** Rows that differ in one of these have no effect on each other. */
  keys: JoinKey[];
  mark?: string;
}

export interface SetOperation extends Base {
  kind: 'setOperation';
  /** The operator is SQL, such as `UNION ALL` or `EXCEPT`. */
  operator: string;
  branches: Selection[];
}

/** This is one use of a common table expression. All its uses hold the same `definition` object. */
export interface CteRead extends Base {
  kind: 'cteRead';
  definition: Selection;
  /** This maps each column to the column of the definition that it reads. */
  sources: Map<string, string>;
}

export interface NamedInput extends Selection {
  name: string;
  /** The SQL calls the columns by these names. */
  aliases: string[];
}

/** The planner does not look into this SQL. It runs in one task, over all the rows of its inputs. */
export interface WholeQuery extends Base {
  kind: 'wholeQuery';
  sql: string;
  /** These name all the SQL's columns, also those that nothing reads. */
  results: string[];
  inputs: NamedInput[];
  /** The reason tells `explain()` why the SQL is not split among tasks. */
  reason: string;
  /** It is set if the SQL only lists constants, and so gives the same rows each time. */
  isConstant?: boolean;
}

export type Operator =
  | Scan
  | Filter
  | Project
  | Lateral
  | Aggregate
  | Window
  | Distinct
  | Sort
  | Limit
  | Sample
  | Join
  | SetOperation
  | CteRead
  | WholeQuery;
