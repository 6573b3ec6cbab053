// Measures DataFrames against Spark SQL (warm, adaptive, 8 shuffle partitions) and against DuckDB on two threads,
// whose rows are also the right answers. It fails on a wrong answer, or if an executor passes its memory limit.
// Usage: npm run bench -- sql [--scale 3] [--seed 1] [--runs 1] [--rounds 3] [--megabytes 500] [--no-spark]
//                             [--conf NAME=VALUE]... [--only NAME_PART] [--data DIR] [--queries DIR] [--ties]
//                             [MEASURE...]
// The measures are cluster, local, files, memory and start. --ties lets rows come in any order.
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { median } from './median.mjs';
import { onBrazier, onDuckDb, onSpark } from './sql/engines.mjs';
import { sameRows } from './sql/same-rows.mjs';
import { tablesFor } from './sql/tables.mjs';
import { LINEITEM_SCHEMA, TEXT_QUERY, textFileFor } from './sql/text-files.mjs';

/** A pod of 512 MB has this limit, with the default overhead. */
const POD_LIMIT_MEGABYTES = 512 + 384;
const STARTS = 3;

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    scale: text('3'),
    seed: text('1'),
    runs: text('1'),
    rounds: text('3'),
    megabytes: text('500'),
    only: text(''),
    queries: text(here('sql/queries')),
    data: { type: 'string' },
    conf: { type: 'string', multiple: true, default: [] },
    spark: { type: 'boolean', default: true },
    ties: { type: 'boolean', default: false },
  },
});

const conf = Object.fromEntries(options.conf.map((assignment) => assignment.split(/=(.*)/, 2)));
const data = options.data ? resolve(options.data) : tablesFor(options.scale, options.seed);
const warmJob = {
  tables: readdirSync(data).map((name) => ({ name, format: 'parquet', path: join(data, name) })),
  queries: readdirSync(options.queries)
    .filter((name) => name.includes(options.only))
    .map((name) => ({ name, sql: readFileSync(join(options.queries, name), 'utf8') })),
  warmUps: 1,
  runs: Number(options.runs),
};

const failures = [];
const summary = {};
let duckDbRun;

async function queriesOnDuckDb() {
  duckDbRun ??= await onDuckDb(warmJob);
  return duckDbRun;
}

/** Gives each query's seconds. A wrong answer is recorded as a failure, and has no time. */
function checkedSeconds(engine, { results }, right) {
  return right.results.map(({ name, rows, error }, index) => {
    if (error) throw new Error(`DuckDB fails on ${name}: ${error}`);
    const result = results[index];
    if (result?.rows && sameRows(rows, result.rows, { inAnyOrder: options.ties })) return result.seconds;
    failures.push(`${engine}, ${name}: ${result?.error?.slice(0, 300) ?? 'The rows differ.'}`);
    return NaN;
  });
}

function printByQuery(title, secondsByEngine) {
  const rows = warmJob.queries.map(({ name }, index) => {
    const cells = Object.entries(secondsByEngine).map(([engine, seconds]) => [`${engine} s`, seconds[index]]);
    return [name, Object.fromEntries(cells)];
  });
  console.log(title);
  console.table(Object.fromEntries(rows));
}

function report(measure, figure, target, isMet) {
  summary[measure] = { figure: Number(figure.toPrecision(3)), target, met: isMet };
}

function ratios(slow, fast) {
  return slow.map((seconds, index) => seconds / fast[index]);
}

function geometricMean(figures) {
  return Math.exp(figures.reduce((sum, figure) => sum + Math.log(figure), 0) / figures.length);
}

async function cluster() {
  const master = 'local-cluster[2,1,2048]';
  const right = await queriesOnDuckDb();
  const run = await onBrazier(warmJob, { master, conf });
  const seconds = { DuckDB: checkedSeconds('DuckDB', right, right), Brazier: checkedSeconds(master, run, right) };
  const spark = options.spark ? await onSpark(warmJob) : undefined;
  if (spark) seconds.Spark = checkedSeconds('Spark', spark, right);
  printByQuery(`${master}, with ${Math.round(run.redis.receivedBytes / 2 ** 20)} MB sent to Redis`, seconds);
  const share = geometricMean(ratios(seconds.DuckDB, seconds.Brazier));
  report("cluster: share of DuckDB's speed, geometric mean", share, '0.55 or more', share >= 0.55);
  if (!spark) return;
  const memoryShare = run.megabytes / spark.megabytes;
  console.log(
    `Peak memory: Brazier with Redis ${Math.round(run.megabytes)} MB, Spark ${Math.round(spark.megabytes)} MB`,
  );
  report("cluster: share of Spark's memory", memoryShare, 'under 0.5', memoryShare < 0.5);
  const speedUps = ratios(seconds.Spark, seconds.Brazier);
  const [mean, worst] = [geometricMean(speedUps), Math.min(...speedUps)];
  report("cluster: times Spark's speed, geometric mean", mean, '5.5 or more', mean >= 5.5);
  report("cluster: times Spark's speed, worst query", worst, '1.5 or more', worst >= 1.5);
}

