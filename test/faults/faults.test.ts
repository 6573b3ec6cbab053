// These tests cause real faults in real processes. Each must end with the answer that a run without faults gives.
import { createServer } from 'node:http';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TaskContext } from 'brazier';
import { contextForTest, watchLog } from '../files/support.js';
import { watchLinks } from '../support/links.js';
import { seededRandom } from '../support/random.js';
import { ask, startRedisCluster } from '../support/redis-cluster.js';
import { startRedis } from '../support/redis.js';

const RECORDS = 30_000;
const KEYS = 997;
const PARTITIONS = 6;
const SHORT_TIMEOUTS = { 'spark.executor.heartbeatInterval': '200ms', 'spark.network.timeout': '3s' };

/**
 * Starts a server that tasks call as they start, and whose answer they wait for. So a fault comes at an exact point of
 * a job.
 */
async function startGate(onTask) {
  const server = createServer(async ({ url }, response) => {
    await onTask(Object.fromEntries(new URL(url, 'http://gate').searchParams));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return (stage) =>
    async function* (records) {
      await fetch(`${url}?stage=${stage}&pid=${process.pid}&partition=${TaskContext.getPartitionId()}`);
      yield* records;
    };
}

async function startCluster(conf = {}, startServer = startRedis) {
  const redis = await startServer();
  onTestFinished(() => redis.stop());
  const sc = await contextForTest({ ...conf, 'spark.redis.url': redis.url }, 'local-cluster[2,1,512]');
  return { sc, redis, log: watchLog() };
}

async function expectRightAnswer(sc, gate) {
  const [mapped, reduced] = [sc.longAccumulator(), sc.longAccumulator()];
  const sums = await sc
    .range(0, RECORDS, 1, PARTITIONS)
    .mapPartitions(gate('map'))
    .map((n) => {
      mapped.add(1);
      return [n % KEYS, n];
    })
    .reduceByKey((a, b) => a + b)
    .mapPartitions(gate('reduce'))
    .map((pair) => {
      reduced.add(1);
      return pair;
    })
    .repartition(PARTITIONS)
    .mapPartitions(gate('last'))
    .collect();
  const expected = Array.from({ length: KEYS }, (_, key) => [key, 0]);
  for (let n = 0; n < RECORDS; n++) expected[n % KEYS][1] += n;
  expect(sums.sort(([a], [b]) => a - b)).toEqual(expected);
  expect({ mapped: mapped.value, reduced: reduced.value }).toEqual({ mapped: RECORDS, reduced: KEYS });
}

/** Makes a gate's callback, which counts tasks in `counts.tasks` and flushes Redis at those that `isDue` picks. */
function flushingAt(redis, isDue, counts = { tasks: 0 }) {
  return async () => {
    const index = counts.tasks;
    counts.tasks++;
    if (isDue(index)) await ask(redis, 'flushall');
  };
}

const kill = (pid, signal) => process.kill(Number(pid), signal);

const FAULTS = {
  'SIGKILL of one executor': ({ pid }) => kill(pid, 'SIGKILL'),
  'SIGKILL of all executors': ({ pids }) => pids.forEach((pid) => kill(pid, 'SIGKILL')),
  SIGSTOP: ({ pid }) => kill(pid, 'SIGSTOP'),
  'a cut connection': ({ links }) => links().forEach((socket) => socket.resetAndDestroy()),
  'Redis flushed': ({ redis }) => ask(redis, 'flushall'),
  async 'Redis restarted'({ redis }) {
    await redis.stop();
    Object.assign(redis, await startRedis({ port: redis.port }));
  },
  'a Cluster shard brought back empty': ({ redis }) => Promise.all([0, 1].map((shard) => redis.restartShard(shard))),
  async 'corrupted blocks'({ redis }) {
    const client = new Redis(redis.url);
    for (const key of await client.keys('*:shuffle:*')) {
      const bytes = await client.getBuffer(key);
      // The cleaner may be removing an earlier job's shuffle.
      if (!bytes) continue;
      await client.set(
        key,
        bytes.map((byte, i) => (i % 50 === 20 ? byte ^ 1 : byte)),
      );
    }
    client.disconnect();
  },
};

describe.each(Object.entries(FAULTS))('%s', (name, fault) => {
  const random = seededRandom(name.length);
  // A job has 18 tasks. The first fault hits a reader of the first shuffle, and the second one of the indeterminate
  // shuffle.
  const faultPoints = [PARTITIONS + 1 + random(3), 2 * PARTITIONS + 1 + random(3)];

  test(`at tasks ${faultPoints.join(' and ')} of two jobs`, async () => {
    const links = watchLinks();
    const conf = name === 'SIGSTOP' ? SHORT_TIMEOUTS : {};
    const { sc, redis, log } = await startCluster(conf, name.includes('Cluster') ? startRedisCluster : startRedis);
    for (const faultPoint of faultPoints) {
      const pids = new Set();
      let tasks = 0;
      const gate = await startGate(async ({ pid }) => {
        pids.add(pid);
        const isDue = tasks === faultPoint;
        tasks++;
        if (isDue) await fault({ pid, pids, redis, links });
      });
      await expectRightAnswer(sc, gate);
      expect(tasks, log()).toBeGreaterThan(3 * PARTITIONS);
    }
  });
});

test('killing an executor after the map stage reruns no map task', async () => {
  const { sc } = await startCluster();
  const stages = [];
  const gate = await startGate(({ stage, pid }) => {
    if (stage === 'reduce' && !stages.includes(stage)) kill(pid, 'SIGKILL');
    stages.push(stage);
  });
  await expectRightAnswer(sc, gate);
  expect(stages.filter((stage) => stage === 'map')).toHaveLength(PARTITIONS);
  expect(stages.filter((stage) => stage === 'reduce')).toHaveLength(PARTITIONS + 1);
});

test('SIGTERM lets an executor finish its task', async () => {
  const { sc } = await startCluster();
  let runs = 0;
  const gate = await startGate(({ stage, partition, pid }) => {
    if (stage !== 'map' || partition !== '2') return;
    runs++;
    if (runs === 1) kill(pid, 'SIGTERM');
  });
  await expectRightAnswer(sc, gate);
  expect(runs).toBe(1);
});

test('SPARK-23243: a reduceByKey().repartition() that spills differently on its retry loses and repeats no row', async () => {
  const { sc, redis } = await startCluster({ 'spark.shuffle.spill.numElementsForceSpillThreshold': 100 });
  const counts = { tasks: 0 };
  const gate = await startGate(flushingAt(redis, (task) => task === 3, counts));
  const keys = await sc
    .range(0, 3000, 1, 3)
    .mapPartitions((numbers) => {
      // Other records reach the table first, so other runs are spilled.
      const all = [...numbers];
      return (TaskContext.get().stageAttemptNumber() > 0 ? all.reverse() : all).map((n) => [`key ${n % 1000}`, 1]);
    })
    .reduceByKey((a, b) => a + b)
    .repartition(PARTITIONS)
    .mapPartitions(gate('last'))
    .collect();
  expect(keys.sort()).toEqual(Array.from({ length: 1000 }, (_, n) => [`key ${n}`, 3]).sort());
  expect(counts.tasks).toBeGreaterThan(PARTITIONS + 2);
});

test('an iterator fails if its shuffle is lost halfway and may differ, and carries on if it cannot differ', async () => {
  const { sc, redis } = await startCluster();
  const pairs = sc.range(0, 40, 1, 2).map((n) => [n, 1]);
  const readAcrossLoss = async (rdd) => {
    const keys = [];
    for await (const [key] of rdd.toLocalIterator()) {
      keys.push(key);
      if (keys.length === 1) await ask(redis, 'flushall');
    }
    return new Set(keys).size;
  };
  const summed = pairs.reduceByKey((a, b) => a + b, 2);
  expect(await readAcrossLoss(summed)).toBe(40);
  await expect(readAcrossLoss(summed.repartition(2))).rejects.toMatchObject({ code: 'INDETERMINATE_STAGE' });
});

test('take fails if its indeterminate shuffle is lost between two of its jobs', async () => {
  const { sc, redis } = await startCluster();
  const gate = await startGate(flushingAt(redis, (task) => task === 0));
  const wait = gate('read');
  const repartitioned = sc
    .range(0, 40, 1, 2)
    .map((n) => [n, 1])
    .reduceByKey((a, b) => a + b, 2)
    .repartition(2)
    .mapPartitions((records) => wait([...records]));
  await expect(repartitioned.take(40)).rejects.toThrow(/lost between two jobs of take/);
});

test("SPARK-19276, SPARK-5945: a user's catch cannot hide a fetch failure, and stage retries are bounded", async () => {
  const { sc, redis } = await startCluster();
  let flushesAlways = false;
  const gate = await startGate(flushingAt(redis, (task) => task === 0 || flushesAlways));
  const wait = gate('read');
  const count = () =>
    sc
      .range(0, 100, 1, 2)
      .repartition(1)
      .mapPartitions(async function* (records) {
        await wait([]).next();
        try {
          yield* records;
        } catch {
          yield -1;
        }
      })
      .count();
  expect(await count()).toBe(100);
  flushesAlways = true;
  await expect(count()).rejects.toThrow(/could not be read in 4 attempts/);
});

test('SPARK-7308, SPARK-22681: a speculative copy overtakes a stuck task, and counts once', async () => {
  const { sc } = await startCluster({ 'spark.speculation': true, 'spark.speculation.quantile': 0.5 });
  let stuck = false;
  const gate = await startGate(({ stage, partition }) => {
    if (stage !== 'map' || partition !== '5' || stuck) return undefined;
    stuck = true;
    return new Promise(() => {});
  });
  await expectRightAnswer(sc, gate);
});

test('with Redis full, blocks overflow to disk, and are made again when their executor dies', async () => {
  const { sc } = await startCluster({}, () => startRedis({ args: ['--maxmemory', '1'] }));
  const stages = [];
  let writer;
  const gate = await startGate(({ stage, pid }) => {
    writer ??= pid;
    stages.push(stage);
    if (stages.length === PARTITIONS + 2) kill(writer, 'SIGKILL');
  });
  await expectRightAnswer(sc, gate);
  expect(stages.filter((stage) => stage === 'map').length).toBeGreaterThan(PARTITIONS);
});

test('process.exit fails one task, and a full heap names the setting', async () => {
  const { sc } = await startCluster({ 'spark.task.maxFailures': 2 });
  const exitsOnce = (n) => (TaskContext.get().attemptNumber() === 0 ? process.exit(3) : n);
  expect(await sc.parallelize([7], 1).map(exitsOnce).collect()).toEqual([7]);
  const hoard = () => {
    for (const held = []; ;) held.push(new Array(100_000).fill(0.5));
  };
  await expect(sc.parallelize([1], 1).map(hoard).count()).rejects.toThrow(/spark\.executor\.memory/);
  expect(await sc.range(0, 3).count()).toBe(3);
});
