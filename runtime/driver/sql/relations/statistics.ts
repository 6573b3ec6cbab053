// These steps summarize a DataFrame.
import { literalOf } from '../../../shared/sql/values/literal.js';
import { invalidArgument } from '../../arguments.js';
import { Column, columnOf } from '../columns/column.js';
import { placeholderOf, resolved, valueOfAttribute, type Value } from '../expressions/expression.js';
import { reference } from '../expressions/references.js';
import { BIGINT, isNumeric, isString, STRING } from '../expressions/types.js';
import { avg, count, max, min, percentileApprox, stddev } from '../functions/aggregates.js';
import { coalesce, lit } from '../functions/general.js';
import type { Context } from '../text/context.js';
import { aggregate } from './aggregate.js';
import { scopeOf } from './compute.js';
import { orderBy } from './order.js';
import { pivot } from './pivot.js';
import { project, select } from './project.js';
import type { Relation } from './relation.js';

export const DESCRIBED = ['count', 'mean', 'stddev', 'min', 'max'];
export const SUMMARIZED = ['count', 'mean', 'stddev', 'min', '25%', '50%', '75%', 'max'];

function statisticOf(name: string, value: Value): Column {
  const column = columnOf(resolved(value));
  const number = isString(value.type) ? column.tryCast('number') : column;
  const percent = /^\d+(\.\d+)?%$/.test(name) ? parseFloat(name) : NaN;
  if (percent <= 100) return percentileApprox(number, percent / 100);
  if (name === 'count') return count(column);
  if (name === 'mean') return avg(number);
  if (name === 'stddev') return stddev(number);
  if (name === 'min') return min(column);
  if (name === 'max') return max(column);
  throw invalidArgument(
    `There is no statistic named ${name}. There are ${SUMMARIZED.join(', ')} and other percentages.`,
  );
}

/** Gives a row for each statistic, with a column of text for each column of numbers or text. */
export async function summarize(
  relation: Relation,
  statistics: readonly string[],
  context: Context,
): Promise<Relation> {
  const columns = relation.columns.filter(({ type }) => isNumeric(type) || isString(type));
  const cells = columns.flatMap((column) => {
    return statistics.map((name) => statisticOf(name, valueOfAttribute(column)).cast('string').expression);
  });
  const row = await aggregate(relation, { kind: 'groupBy', keys: [] }, [...cells, count().expression], context);
  const unnested = (name: string, list: string, type = STRING): Value => {
    return { sql: `unnest(${list})`, type, name, traits: { isGenerator: true } };
  };
  const lists = columns.map(({ name }, index) => {
    const own = row.columns.slice(index * statistics.length, (index + 1) * statistics.length);
    return unnested(name, `[${own.map(placeholderOf).join(', ')}]`);
  });
  const place = unnested('_place', `range(${statistics.length})`, BIGINT);
  const rows = await project(row, [place, unnested('summary', literalOf(statistics)), ...lists], scopeOf(row, context));
  const sorted = await orderBy(rows, [resolved(valueOfAttribute(rows.columns[0]))], context);
  return { ...sorted, columns: sorted.columns.slice(1) };
}

/** Counts the rows of each pair of values. */
export async function crosstab(
  relation: Relation,
  rowName: string,
  columnName: string,
  context: Context,
): Promise<Relation> {
  const textOf = (name: string) => coalesce(columnOf(reference(name)).cast('string'), lit('null'));
  const keys = [textOf(rowName).alias(`${rowName}_${columnName}`).expression];
  const counts = await pivot(
    relation,
    { kind: 'groupBy', keys },
    { column: textOf(columnName).expression },
    [count().expression],
    context,
  );
  const [key, ...cells] = counts.columns.map((column) => resolved(valueOfAttribute(column)));
  const filled = cells.map(
    (cell, index) => coalesce(columnOf(cell), lit(0)).alias(counts.columns[index + 1].name).expression,
  );
  return select(counts, [key, ...filled], context);
}
