// Runs some jobs of jobs.mjs as SQL on DuckDB, to show what the same cores can do without closures.
// Arguments: JOB DATA_DIR OUT_DIR
import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';

const [job, data, out] = process.argv.slice(2);
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const csv = (name, columns, delimiter = ',') =>
  `read_csv(${quoted(`${data}/${name}`)}, header = false, auto_detect = false, delim = '${delimiter}', columns = {${columns}})`;
const lines = (name) => csv(name, "line: 'VARCHAR'", '|');

const checksum = (reader, folder) =>
  `SELECT sum(id % 7 + length(name) + length(city) + quantity + floor(price)::BIGINT + paid::INT)
    FROM ${reader}(${quoted(`${data}/${folder}/*`)})`;

const queries = {
  csv: checksum('read_csv', 'csv'),
  json: checksum('read_json', 'json'),
  parquet: checksum('read_parquet', 'parquet'),
  wordcount: `SELECT word, count(*) AS n FROM (SELECT unnest(string_split(line, ' ')) AS word FROM ${lines('text.txt')})
    GROUP BY word ORDER BY n DESC LIMIT 5`,
  sort: `COPY (SELECT line FROM ${lines('records.txt')} ORDER BY line[:21])
    TO ${quoted(`${out}/part-00000`)} (FORMAT csv, HEADER false)`,
  join: `SELECT country, sum(cents) AS total
    FROM ${csv('orders.csv', "id: 'INT', customer: 'INT', cents: 'BIGINT', note: 'VARCHAR'")} AS orders
    JOIN ${csv('customers.csv', "id: 'INT', name: 'VARCHAR', country: 'VARCHAR'")} AS customers ON customer = customers.id
    GROUP BY country ORDER BY total DESC LIMIT 5`,
};

mkdirSync(out, { recursive: true });
const instance = await DuckDBInstance.create(':memory:', { threads: '2', temp_directory: `${out}.tmp` });
const connection = await instance.connect();
const startedAt = performance.now();
const rows = (await connection.runAndReadAll(queries[job])).getRows();
const result = rows.map((row) => row.join('=')).join(' ');
console.log(JSON.stringify({ seconds: (performance.now() - startedAt) / 1000, result }));
