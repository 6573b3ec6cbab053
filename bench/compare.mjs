// Runs each job on Apache Spark (Scala RDD API, Kryo) and on Brazier in turn, checks that the results agree, and
// prints the medians. docs/performance.md gives the method.
// Usage: npm run bench -- [--scale 1] [--seed 1] [--runs 3] [--master 'local[2]'] [--memory 4g]
//                         [--no-redis] [--redis-memory 0] [--spill-after RECORDS] [--duckdb] [--no-spark] [JOB...]
import { parseArgs } from 'node:util';
import { brazier, duckdb, inputsFor, spark } from './engines.mjs';
import { median } from './median.mjs';

const DATA_JOBS = ['wordcount', 'sort', 'join', 'pagerank', 'kmeans'];
const RECORD_JOBS = ['sessions', 'rollup', 'outerjoin', 'distinct', 'sortby', 'cache'];
const SQL_JOBS = ['wordcount', 'sort', 'join'];
const SHUFFLING_JOBS = [...DATA_JOBS, ...RECORD_JOBS, 'shuffle'];

const stringOption = (fallback) => ({ type: 'string', default: fallback });
const booleanOption = (fallback) => ({ type: 'boolean', default: fallback });
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    scale: stringOption('1'),
    seed: stringOption('1'),
    runs: stringOption('3'),
    master: stringOption('local[2]'),
    memory: stringOption('4g'),
    redis: booleanOption(true),
    'redis-memory': stringOption('0'),
    'spill-after': { type: 'string' },
    spark: booleanOption(true),
    duckdb: booleanOption(false),
  },
});

const data = inputsFor(options.scale, options.seed);
const { redis: useRedis, 'redis-memory': redisMemory, 'spill-after': spillAfter } = options;
const setup = { ...options, data, useRedis, redisMemory, spillAfter };
const engines = {
  spark: options.spark ? spark(setup) : undefined,
  brazier: brazier(setup),
  duckdb: options.duckdb ? duckdb(setup) : undefined,
};

async function runSideBySide(job) {
  const runs = {};
  for (const [name, engine] of Object.entries(engines)) {
    if (engine && (name !== 'duckdb' || SQL_JOBS.includes(job))) runs[name] = await engine(job);
  }
  const { result, redis } = runs.brazier;
  for (const [name, run] of Object.entries(runs)) {
    if (run.result !== result) throw new Error(`${job}: ${name} gives ${run.result}, and Brazier ${result}.`);
  }
  if (redis && SHUFFLING_JOBS.includes(job) && redis.hits < 8) throw new Error(`${job}: the shuffle bypassed Redis.`);
  return runs;
}

function summarize(rounds) {
  const medianOf = (pick) => median(rounds.map(pick));
  const columns = {
    'Spark s': medianOf(({ spark }) => spark?.seconds),
    'Brazier s': medianOf(({ brazier }) => brazier.seconds),
    ratio: medianOf(({ spark, brazier }) => spark?.seconds / brazier.seconds),
    'DuckDB s': medianOf(({ duckdb }) => duckdb?.seconds),
    'Spark MB': medianOf(({ spark }) => spark?.megabytes),
    'Brazier MB': medianOf(({ brazier }) => brazier.megabytes),
    'MB spilled': medianOf(({ brazier }) => brazier.spilledBytes / 2 ** 20),
    'MB to Redis': medianOf(({ brazier }) => brazier.redis?.receivedBytes / 2 ** 20),
    commands: medianOf(({ brazier }) => brazier.redis?.commands),
  };
  return Object.fromEntries(Object.entries(columns).filter(([, figure]) => !Number.isNaN(figure)));
}

const table = {};
for (const job of positionals.length > 0 ? positionals : [...SHUFFLING_JOBS, 'tasks', 'jobs', 'start']) {
  const rounds = [];
  while (rounds.length < Number(options.runs)) rounds.push(await runSideBySide(job));
  table[job] = summarize(rounds);
  console.error(job, JSON.stringify(table[job]));
}
for (const [name, jobs] of Object.entries({ 'the five': DATA_JOBS, records: RECORD_JOBS })) {
  if (!jobs.every((job) => table[job]?.ratio)) continue;
  const product = jobs.reduce((total, job) => total * table[job].ratio, 1);
  table[`geometric mean, ${name}`] = { ratio: Number((product ** (1 / jobs.length)).toPrecision(3)) };
}
console.table(table);
