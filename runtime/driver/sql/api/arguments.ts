// Turns what users give to a DataFrame's methods into expressions.
import { types as builtIns } from 'node:util';
import { isRecord } from '../../../shared/sql/values/records.js';
import { check, checkInteger, checkOptions, checkPartitions, invalidArgument } from '../../arguments.js';
import { checkName, Column, columnExpression, columnExpressions, conditionExpression } from '../columns/column.js';
import type { Expression } from '../expressions/expression.js';
import { connect } from '../expressions/logic.js';
import { sameName } from '../expressions/names.js';
import { aliased } from '../expressions/naming.js';
import { sqlExpression } from '../expressions/sql-expression.js';
import type { JoinOn } from '../relations/join.js';
import type { DropNullsOptions } from '../relations/missing-values.js';
import { rename } from '../relations/project.js';
import { MAX_COPIES_FRACTION } from '../relations/sample.js';
import type { Step } from './plan.js';

/** In an object, each key names the column that is its value. */
export function selectionExpressions(selection: readonly unknown[]): Expression[] {
  return selection
    .flat()
    .flatMap((item) => (isRecord(item) && !(item instanceof Column) ? namedExpressions(item) : columnExpression(item)));
}

export function namedExpressions(named: Record<string, unknown>): Expression[] {
  check(isRecord(named) && !(named instanceof Column), 'The new columns', 'an object of Columns', named);
  return Object.entries(named).map(([name, column]) => {
    checkName(name);
    check(column instanceof Column, `The column ${name}`, "a Column, such as col('a') or lit(1)", column);
    return aliased((column as Column).expression, [name]);
  });
}

/** A string is a condition in SQL. */
export function filterExpression(condition: unknown): Expression {
  if (typeof condition === 'function') {
    const advice = "To test rows with a function, call a udf of type 'boolean' on their columns, or use df.rdd.filter.";
    throw invalidArgument(`A condition is a Column, such as col('a').eq(1), or SQL text. ${advice}`);
  }
  return typeof condition === 'string' ? sqlExpression(condition) : conditionExpression(condition);
}

export function namesIn(given: readonly unknown[]): string[] {
  const names = given.flat();
  names.forEach(checkName);
  return names as string[];
}

export function joinOnOf(on: unknown): JoinOn {
  const parts = [on ?? []].flat();
  if (parts.every((part) => typeof part === 'string')) return { names: parts };
  return { condition: parts.map(conditionExpression).reduce((a, b) => connect(a, 'AND', b)) };
}

/** Takes the number of partitions off the start of the arguments, if it is there. */
export function partitioningOf(given: readonly unknown[]): { count?: number; keys: Expression[] } {
  const [first, ...rest] = given;
  check(given.length > 0, 'What repartition takes', 'a number of partitions, columns, or both', first);
  if (typeof first !== 'number') return { keys: columnExpressions(given) };
  checkPartitions(first);
  return { count: first, keys: columnExpressions(rest) };
}

export interface SampleOptions {
  fraction: number;
  withReplacement?: boolean;
  seed?: number;
}

/** Takes `(fraction, seed)`, `(withReplacement, fraction, seed)` or `(options)`, as PySpark does. */
export function sampleOptionsOf([first, second, third]: readonly unknown[]): SampleOptions {
  let options = first as SampleOptions;
  if (typeof first === 'number') options = { fraction: first, seed: second as number };
  if (typeof first === 'boolean') {
    options = { withReplacement: first, fraction: second as number, seed: third as number };
  }
  checkOptions('sample', options, ['fraction', 'withReplacement', 'seed']);
  const most = options.withReplacement ? MAX_COPIES_FRACTION : 1;
  check(
    typeof options.fraction === 'number' && options.fraction >= 0 && options.fraction <= most,
    'The fraction',
    `from 0 to ${most}`,
    options.fraction,
  );
  return options;
}

/** An object's keys are always text, so `{ 10: 11 }` gets its kind from the replacement. A null suits either kind. */
function meaningsOfKey(key: string, replacement: unknown): unknown[] {
  const value = valueOfKey(key);
  if (value === undefined || typeof replacement === 'string') return [key];
  return replacement === null ? [key, value] : [value];
}

/** Gives the number or flag that JavaScript writes as this key, if there is one. */
function valueOfKey(key: string): number | bigint | boolean | undefined {
  if (key === 'true' || key === 'false') return key === 'true';
  if (/^-?[1-9]\d*$/.test(key) && !Number.isSafeInteger(Number(key))) return BigInt(key);
  return String(Number(key)) === key ? Number(key) : undefined;
}

/** Takes `(value, replacement)`, two arrays of them, an array and one replacement, or a Map or an object of pairs. */
export function replacementsOf(from: unknown, to: unknown): [unknown, unknown][] {
  if (builtIns.isMap(from)) return [...from];
  if (isRecord(from)) {
    return Object.entries(from).flatMap(([key, value]) =>
      meaningsOfKey(key, value).map((each): [unknown, unknown] => [each, value]),
    );
  }
  check(to !== undefined, 'The replacement', 'a value or null', to);
  const values = [from].flat();
  if (!Array.isArray(to)) return values.map((value) => [value, to]);
  check(to.length === values.length, 'The replacements', `as many as the ${values.length} values`, to);
  return values.map((value, index) => [value, to[index]]);
}

export function dropNullsOptionsOf(given: DropNullsOptions | 'any' | 'all'): DropNullsOptions {
  const options = typeof given === 'string' ? { how: given } : given;
  checkOptions('dropna', options, ['how', 'thresh', 'subset']);
  check([undefined, 'any', 'all'].includes(options.how), '`how`', "'any' or 'all'", options.how);
  if (options.thresh !== undefined) checkInteger('`thresh`', options.thresh);
  return options;
}

/** Cuts the numbers from 0 to 1 into ranges in the ratio of the weights. */
export function rangesOfWeights(weights: readonly number[]): [lower: number, upper: number][] {
  const sumOf = (count: number) => weights.slice(0, count).reduce((sum, weight) => sum + weight, 0);
  const areValid = Array.isArray(weights) && weights.every((weight) => Number.isFinite(weight) && weight >= 0);
  check(areValid && sumOf(weights.length) > 0, 'The weights', 'numbers that are not negative, nor all 0', weights);
  return weights.map((_, index) => [sumOf(index) / sumOf(weights.length), sumOf(index + 1) / sumOf(weights.length)]);
}

/** Gives the step that applies each pair of names in turn. */
export function renaming(pairs: [from: string, to: string][]): Step {
  pairs.flat().forEach(checkName);
  const nameOf = (name: string) =>
    pairs.reduce((current, [from, to]) => (sameName(current, from) ? to : current), name);
  return (relation) => rename(relation, (column) => nameOf(column.name));
}
