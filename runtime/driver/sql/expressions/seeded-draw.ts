// A seeded draw is a hash of the row and of its number among equal rows, so it does not depend on partitions.
import { BIGINT, isFloating } from './types.js';
import type { Query } from '../query/query.js';
import { placeholderOf, precompute, ROW_COUNT_PLACEHOLDER, type Attribute, type Scope } from './expression.js';

const CHANGING_VALUE =
  /\b(random|uuid|uuidv4|uuidv7|gen_random_uuid|now|get_current_timestamp)\s*\(|\b(current_time|localtime)(stamp)?\b/i;

/** Gives the SQL of `count` independent numbers from 0 up to 1. */
export async function seededDraws(seed: number, count: number, scope: Scope): Promise<string[]> {
  // The parts of a split are computed by separate actions, so a column that differs between them must not move a row.
  // As in Spark, a column then counts only if the earlier ones do not tell the rows apart.
  const mayChange = scope.query !== undefined && (await mayChangeBetweenActions(scope.query()));
  const hashed = mayChange ? scope.columns.slice(0, 1) : scope.columns;
  const sorted = scope.columns.filter((column) => !hashed.includes(column) || isFloating(column.type));
  const row = `hash(${[...hashed.map(roundedSql), `'${seed}'`].join(', ')})`;
  const orderBy = sorted.length > 0 ? ` ORDER BY ${sorted.map(placeholderOf).join(', ')}` : '';
  const number = `row_number() OVER (PARTITION BY ${row}${orderBy})`;

  // A split of a split must not see only the draws that the first one kept. The count of rows tells the two apart even
  // if the rows were saved in between, and the count of earlier steps does so if there are as many rows again.
  const rows = precompute({ sql: ROW_COUNT_PLACEHOLDER, type: BIGINT, name: 'rows', traits: {} }, scope);
  const earlierSteps = scope.context.startSeededDraws();
  return Array.from({ length: count }, (_, stream) => {
    const bits = `hash(concat_ws(' ', ${row}, ${number}, ${rows.sql}, ${earlierSteps}, ${stream}))`;
    return `(CAST(${bits} >> 11 AS DOUBLE) / ${2 ** 53})`;
  });
}

/** The last digits of a sum of doubles depend on the order in which its parts arrived. */
function roundedSql(column: Attribute): string {
  return isFloating(column.type) ? `TRY_CAST(${placeholderOf(column)} AS FLOAT)` : placeholderOf(column);
}

/** A user's function may read a clock or draw a number. A cache has no derivation, since its rows are fixed. */
async function mayChangeBetweenActions({ sql, tables, functions }: Query): Promise<boolean> {
  if (functions.length > 0 || CHANGING_VALUE.test(sql)) return true;
  for (const { derivation } of tables) {
    if (derivation && (await mayChangeBetweenActions(await derivation.query()))) return true;
  }
  return false;
}
