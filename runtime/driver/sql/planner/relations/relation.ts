import { isDeepStrictEqual } from 'node:util';
import type { Span } from '../../../../shared/sql/fragments/fragment.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { Expression, NamedExpression } from '../../operators/operator.js';
import { aliasList, selectList } from './sql-text.js';

/** An input is what tasks read: files, an RDD or an exchange. Its `name` is how their SQL calls it. */
export interface Input {
  name: string;
  fields: Field[];
  /** This stands after FROM to read the input. It is the name, unless its values must be decoded. */
  from: string;
  /** This is set for Parquet files. A part is then a list, and `canMerge` says whether one task may read several. */
  parquet?: { canMerge: boolean };
}

export interface Task {
  sql: string;
  /** The task reads one part of each input that its SQL names. */
  reads: { input: Input; part: unknown }[];
}

/** A layout says that rows were sent to tasks by the hash of some keys. */
export interface HashLayout {
  /** The keys are in the order of hashing. Each lists the columns that are known to hold it. */
  keys: string[][];
  bucketCount: number;
  /** Each task holds one span of buckets. */
  buckets: Span[];
}

/** A step is one line of `explain()`, above those of its inputs. */
export interface Step {
  text: string;
  inputs: Step[];
  /** The Web UI shows why a join moves its rows as it does. */
  reason?: string;
  /** The step reads this exchange too, which `explain()` shows only under its main reader. */
  rereads?: Step;
}

/** A relation stands for rows that are yet to be computed. Each task can compute its share with no help from the others. */
export interface Relation {
  /** There is always at least one. */
  tasks: Task[];
  columns: string[];
  layout?: HashLayout;
  /** This estimates the decoded size, and is meant to be too high rather than too low. */
  bytes: number;
  /** The rows were sorted, and later operators may depend on their order. */
  isSorted: boolean;
  /** A task that runs again gives the same rows. */
  isRepeatable: boolean;
  /** The user asked that a join broadcast these rows, whatever their size. */
  isBroadcastHinted?: boolean;
  step: Step;
}

/** Reads an input whose columns are `columns`, with one task for each part. */
export function readInput(input: Input, parts: unknown[], columns: string[], bytes: number, step: Step): Relation {
  const sql = `SELECT ${columns.length === 0 ? selectList([]) : '*'} FROM ${input.from}${aliasList(columns)}`;
  const tasks = parts.map((part) => ({ sql, reads: [{ input, part }] }));
  return { tasks, columns, bytes, isSorted: false, isRepeatable: true, step };
}

interface Operation {
  /** `explain()` shows this text. Without it, the operation is not shown. */
  text?: string;
  columns: string[];
  /** Gives the task's new SQL. `from` is its old SQL, in parentheses. */
  sql(from: string, taskIndex: number): string;
  /** The operation evaluates these expressions. */
  evaluates?: Pick<Expression, 'isVolatile'>[];
}

/** Adds an operation to every task. */
export function inEachTask(relation: Relation, { text, columns, sql, evaluates = [] }: Operation): Relation {
  return {
    ...relation,
    tasks: relation.tasks.map((task, index) => ({ ...task, sql: sql(`(${task.sql})`, index) })),
    columns,
    isRepeatable: relation.isRepeatable && !evaluates.some(({ isVolatile }) => isVolatile),
    step: text === undefined ? relation.step : { text, inputs: [relation.step] },
  };
}

export function select(relation: Relation, columns: string[], computed: Pick<NamedExpression, 'name' | 'sql'>[] = []) {
  // DuckDB takes a good part of a millisecond to parse and bind each level of a query.
  const changesNothing = computed.length === 0 && columns.length > 0 && isDeepStrictEqual(columns, relation.columns);
  if (changesNothing) return relation;
  return inEachTask(relation, { columns, sql: (from) => `SELECT ${selectList(columns, computed)} FROM ${from}` });
}

/** Gives the columns `from` the names `to`, and drops all others. */
export function rename(relation: Relation, from: string[], to: string[]): Relation {
  const copies = to.map((name, index) => ({ name, sql: quoteName(from[index]) }));
  const renamed = (key: string[]) => to.filter((_, index) => key.includes(from[index]));
  const { layout } = relation;
  return { ...select(relation, to, copies), layout: layout && { ...layout, keys: layout.keys.map(renamed) } };
}

/** Makes one task of the tasks at the same place in each relation. */
export function sideBySide(relations: Relation[], { text, columns, sql, evaluates = [] }: Combination): Relation {
  const tasks = relations[0].tasks.map((_, index) => {
    const parts = relations.map((relation) => relation.tasks[index]);
    return { sql: sql(parts.map((task) => `(${task.sql})`)), reads: parts.flatMap(({ reads }) => reads) };
  });
  return {
    tasks,
    columns,
    bytes: sum(relations.map(({ bytes }) => bytes)),
    isSorted: false,
    isRepeatable: relations.every((each) => each.isRepeatable) && !evaluates.some(({ isVolatile }) => isVolatile),
    step: { text, inputs: relations.map(({ step }) => step) },
  };
}

interface Combination extends Omit<Operation, 'sql'> {
  text: string;
  sql(froms: string[]): string;
}

/** Tells whether rows that are equal in all of `keys` are already in the same task. */
export function isGroupedBy({ tasks, layout }: Relation, keys: string[]): boolean {
  if (tasks.length === 1) return true;
  return layout !== undefined && layout.keys.every((holders) => holders.some((column) => keys.includes(column)));
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
