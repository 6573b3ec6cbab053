// Each task runs a view or query for its own range. If two runs could differ, rows would be lost or read twice.
import type { Connection } from '../../../../shared/sql/postgres/connection.js';

const PROBE = 'brazier_probe';

/** Each pattern is looked for in the JSON of Postgres's plan. */
const CAUSES: [pattern: RegExp, cause: string][] = [
  // Postgres merges a WITH query into the rest of the plan, unless it calls a volatile function.
  [new RegExp(`"CTE Name": "${PROBE}"`), 'a volatile function'],
  // A quote after such a word shows that it is the name of a column.
  [
    /\b(now|statement_timestamp|transaction_timestamp)\(\)|\b(CURRENT_DATE|(CURRENT_|LOCAL)TIME(STAMP)?)\b(?!\\")/,
    'the current time',
  ],
  [/"Node Type": "Limit"/, 'a LIMIT'],
  [/"Node Type": "WindowAgg"/, 'a window function'],
  [/"Node Type": "Unique"/, 'a DISTINCT'],
  [/"Node Type": "Sample Scan"/, 'a sample'],
  [/"Node Type": "Foreign Scan"/, 'a foreign table'],
];

/**
 * Postgres turns a literal such as 'now' into a constant as it parses a query, so the plan may not show it. The word can
 * stand beside a time or a zone, or in a range or an array. So it counts anywhere after a quote, since a false match only
 * costs time.
 */
const CURRENT_TIME_LITERAL = /['$][^']*(?<![a-z_])(now|today|tomorrow|yesterday)(?![a-z_])/i;

/** Names what could make the rows of `from` differ between two runs in one snapshot, if anything could. */
export async function findInstability(connection: Connection, from: string): Promise<string | undefined> {
  const probe = `WITH ${PROBE} AS NOT MATERIALIZED (SELECT * FROM ${from}) SELECT * FROM ${PROBE}`;
  const [row] = await connection.rows(`EXPLAIN (VERBOSE, FORMAT json) ${probe}`);
  const plan = row['QUERY PLAN'];
  if (CURRENT_TIME_LITERAL.test(from) || CURRENT_TIME_LITERAL.test(plan)) return 'the current time';
  return CAUSES.find(([pattern]) => pattern.test(plan))?.[1];
}
