// `batches [COUNT]` runs 2,000 batches that join, shuffle and write Parquet, and prints time and memory as they go.
// `seen [COUNT]` times a run for one new file after 100,000 that were read, beside a listing of them.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { col, SparkSession } from 'brazier/sql';
import { listInputs } from '../dist/runtime/shared/file-systems/list-inputs.js';
import { collectGarbage } from '../dist/runtime/shared/memory/garbage.js';
import { median } from './median.mjs';
import { startBenchRedis } from './redis.mjs';

const REPORTS = 10;
const schema = { id: 'int', sku: 'int', day: 'int' };
const quiet = { 'spark.ui.enabled': false, 'spark.log.level': 'warn' };
const root = mkdtempSync(join(tmpdir(), 'brazier-bench-'));
const [input, output, checkpointLocation] = ['in', 'out', 'log'].map((name) => join(root, name));
const once = { checkpointLocation, trigger: 'availableNow' };

const residentMegabytes = (pid) =>
  Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);

function addFile(index, rowCount) {
  const rows = Array.from({ length: rowCount }, (_, row) => ({
    id: index * rowCount + row,
    sku: row % 50,
    day: row % 2,
  }));
  writeFileSync(join(input, `${index}.json`), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

async function checkCount(spark, expected) {
  const count = await spark.read.parquet(output, { mergeSchema: false }).count();
  if (count !== expected) throw new Error(`The output has ${count} rows, and not ${expected}.`);
}

async function manyBatches(batchCount = 2000) {
  for (let index = 0; index < batchCount; index++) addFile(index, 100);
  const redis = await startBenchRedis();
  const client = new Redis(redis.url);
  const conf = { ...quiet, 'spark.redis.url': redis.url };
  const spark = await SparkSession.create({ master: 'local-cluster[1,2,1024]', conf });
  try {
    const executorPid = await spark.sparkContext
      .range(1)
      .map(() => process.pid)
      .first();
    const products = spark.range(50).select({ sku: col('id').cast('int'), price: col('id').cast('number') });
    const query = await spark.readStream
      .json(input, { schema, maxFilesPerTrigger: 1 })
      .join(products, 'sku')
      .repartition(1)
      .writeStream.parquet(output, { ...once, partitionBy: 'day' });
    const table = {};
    let last = { done: 0, at: performance.now() };
    while (last.done < batchCount) {
      await (query.isActive ? sleep(50) : query.awaitTermination());
      const done = (query.lastProgress?.batchId ?? -1) + 1;
      if (done < Math.min(batchCount, ((Object.keys(table).length + 1) * batchCount) / REPORTS)) continue;
      const msPerBatch = (performance.now() - last.at) / (done - last.done);
      // The keys are counted first, to show that they go without a collection.
      const keys = await client.dbsize();
      collectGarbage();
      table[done] = {
        'ms per batch': Number(msPerBatch.toFixed(1)),
        'driver heap MB': Math.round(process.memoryUsage().heapUsed / 2 ** 20),
        'driver MB': residentMegabytes(process.pid),
        'executor MB': residentMegabytes(executorPid),
        'Redis KB': Math.round(/used_memory:(\d+)/.exec(await client.info('memory'))[1] / 1024),
        'Redis keys': keys,
        'KB sent to Redis': Math.round(/total_net_input_bytes:(\d+)/.exec(await client.info('stats'))[1] / 1024),
      };
      last = { done, at: performance.now() };
    }
    console.table(table);
    await query.awaitTermination();
    await checkCount(spark, batchCount * 100);
  } finally {
    await spark.stop();
    client.disconnect();
    await redis.stop();
  }
}

async function manySeen(fileCount = 100_000) {
  // The files that make up the history are only logged, since reading them is not what is measured.
  for (let index = 0; index < fileCount; index++) addFile(index, 1);
  const spark = await SparkSession.create({ master: 'local[2]', conf: quiet });
  async function run(onBatch) {
    const stream = spark.readStream.json(input, { schema, maxFilesPerTrigger: 1000 });
    await (await stream.writeStream.foreachBatch(onBatch, once)).awaitTermination();
  }
  async function millisecondsOf(work) {
    const began = performance.now();
    await work();
    return Math.round(performance.now() - began);
  }
  try {
    await run(() => {});
    const [listings, runs] = [[], []];
    for (let round = 0; round < 5; round++) {
      addFile(fileCount + round, 1);
      listings.push(
        await millisecondsOf(() => listInputs({ list: input, base: root, recursive: true }, spark.engine.settings)),
      );
      runs.push(await millisecondsOf(() => run((batch) => batch.write.parquet(output, { mode: 'append' }))));
    }
    await checkCount(spark, runs.length);
    console.table({ 'listing ms': listings, 'run ms': runs });
    console.log(`The median run takes ${(median(runs) / median(listings)).toFixed(2)} times the median listing.`);
  } finally {
    await spark.stop();
  }
}

const [name = 'batches', count] = process.argv.slice(2);
const benchmark = { batches: manyBatches, seen: manySeen }[name];
try {
  if (!benchmark) throw new Error('Name a benchmark: batches or seen.');
  mkdirSync(input);
  await benchmark(count && Number(count));
} finally {
  rmSync(root, { recursive: true, force: true });
}
