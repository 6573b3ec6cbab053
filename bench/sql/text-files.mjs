// One large file of CSV and one of JSON Lines, made from the `lineitem` table, and the aggregate that reads them.
import { existsSync, renameSync, statSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const SAMPLE_ROWS = 20_000;

/** These type names mean the same to DuckDB and to Brazier. */
export const LINEITEM_SCHEMA = {
  l_orderkey: 'bigint',
  l_partkey: 'bigint',
  l_suppkey: 'bigint',
  l_linenumber: 'int',
  l_quantity: 'decimal(12,2)',
  l_extendedprice: 'decimal(12,2)',
  l_discount: 'decimal(12,2)',
  l_tax: 'decimal(12,2)',
  l_returnflag: 'string',
  l_linestatus: 'string',
  l_shipdate: 'date',
  l_commitdate: 'date',
  l_receiptdate: 'date',
  l_shipinstruct: 'string',
  l_shipmode: 'string',
  l_comment: 'string',
};

export const TEXT_QUERY = `select l_returnflag, count(*) as lines, sum(l_extendedprice * (1 - l_discount)) as revenue
  from lines where l_shipdate < date '1998-01-01' group by 1 order by 1`;

/** Gives the path of a file of about that size, or of the whole table if that is smaller. */
export async function textFileFor(data, format, megabytes) {
  const path = `${data}-lines-${megabytes}.${format}`;
  if (existsSync(path)) return path;
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  const partial = `${path}.partial`;
  const copy = (rows) =>
    connection.run(`copy (from read_parquet($table) limit ${rows}) to $target (format ${format})`, {
      table: `${data}/lineitem/*.parquet`,
      target: partial,
    });
  await copy(SAMPLE_ROWS);
  const rowBytes = statSync(partial).size / SAMPLE_ROWS;
  await copy(Math.round((megabytes * 1e6) / rowBytes));
  renameSync(partial, path);
  instance.closeSync();
  return path;
}
