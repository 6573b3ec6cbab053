// Runs 1,000 rounds of a loop that shuffles, caches and broadcasts, and prints the memory in use every 100 rounds.
import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { SparkContext } from 'brazier';
import { startBenchRedis } from './redis.mjs';

const residentMegabytes = (pid) =>
  Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);

const redis = await startBenchRedis('0');
const client = new Redis(redis.url);
const conf = { 'spark.redis.url': redis.url, 'spark.ui.enabled': false };
const sc = await SparkContext.create({ master: 'local-cluster[2,1,512]', conf });
const table = {};
try {
  let peakOfRedis = 0;
  for (let round = 1; round <= 1000; round++) {
    const offset = sc.broadcast(round);
    const pairs = sc.range(0, 20_000, 1, 2).map((n) => [n, n + offset.value]);
    await pairs
      .reduceByKey((a, b) => a + b)
      .cache()
      .count();
    peakOfRedis = Math.max(peakOfRedis, Number(/used_memory:(\d+)/.exec(await client.info('memory'))[1]));
    if (round % 100 !== 0) continue;
    const executors = await sc
      .range(0, 8, 1, 8)
      .map(() => process.pid)
      .distinct()
      .collect();
    table[round] = {
      'driver MB': residentMegabytes(process.pid),
      'largest executor MB': Math.max(...executors.map(residentMegabytes)),
      'peak of Redis MB': Math.round(peakOfRedis / 2 ** 20),
    };
    peakOfRedis = 0;
  }
} finally {
  await sc.stop();
  client.disconnect();
  await redis.stop();
}
console.table(table);
