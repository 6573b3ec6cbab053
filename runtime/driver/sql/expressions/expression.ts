// A Column holds an Expression, which becomes typed SQL once it is known which DataFrame it is used on.
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { idCounter } from '../query/id-counter.js';
import type { Query } from '../query/query.js';
import type { Context } from '../text/context.js';
import type { Input } from '../text/source.js';

/** This is SQL that needs no brackets around it, with its type. In a template string it stands for its SQL. */
export class Typed {
  constructor(
    readonly sql: string,
    readonly type: DataType,
    /** This is set if the SQL is a constant that the user gave. */
    readonly literal?: { value: unknown },
  ) {}

  toString(): string {
    return this.sql;
  }
}

/** These traits limit the places where an expression may stand. An expression has the traits of all its parts. */
export interface Traits {
  isAggregate?: boolean;
  isWindow?: boolean;
  /** Two evaluations may differ, or cost much, as with random() and a user's function. */
  isVolatile?: boolean;
  /** It gives any number of rows for each row. */
  isGenerator?: boolean;
}

/** A Value is a resolved expression. Its SQL names columns by placeholders. */
export interface Value {
  sql: string;
  type: DataType;
  /** Spark prints the expression as this text, which is also the default name of a column that holds it. */
  name: string;
  /** An alias, or the last part of a path, names such a column instead. */
  alias?: string;
  traits: Traits;
  literal?: { value: unknown };
  /** This is set if the value is a column as it is. */
  attribute?: Attribute;
}

/**
 * A history lists the DataFrames that a column has been part of, the latest first. After a self-join, it tells which of
 * two copies of the column `df.col(name)` means.
 */
export interface History {
  /** This stands for the step that made the DataFrame, and is the same for all its columns. */
  step: object;
  earlier?: History;
}

/** An attribute is a column of a DataFrame. Names may repeat, and ids do not. */
export interface Attribute {
  id: number;
  name: string;
  type: DataType;
  /** The DataFrame's SELECT computes the column with this SQL. */
  sql: string;
  traits: Traits;
  /** `alias` gave this name to the column's DataFrame. */
  qualifier?: string;
  history?: History;
  /** A join by name hides each side's key, which its qualified name still finds. */
  isJoinKey?: boolean;
  /** It numbers the rows that a generator makes of one row, and so continues the DataFrame's order. */
  isPosition?: boolean;
}

/** A scope holds what an expression may name, and what resolving it has found that the query needs. */
export interface Scope {
  context: Context;
  columns: readonly Attribute[];
  /** These columns are not in the result: join keys, and dropped columns where `where` and `orderBy` may use them. */
  hidden: readonly Attribute[];
  /** These names only serve to explain an error. */
  droppedByDistinct?: readonly string[];
  /** The same `select` has already made these columns. */
  earlierAliases?: readonly Value[];
  /** Finds the column in which an earlier `agg` put an aggregate. */
  findAggregate?: (aggregate: Expression) => Promise<Value | undefined>;
  /** An aggregate or a window function takes this OVER clause. If that has no order, `first` and its like take the other. */
  window?: { sql: string; isOrdered: boolean; argumentOrder?: string };
  /** This is the order of the rows, as the keys of an ORDER BY. */
  order?: string;
  /** Gives the query of the rows that expressions are applied to. */
  query?: () => Query;
  /** These are the keys of the `groupBy`, `rollup` or `cube` whose aggregates are being resolved. */
  groupKeys?: readonly Value[];
  /** Each aggregate then stands for the constant that it gives for no rows. */
  hasNoRows?: boolean;
  lambdaDepth?: number;
  /** If this is set, the random values that the step uses are added here. See `shared-draws.ts`. */
  draws?: Map<Expression, Value>;
  /** The tables and functions that the SQL names are added here. */
  inputs: Input[];
  /** Values that a SELECT of their own must compute first are added here, in order. */
  precomputed: Attribute[];
}

export interface SortOrder {
  descending: boolean;
  nullsFirst: boolean;
}

export interface Expression {
  resolve(scope: Scope): Promise<Value>;
  /** `*` and `explode` stand for several columns. */
  expand?(scope: Scope): Promise<Value[]>;
  isStar?: boolean;
  /** This is set by `asc`, `desc` and the like. Such an expression has no value, and can only be sorted by. */
  sortKey?: { expression: Expression; order: SortOrder };
  /** These are the operands of a chain such as `a.or(b).or(c)`, or the branches of a `when`. */
  chain?: { operator: string; operands: Expression[] };
}

export const newAttributeId = idCounter();

/** No SQL holds a NUL character, so these placeholders cannot be mistaken for a user's text. */
export const COLUMN_PLACEHOLDER = /\0column (\d+)\0/g;

/** As the whole SQL of a precomputed value, this stands for the number of the DataFrame's rows. */
export const ROW_COUNT_PLACEHOLDER = '\0row count\0';

export function placeholderOf({ id }: Attribute): string {
  return `\0column ${id}\0`;
}

export function valueOfAttribute(attribute: Attribute, name = attribute.name): Value {
  return { sql: placeholderOf(attribute), type: attribute.type, name, alias: name, traits: {}, attribute };
}

export function columnNameOf(value: Value): string {
  return value.alias ?? value.name;
}

export function typedOf({ sql, type, literal }: Value): Typed {
  return new Typed(sql, type, literal);
}

export function traitsOf(values: readonly { traits: Traits }[]): Traits {
  return values.reduce((traits, value) => ({ ...traits, ...value.traits }), {});
}

/** Has a value computed once, as a column, before the SELECT that uses it. */
export function precompute({ sql, type, name, traits }: Value, scope: Scope, isPosition?: boolean): Value {
  const attribute = { id: newAttributeId(), name: '_precomputed', type, sql, traits, isPosition };
  scope.precomputed.push(attribute);
  return { sql: placeholderOf(attribute), type, name, traits: {} };
}

export async function resolveAll(expressions: readonly Expression[], scope: Scope): Promise<Value[]> {
  const values: Value[] = [];
  for (const expression of expressions) values.push(await expression.resolve(scope));
  return values;
}

/** Works like `resolveAll`, but an expression may stand for several columns. */
export async function expandAll(expressions: readonly Expression[], scope: Scope): Promise<Value[]> {
  const values: Value[] = [];
  for (const expression of expressions) {
    if (expression.expand) values.push(...(await expression.expand(scope)));
    else values.push(await expression.resolve(scope));
  }
  return values;
}

/** Gives SQL that means the value anywhere. In GROUP BY and ORDER BY, a bare 1 would mean the first column. */
export function standaloneSql({ sql, type }: Value): string {
  return /^(\d+|NULL|TRUE|FALSE|'.*')$/s.test(sql) ? `CAST(${sql} AS ${sqlOfType(type)})` : sql;
}

/** Makes an expression of a value that is already resolved. */
export function resolved(value: Value): Expression {
  return { resolve: () => Promise.resolve(value) };
}
