// Compares the bytes that go to Redis, and the time, with and without `spark.shuffle.compress`. The two alternate.
// Usage: npm run bench -- compression [--runs 3] [--scale 1] [--sql-scale 3] [JOB...]
// A job is one of jobs.mjs, or the name of a file of sql/queries.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { brazier, inputsFor } from './engines.mjs';
import { median } from './median.mjs';
import { onBrazier } from './sql/engines.mjs';
import { tablesFor } from './sql/tables.mjs';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: text('3'), scale: text('1'), 'sql-scale': text('3') },
});

async function runJob(job, compress) {
  const setup = { master: 'local[2]', memory: '4g', data: inputsFor(options.scale, '1'), useRedis: true, compress };
  const { seconds, redis, result } = await brazier(setup)(job);
  return { seconds, bytes: redis.receivedBytes, result };
}

async function runQuery(name, compress) {
  const folder = tablesFor(options['sql-scale'], '1');
  const tables = readdirSync(folder).map((table) => ({ name: table, format: 'parquet', path: join(folder, table) }));
  const queries = [{ name, sql: readFileSync(new URL(`sql/queries/${name}`, import.meta.url), 'utf8') }];
  // A broadcast would send next to nothing through Redis.
  const conf = { 'spark.shuffle.compress': compress, 'spark.sql.autoBroadcastJoinThreshold': -1 };
  const setup = { master: 'local-cluster[2,1,2048]', conf };
  const { results, redis } = await onBrazier({ tables, queries, warmUps: 1, runs: 1 }, setup);
  const [{ seconds, rows, error }] = results;
  if (error) throw new Error(error);
  // The query ran twice.
  return { seconds, bytes: redis.receivedBytes / 2, result: rows.length };
}

const table = {};
for (const job of positionals.length > 0 ? positionals : ['sort', 'join', '16-skewed-join.sql']) {
  const run = job.endsWith('.sql') ? runQuery : runJob;
  const rounds = [];
  while (rounds.length < Number(options.runs)) rounds.push({ off: await run(job, false), on: await run(job, true) });
  if (rounds.some(({ off, on }) => off.result !== on.result)) throw new Error(`${job}: the results differ.`);
  const medianOf = (pick) => median(rounds.map(pick));
  table[job] = {
    'MB without': medianOf(({ off }) => off.bytes / 2 ** 20),
    'MB with': medianOf(({ on }) => on.bytes / 2 ** 20),
    'ratio of bytes': medianOf(({ off, on }) => on.bytes / off.bytes),
    's without': medianOf(({ off }) => off.seconds),
    's with': medianOf(({ on }) => on.seconds),
    'ratio of times': medianOf(({ off, on }) => on.seconds / off.seconds),
  };
}
console.table(table);
