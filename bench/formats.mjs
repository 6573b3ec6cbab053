// Reads every column of 500 MB of CSV, JSON Lines and Parquet, beside Spark's readers feeding an RDD and DuckDB. With
// --copies N, Brazier alone reads N such files. Usage: npm run bench -- formats [--runs 3] [--copies 1] [FORMAT...]
import assert from 'node:assert/strict';
import { existsSync, linkSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { brazier, CACHE, duckdb, spark } from './engines.mjs';
import { median } from './median.mjs';

// These many rows make about 500 MB in each format.
const ROWS = { csv: 9_000_000, json: 4_750_000, parquet: 18_700_000 };
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' }, copies: { type: 'string', default: '1' } },
});
const data = join(CACHE, `formats-${options.copies}`);

async function inputFor(format) {
  const file = join(CACHE, `rows.${format}`);
  mkdirSync(join(data, format), { recursive: true });
  if (!existsSync(file)) {
    const connection = await (await DuckDBInstance.create()).connect();
    await connection.run(`COPY (
      SELECT i id, 'Zoë ' || left(md5(i::TEXT), 16) "name", ['Oslo', 'São Paulo', 'Paris, Texas'][1 + i % 3] city,
        (hash(i) % 100)::INT quantity, hash(i + 1) % 100000 / 100 price, i % 3 = 0 paid
      FROM range(${ROWS[format]}) t(i)) TO '${file}.partial' (FORMAT ${format})`);
    renameSync(`${file}.partial`, file);
  }
  for (let copy = 0; copy < Number(options.copies); copy++) {
    const link = join(data, format, `${copy}.${format}`);
    if (!existsSync(link)) linkSync(file, link);
  }
  return Math.round((statSync(file).size * Number(options.copies)) / 1e6);
}

const setup = { master: 'local[2]', memory: '4g', data };
const engines = {
  Brazier: brazier(setup),
  ...(options.copies === '1' && { Spark: spark(setup), DuckDB: duckdb(setup) }),
};
const table = {};
for (const format of positionals.length > 0 ? positionals : Object.keys(ROWS)) {
  table[format] = { 'input MB': await inputFor(format) };
  const runs = [];
  for (let round = 0; round < Number(options.runs); round++) {
    for (const [name, engine] of Object.entries(engines)) runs.push({ name, ...(await engine(format)) });
  }
  assert.equal(new Set(runs.map(({ result }) => result)).size, 1, `The engines disagree on ${format}.`);
  for (const engine of Object.keys(engines)) {
    const own = runs.filter(({ name }) => name === engine);
    table[format][`${engine} s`] = median(own.map(({ seconds }) => seconds));
    table[format][`${engine} MB`] = median(own.map(({ megabytes }) => megabytes));
  }
}
console.table(table);
