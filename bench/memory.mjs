// Runs large-jobs.mjs on two executors of 512 MB with a Redis of 128 MB. It fails on a wrong answer, or if an
// executor's resident memory passes 512 MB plus the default overhead. Usage: npm run bench -- memory [JOB...]
import assert from 'node:assert/strict';
import { SparkContext } from 'brazier';
import { largeJobs } from './large-jobs.mjs';
import { watchPeaks } from './peak-memory.mjs';
import { startBenchRedis } from './redis.mjs';

const LIMIT_MEGABYTES = 512 + 384;

async function measure(job, redis) {
  const conf = { 'spark.redis.url': redis.url, 'spark.ui.enabled': false, 'spark.task.maxFailures': 1 };
  const sc = await SparkContext.create({ master: 'local-cluster[2,1,512]', conf });
  const watcher = watchPeaks(process.pid);
  const startedAt = performance.now();
  try {
    const { actual, expected } = await job(sc, 1);
    assert.deepEqual(actual, expected);
    const executors = [...watcher.stop()].filter(([pid]) => pid !== process.pid && pid !== redis.pid);
    const peak = Math.round(Math.max(...executors.map(([, megabytes]) => megabytes)));
    assert(peak <= LIMIT_MEGABYTES, `An executor's resident memory reached ${peak} MB.`);
    return { seconds: Math.round((performance.now() - startedAt) / 100) / 10, 'largest executor MB': peak };
  } finally {
    await sc.stop();
  }
}

const table = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(largeJobs)) {
  const redis = await startBenchRedis('128mb');
  table[name] = await measure(largeJobs[name], redis).finally(redis.stop);
  console.error(name, JSON.stringify(table[name]));
}
console.table(table);
