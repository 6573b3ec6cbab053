// Cuts a read into ranges. The first and last are open, so each row is in exactly one, whatever the bounds were.
import { escapeLiteral } from 'pg';
import { invalidOption } from '../../../../shared/file-options/options.js';
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { Source } from './source.js';
import type { SourceColumn } from './values.js';

/** Gives the conditions of up to `count` partitions. Every row that is read meets `filters`. */
type Partitioner = (count: number, filters: string[]) => Promise<string[][]>;

/** Each gives the value that lies `step` of `$1` steps from `low` to `high`. Numerics cannot overflow on the way. */
const BETWEEN_NUMBERS = 'low::numeric + (high::numeric - low::numeric) * step / $1';
const BETWEEN_TIMES = 'low + (high - low) * (step::float8 / $1)';
const EDGES: Record<string, string | undefined> = {
  int2: `ceil(${BETWEEN_NUMBERS})`,
  int4: `ceil(${BETWEEN_NUMBERS})`,
  int8: `ceil(${BETWEEN_NUMBERS})`,
  numeric: BETWEEN_NUMBERS,
  float4: BETWEEN_NUMBERS,
  float8: BETWEEN_NUMBERS,
  date: 'low + ceil((high - low)::numeric * step / $1)::int',
  timestamp: BETWEEN_TIMES,
  timestamptz: BETWEEN_TIMES,
};

/** It gives the pages of the largest part, if the table and all its parts are ordinary ones whose `ctid` may be read. */
const PAGES = `
  SELECT max(pg_relation_size(pg_class.oid)) / current_setting('block_size')::int AS pages
  FROM pg_class LEFT JOIN pg_am ON pg_am.oid = relam
  WHERE pg_class.oid IN (SELECT relid FROM pg_partition_tree($1::regclass) UNION SELECT $1::regclass)
  HAVING bool_and(relkind = 'p' OR amname IS NOT DISTINCT FROM 'heap') AND has_table_privilege($1::regclass, 'SELECT')`;

export function whereClause(conditions: string[]): string {
  return conditions.length === 0 ? '' : ` WHERE ${conditions.join(' AND ')}`;
}

/** Gives nothing if the source can only be read whole. */
export async function partitionerOf(connection: Connection, source: Source): Promise<Partitioner | undefined> {
  if (source.partitionColumn) return byColumn(connection, source.from, source.partitionColumn);
  const [size] = source.table === undefined ? [] : await connection.rows(PAGES, [source.table]);
  if (size) return byPages(Number(size.pages));
  if ((source.numPartitions ?? 1) === 1) return undefined;
  throw invalidOption('numPartitions needs a partitionColumn here, since only a plain table can be cut without one.');
}

function byColumn(connection: Connection, from: string, { name, type, dimensions }: SourceColumn): Partitioner {
  const edge = dimensions === 0 ? EDGES[type] : undefined;
  if (!edge) throw invalidOption(`partitionColumn names ${name}, which is not a number, a date or a timestamp.`);
  const column = quoteName(name);
  // Postgres sorts NaN after infinity, so this leaves both out.
  const isFinite = type.startsWith('int') ? [] : [`${column} > '-infinity'`, `${column} < 'infinity'`];
  return async (count, filters) => {
    const bounds = `SELECT min(${column}), max(${column}) FROM ${from}${whereClause([...filters, ...isFinite])}`;
    const rows = await connection.rows(
      `SELECT DISTINCT edge
       FROM (${bounds}) AS bounds(low, high), generate_series(1, $1::int - 1) AS step, CAST(${edge} AS ${type}) AS edge
       WHERE edge > low ORDER BY edge`,
      [count],
    );
    const edges = rows.map((row) => `${escapeLiteral(row.edge)}::${type}`);
    const ranges = rangesBetween(column, edges);
    return edges.length === 0 ? ranges : [[`(${ranges[0][0]} OR ${column} IS NULL)`], ...ranges.slice(1)];
  };
}

/** A row's place does not change within a snapshot, and Postgres reads a range of pages without an index. */
function byPages(pages: number): Partitioner {
  return async (wanted) => {
    const count = Math.max(1, Math.min(wanted, pages));
    const firstPages = Array.from({ length: count - 1 }, (_, index) => Math.floor((pages * (index + 1)) / count));
    const edges = firstPages.map((page) => `'(${page},0)'::tid`);
    return rangesBetween('ctid', edges);
  };
}

function rangesBetween(column: string, edges: string[]): string[][] {
  return Array.from({ length: edges.length + 1 }, (_, index) => [
    ...(index > 0 ? [`${column} >= ${edges[index - 1]}`] : []),
    ...(index < edges.length ? [`${column} < ${edges[index]}`] : []),
  ]);
}
