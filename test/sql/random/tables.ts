// Small tables with nulls, skew and empty partitions. DuckDB makes their rows, from hashes that never change.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

const COLUMNS = [
  { name: 'k', type: 'int' },
  { name: 'j', type: 'int' },
  { name: 'm', type: 'decimal' },
  { name: 'd', type: 'double' },
  { name: 's', type: 'text' },
  { name: 't', type: 'date' },
];

/** `files` says which file each row goes to. A file that gets none is written empty. */
export const TABLES = {
  even: { rows: 14, key: 'hash(i, 1) % 6', files: ['i < 5', 'false', 'i >= 5'], columns: COLUMNS },
  skewed: {
    rows: 20,
    key: 'if(i % 4 = 0, hash(i, 2) % 6, 2)',
    files: ['i < 2', 'i BETWEEN 2 AND 9', 'i > 9'],
    columns: COLUMNS,
  },
  tiny: { rows: 3, key: 'i + 1', files: ['true'], columns: COLUMNS },
  nothing: { rows: 0, key: 'i', files: ['true'], columns: COLUMNS },
};

/** Writes each table as Parquet files in a folder of its name, and makes it a table of the connection. */
export async function createTables(connection, folder) {
  for (const [name, { rows, key, files }] of Object.entries(TABLES)) {
    const oneOf = (salt, values) => `[${values}][(hash(i, '${name}', ${salt}) % ${values.split(',').length})::INT + 1]`;
    const select = `SELECT
      nullif(${key}, 5)::INTEGER AS k,
      ${oneOf(1, '0, 1, 2, 3, 4, NULL')}::BIGINT AS j,
      ${oneOf(2, '1.50, -0.25, 2.00, 99.99, NULL')}::DECIMAL(9, 2) AS m,
      ${oneOf(3, "'0.5', '0', '-0.0', '2', 'nan', '-inf', NULL")}::DOUBLE AS d,
      ${oneOf(4, "'a', 'b', 'B', '', 'ä', 'a longer text than twelve bytes', NULL")} AS s,
      ${oneOf(5, "'2031-01-31', '2031-02-01', '1969-12-31', NULL")}::DATE AS t
      FROM range(${rows}) AS numbers(i)`;
    mkdirSync(join(folder, name));
    for (const [index, condition] of files.entries()) {
      await connection.run(`COPY (${select} WHERE ${condition}) TO '${join(folder, name, `${index}.parquet`)}'`);
    }
    await connection.run(`CREATE TABLE ${name} AS ${select}`);
  }
}