/** The two engines take turns, because the machine's speed drifts. Each query's figure is the median of the rounds. */
async function againstDuckDb(job, master) {
  const rounds = [];
  while (rounds.length < Number(options.rounds)) {
    const right = await onDuckDb(job);
    const run = await onBrazier(job, { master, conf });
    const [duckDb, brazier] = [checkedSeconds('DuckDB', right, right), checkedSeconds(master, run, right)];
    rounds.push({ duckDb, brazier, slowdowns: ratios(brazier, duckDb) });
  }
  const medians = (name) => job.queries.map((_, index) => median(rounds.map((round) => round[name][index])));
  return { duckDb: medians('duckDb'), brazier: medians('brazier'), slowdowns: medians('slowdowns') };
}

async function local() {
  const master = 'local[2]';
  const { duckDb, brazier, slowdowns } = await againstDuckDb(warmJob, master);
  printByQuery(master, { DuckDB: duckDb, Brazier: brazier });
  const share = 1 / geometricMean(slowdowns);
  report("local: share of DuckDB's speed, geometric mean", share, '0.8 or more', share >= 0.8);
}

async function files() {
  const table = {};
  for (const format of ['csv', 'json']) {
    const path = await textFileFor(data, format, Number(options.megabytes));
    const tables = [{ name: 'lines', format, path, schema: LINEITEM_SCHEMA }];
    const job = { tables, queries: [{ name: format, sql: TEXT_QUERY }], warmUps: 1, runs: Math.max(3, warmJob.runs) };
    const { duckDb, brazier, slowdowns } = await againstDuckDb(job, 'local[2]');
    table[format] = { 'DuckDB s': duckDb[0], 'Brazier s': brazier[0] };
    report(`files: times DuckDB's time for ${format}`, slowdowns[0], '1.5 or less', slowdowns[0] <= 1.5);
  }
  console.log(`An aggregate over one file of ${options.megabytes} MB, on local[2]`);
  console.table(table);
}

async function memory() {
  const master = 'local-cluster[2,1,512]';
  const right = await queriesOnDuckDb();
  const setup = { master, conf: { 'spark.task.maxFailures': 1, ...conf }, redisMemory: '128mb' };
  const run = await onBrazier({ ...warmJob, warmUps: 0, runs: 1 }, setup);
  const seconds = checkedSeconds(master, run, right);
  printByQuery(`${master}, with a Redis of 128 MB`, { Brazier: seconds });
  const fits = run.executorMegabytes <= POD_LIMIT_MEGABYTES;
  if (!fits) failures.push(`An executor's resident memory reached ${Math.round(run.executorMegabytes)} MB.`);
  const isMet = fits && !seconds.some(Number.isNaN);
  report('memory: MB of the largest executor', run.executorMegabytes, `right, in ${POD_LIMIT_MEGABYTES}`, isMet);
}

/** The query reads a table of 25 rows, so its time is that of starting. */
async function start() {
  const job = {
    tables: warmJob.tables.filter(({ name }) => name === 'nation'),
    queries: [{ name: 'start', sql: 'select n_regionkey, count(*) as nations from nation group by 1 order by 1' }],
    warmUps: 0,
    runs: 1,
  };
  const right = await onDuckDb(job);
  const engines = { Brazier: () => onBrazier(job, { master: 'local[2]', conf }) };
  if (options.spark) engines.Spark = () => onSpark(job);
  const seconds = {};
  for (const [engine, startAndRun] of Object.entries(engines)) {
    const times = [];
    while (times.length < STARTS) {
      const run = await startAndRun();
      checkedSeconds(engine, run, right);
      times.push(run.results[0].secondsSinceStart);
    }
    seconds[engine] = median(times);
  }
  console.log('Seconds from the start of the process to the first result, on local[2]');
  console.table(seconds);
  const share = seconds.Brazier / seconds.Spark;
  if (options.spark) report("start: share of Spark's time", share, 'under 0.2', share < 0.2);
}

const measures = { cluster, local, files, memory, start };
const chosen = positionals.length > 0 ? positionals : Object.keys(measures);
const unknown = chosen.find((name) => !Object.hasOwn(measures, name));
if (unknown) throw new Error(`There is no measure ${unknown}, only ${Object.keys(measures).join(', ')}.`);
for (const name of chosen) await measures[name]();
console.table(summary);
for (const failure of failures) console.error(failure);
process.exitCode = failures.length > 0 ? 1 : 0;
