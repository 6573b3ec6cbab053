// Runs a shuffle in which every map task writes to every reducer, on real executor processes. It checks each reducer's
// answer, and counts the bytes that the driver sends to executors.
// Usage: npm run bench -- wide-shuffle [--partitions 4000] [--executors 40]
import { subscribe } from 'node:diagnostics_channel';
import { parseArgs } from 'node:util';
import { SparkContext } from 'brazier';
import { peakMegabytes, watchPeaks } from './peak-memory.mjs';
import { startBenchRedis } from './redis.mjs';

const { values: options } = parseArgs({
  options: { partitions: { type: 'string', default: '4000' }, executors: { type: 'string', default: '40' } },
});
const partitions = Number(options.partitions);
const executors = Number(options.executors);
const MB = 1e6;

// Executors dial the driver, so these are all of its connections to them.
const sockets = [];
subscribe('net.server.socket', ({ socket }) => sockets.push(socket));

const redis = await startBenchRedis();
const watcher = watchPeaks(process.pid);
const sc = await SparkContext.create({
  master: `local-cluster[${executors},1,512]`,
  conf: { 'spark.redis.url': redis.url, 'spark.ui.enabled': false },
});
try {
  const readers = new Set();
  const registered = new Promise((resolve) => {
    let count = 0;
    sc.driver.events.subscribe((event) => {
      if (event.type === 'executorAdded') count++;
      if (count === executors) resolve();
      if (event.type === 'taskEnded' && event.metrics.shuffleReadRecords) readers.add(event.task.executorId);
    });
  });
  // Nothing else keeps the process alive while no job runs.
  const keepAlive = setInterval(() => {}, 1000);
  await registered;
  clearInterval(keepAlive);

  const startedAt = performance.now();
  const sums = await sc
    .range(0, partitions, 1, partitions)
    .flatMap((map) => Array.from({ length: partitions }, (_, reducer) => [reducer, (map + 1) * (reducer + 1)]))
    .reduceByKey((a, b) => a + b, partitions)
    .collect();
  const seconds = (performance.now() - startedAt) / 1000;

  const sumOfMaps = (partitions * (partitions + 1)) / 2;
  const isRight =
    sums.length === partitions && sums.every(([key, sum], i) => key === i && sum === sumOfMaps * (key + 1));
  if (!isRight) throw new Error('The answer is wrong.');
  const peaks = [...watcher.stop()].filter(([pid]) => pid !== process.pid && pid !== redis.pid);
  const { commands } = await redis.traffic();
  console.table({
    seconds,
    'executors that read the shuffle': readers.size,
    'MB sent by the driver': sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0) / MB,
    'MB received by the driver': sockets.reduce((sum, socket) => sum + socket.bytesRead, 0) / MB,
    "driver's peak, MiB": peakMegabytes(process.pid),
    "largest executor's peak, MiB": Math.max(...peaks.map(([, peak]) => peak)),
    'Redis commands': commands,
  });
} finally {
  await sc.stop();
  await redis.stop();
}
