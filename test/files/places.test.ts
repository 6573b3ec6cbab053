// What saving and reading promise, on a disk and on S3 alike.
import { afterAll, describe, expect, test } from 'vitest';
import { TaskContext } from 'brazier';
import { startRedis } from '../support/redis.js';
import { startS3 } from '../support/s3.js';
import { contextForTest, filesIn, scratch, startContext, watchLog } from './support.js';

const [s3, redis] = await Promise.all([startS3(), startRedis()]);
const sc = await startContext({ ...s3.conf, 'spark.log.level': 'error' });
afterAll(async () => {
  await sc.stop();
  await Promise.all([s3.stop(), redis.stop()]);
});
const { fresh, write } = scratch();

let count = 0;
const places = {
  disk: { fresh, list: async (folder) => filesIn(folder) },
  S3: {
    fresh: () => `${s3.url}/${count++} é/out`,
    async list(folder) {
      const Prefix = `${folder.slice(s3.url.length + 1)}/`;
      const { Contents = [] } = await s3.client.listObjectsV2({ Bucket: s3.bucket, Prefix });
      return Contents.map(({ Key }) => Key.slice(Prefix.length)).sort();
    },
  },
};
const range = (length) => Array.from({ length }, (_, i) => i);

describe.each(Object.entries(places))('on %s', (_name, place) => {
  test.each(['Csv', 'Json', 'Parquet', 'Object'])('%s files come back, also by a glob', async (format) => {
    const rows = range(3000).map((i) => ({ a: `é${i}`, b: 'x\ny' }));
    const out = place.fresh();
    await sc.parallelize(rows, 2)[`saveAs${format}File`](out);
    expect(await sc[`${format.toLowerCase()}File`](`${out}/part-*`, 5).collect()).toEqual(rows);
  });

  test('a file of several upload parts comes back', async () => {
    const out = place.fresh();
    await sc
      .range(0, 200_000, 1, 1)
      .map((i) => String(i).padEnd(100))
      .saveAsTextFile(out);
    expect(await sc.textFile(out, 3).map(Number).sum()).toBe((200_000 * 199_999) / 2);
  });

  test('modes', async () => {
    const out = place.fresh();
    const save = (rows, mode) =>
      sc.parallelize(rows).saveAsJsonFile(out, { mode, partitionBy: 'day', compression: 'gzip' });
    const saved = async () => (await sc.jsonFile(out).collect()).map(({ day, n }) => day + n).sort();
    await save([
      { day: 'a', n: 1 },
      { day: 'b', n: 2 },
    ]);
    await expect(save([{ day: 'a', n: 0 }])).rejects.toThrow(/exists/);
    await save([{ day: 'a', n: 3 }], 'append');
    expect(await saved()).toEqual(['a1', 'a3', 'b2']);
    await save([{ day: 'a', n: 4 }], 'overwritePartitions');
    expect(await saved()).toEqual(['a4', 'b2']);
    await save([{ day: 'c', n: 5 }], 'overwrite');
    expect(await saved()).toEqual(['c5']);
    const ontoItself = sc.jsonFile(out).saveAsJsonFile(out, { mode: 'overwrite', partitionBy: 'day' });
    await expect(ontoItself).rejects.toMatchObject({ code: 'OUTPUT_IS_INPUT' });
  });

  test('a job that fails leaves the earlier output whole, and nothing else', async () => {
    const out = place.fresh();
    await sc.parallelize(['old'], 1).saveAsTextFile(out);
    const failing = sc.parallelize(range(4), 4).map((i) => (i === 3 ? JSON.parse('no') : i));
    await expect(failing.saveAsTextFile(out, { mode: 'overwrite' })).rejects.toThrow(/JSON/);
    expect(await place.list(out)).toEqual(['_SUCCESS', 'part-00000']);
    expect(await sc.textFile(out).collect()).toEqual(['old']);
  });

  test('SPARK-4879: executors killed during a write, with speculation on, leave each row once', async () => {
    const speculation = {
      'spark.speculation': true,
      'spark.speculation.quantile': 0.25,
      'spark.speculation.multiplier': 1,
    };
    const conf = { ...s3.conf, ...speculation, 'spark.redis.url': redis.url };
    const cluster = await contextForTest(conf, 'local-cluster[2,1,512]');
    const out = place.fresh();
    const lines = cluster.range(0, 40_000, 1, 8).map((i) => {
      const task = TaskContext.get();
      if (task.attemptNumber() === 0 && task.partitionId() % 3 === 1 && i % 5000 === 4000)
        process.kill(process.pid, 'SIGKILL');
      return i;
    });
    const log = watchLog();
    await lines.saveAsTextFile(out);
    expect(log()).toMatch(/Lost executor/);
    expect(await place.list(out)).toEqual(['_SUCCESS', ...range(8).map((i) => `part-0000${i}`)]);
    expect(await sc.textFile(out).map(Number).collect()).toEqual(range(40_000));
  });

  test('SPARK-39195: a partition is committed once, although its executor dies just after writing it', async () => {
    const cluster = await contextForTest({ ...s3.conf, 'spark.redis.url': redis.url }, 'local-cluster[1,1,512]');
    const out = place.fresh();
    const partitions = cluster.range(0, 2, 1, 2).map((i) => {
      if (i === 1 && TaskContext.get().attemptNumber() === 0) process.kill(process.pid, 'SIGKILL');
      return i;
    });
    const log = watchLog();
    await partitions.saveAsTextFile(out);
    expect(log()).toMatch(/Lost executor/);
    expect(await place.list(out)).toEqual(['_SUCCESS', 'part-00000', 'part-00001']);
    expect(await sc.textFile(out).collect()).toEqual(['0', '1']);
  });
});

test.each(['a.xz', 'a.xlsx', 'a.orc'])('%s is refused by name', async (name) => {
  await expect(sc.csvFile(write(name, 'x')).count()).rejects.toThrow(/which this reader cannot read/);
});
