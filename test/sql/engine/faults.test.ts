// Real faults during queries. Each must end with the answer that a run without faults gives, or stop at once.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { count, SparkSession, sum, udf } from 'brazier/sql';
import { folderOf, start } from '../../support/command.js';
import { duckdb } from '../../support/duckdb.js';
import { ask } from '../../support/redis-cluster.js';
import { startRedis } from '../../support/redis.js';

const ENDLESS = 'SELECT count(*) FROM range(1000000000000) AS numbers(n) WHERE hash(n) = 1';

async function sessionForTest(master, conf = {}) {
  const spark = await SparkSession.create({
    master,
    conf: { 'spark.ui.enabled': false, 'spark.log.level': 'off', ...conf },
  });
  onTestFinished(() => spark.stop());
  return spark;
}

/** The first task to call the function notes its process and waits there, until the test has caused its fault. */
function pausingOnce(folder) {
  const [reached, released] = [join(folder, 'reached'), join(folder, 'released')];
  const pause = udf((value) => {
    if (existsSync(released)) return value;
    writeFileSync(reached, String(process.pid));
    while (!existsSync(released));
    return value;
  }, 'bigint');
  const pidOfWaitingTask = async () => {
    await expect.poll(() => existsSync(reached) && readFileSync(reached, 'utf8')).toBeTruthy();
    return Number(readFileSync(reached, 'utf8'));
  };
  return { pause, pidOfWaitingTask, release: () => writeFileSync(released, '') };
}

test('an executor is killed and Redis is flushed, during a join and then during its save', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const conf = { 'spark.redis.url': redis.url, 'spark.sql.autoBroadcastJoinThreshold': -1 };
  const spark = await sessionForTest('local-cluster[2,1,512]', conf);
  const [inJoin, inSave] = [pausingOnce(folderOf()), pausingOnce(folderOf())];
  const out = join(folderOf(), 'out');
  const orders = spark.range(0, 3000).selectExpr('id % 100 AS buyer', 'id AS total').repartition(3);
  const buyers = spark.range(0, 100).selectExpr('id AS buyer', 'id % 4 AS town');
  const saved = orders
    .join(buyers, 'buyer')
    .selectExpr('town', 'total + town - town AS total')
    .withColumn('total', inJoin.pause('total'))
    .groupBy('town')
    .agg({ orders: count(), total: sum('total') })
    .withColumn('orders', inSave.pause('orders'))
    .write.parquet(out, { partitionBy: 'town' });

  for (const { pidOfWaitingTask, release } of [inJoin, inSave]) {
    const pid = await pidOfWaitingTask();
    await ask(redis, 'flushall');
    process.kill(pid, 'SIGKILL');
    release();
  }
  await saved;
  const rows = await duckdb(
    `SELECT town::INT AS town, orders::INT AS orders, total::INT AS total FROM '${out}/*/*.parquet' ORDER BY 1`,
  );
  expect(rows).toEqual([0, 1, 2, 3].map((town) => ({ town, orders: 750, total: 1_123_500 + 750 * town })));
});

test.each(['local[1]', 'local[4]'])('a cancelled query stops on %s, and the next one runs', async (master) => {
  const spark = await sessionForTest(master, { 'spark.sql.shuffle.partitions': 2 });
  const sc = spark.sparkContext;
  const tasks = [];
  sc.engine.driver.events.subscribe(({ type }) => tasks.push(type));
  await spark.range(0, 8).count();
  tasks.length = 0;
  const endless = spark.sql(ENDLESS).collect();
  await expect.poll(() => tasks).toContain('taskStarted');
  sc.cancelAllJobs();
  await expect(endless).rejects.toMatchObject({ code: 'JOB_CANCELLED' });
  await expect.poll(() => tasks).toContain('taskEnded');
  expect(await spark.range(0, 8).count()).toBe(8);
});

test('a udf that never returns is ended with its slot, and the process lives', async () => {
  const spark = await sessionForTest('local[1]');
  const { pause, pidOfWaitingTask } = pausingOnce(folderOf());
  const stuck = spark.range(0, 3).select(pause('id')).collect();
  await pidOfWaitingTask();
  spark.sparkContext.cancelAllJobs();
  await expect(stuck).rejects.toMatchObject({ code: 'JOB_CANCELLED' });
  expect(await spark.range(0, 8).count()).toBe(8);
});

test('a slot starts a new DuckDB after many tasks, and its udf still works', async () => {
  const spark = await sessionForTest('local[1]');
  const starts = [];
  spark.sparkContext.engine.driver.events.subscribe(({ type, metrics }) => {
    if (type === 'taskEnded' && metrics.databaseStartTime) starts.push(metrics.databaseStartTime);
  });
  const records = spark.sparkContext.range(0, 510, 1, 510).map((id) => ({ id }));
  const doubled = udf((id) => id * 2, 'int');
  const rows = await spark
    .createDataFrame(records, { id: 'int' })
    .select({ twice: doubled('id') })
    .collect();
  expect(rows).toEqual(Array.from({ length: 510 }, (_, id) => ({ twice: id * 2 })));
  expect(starts).toHaveLength(2);
});

test("a udf's error is the user's own", async () => {
  const spark = await sessionForTest('local[1]');
  const failing = udf((id) => {
    throw new RangeError(`no ${id}`);
  }, 'int');
  await expect(spark.range(7, 8).select(failing('id')).collect()).rejects.toThrow(/no 7/);
});

test('process.exit during a query gives its code, and does not abort', async () => {
  const program = `
    import { SparkSession } from 'brazier/sql';
    const spark = await SparkSession.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false } });
    await spark.sql('SELECT 1').collect();
    spark.sparkContext.engine.driver.events.subscribe(({ type }) => {
      if (type === 'taskStarted') setTimeout(() => process.exit(7), 200);
    });
    await spark.sql('${ENDLESS}').collect();`;
  const { code } = await start(process.execPath, ['--input-type=module', '--eval', program]).ended;
  expect(code).toBe(7);
});

test('a sort that is larger than memory spills', async () => {
  const spark = await sessionForTest('local[1]', { 'spark.executor.memory': '450m' });
  // These are 320 MB of text, and DuckDB has 225 MB.
  spark.range(0, 1_000_000).selectExpr('id', 'repeat(md5(id::TEXT), 10) AS text').createOrReplaceTempView('wide');
  const sql = `SELECT first(id) AS first, sum(length(text))::BIGINT AS bytes FROM (FROM wide ORDER BY id DESC OFFSET 1)`;
  expect(await spark.sql(sql).collect()).toEqual([{ first: 999_998n, bytes: 319_999_680n }]);
});

test('a value that JavaScript cannot hold fails at once, with no second attempt', async () => {
  const spark = await sessionForTest('local[1,4]');
  const rows = spark.sql("SELECT 'infinity'::DATE AS day").collect();
  await expect(rows).rejects.toThrow(/ failed: A date or timestamp is infinite/);
});
