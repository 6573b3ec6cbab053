import { readFileSync } from 'node:fs';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { broadcast, col, SparkSession, sum, udf } from 'brazier/sql';
import { scratch } from '../files/support.js';
import { serveHistory } from '../monitor/history.js';
import { openPage } from '../monitor/pages.js';
import { duckdb } from '../support/duckdb.js';

const POLL_OPTIONS = { timeout: 30_000 };
const TALL = { width: 1280, height: 1900 };
const { fresh, tree } = scratch();
const logs = tree({ '.keep': '' });
const WITH_UI = { 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.log.level': 'off' };
const spark = await SparkSession.create({
  master: 'local[2]',
  conf: {
    ...WITH_UI,
    'spark.eventLog.enabled': true,
    'spark.eventLog.dir': logs,
    'spark.sql.autoBroadcastJoinThreshold': '10k',
    'spark.sql.files.maxPartitionBytes': '20k',
  },
});
const sc = spark.sparkContext;
const { page, rowsOf, screenshot } = await openPage({ viewport: TALL });
afterAll(() => spark.stop());

const API = `/api/v1/applications/${sc.applicationId}`;
const ask = async (path, server = sc.uiWebUrl) => (await fetch(server + API + path)).json();
const lastQuery = async () => (await ask('/sql?length=1000')).at(-1);
const boxes = () => page.locator('.query-stage').allInnerTexts();
const openLast = async () => page.goto(`${sc.uiWebUrl}/sql/${(await lastQuery()).id}`);

const ownLines = readFileSync(import.meta.filename, 'utf8').split('\n');
const at = (mark) => `sql-page.test.ts:${ownLines.findIndex((line) => line.endsWith(`// ${mark}`)) + 1}`;
const matching = (...parts) => expect.stringMatching(new RegExp(parts.join('[^]*')));

const ordersPath = fresh('orders');
await spark
  .range(0, 20_000, 1, 1)
  .selectExpr('id', 'id % 4 AS day', 'id % 10 AS shop', 'id % 5000 AS buyer')
  .write.parquet(ordersPath, { partitionBy: 'day' });
const orders = spark.read.parquet(ordersPath); // read
const shops = spark.range(10).selectExpr('id AS shop', 'id % 2 AS country'); // shops
const buyers = spark.range(5000).selectExpr('id AS buyer', 'id % 7 AS town');

test('a save is listed, with the rows that it wrote', async () => {
  await page.goto(sc.uiWebUrl);
  await page.getByRole('link', { name: 'SQL', exact: true }).click();
  await page.getByRole('link', { name: 'write.parquet' }).click();
  await page.waitForURL(/sql\/0/);
  expect(await boxes()).toEqual([matching('Stage 0', 'Succeeded', 'Scan range', 'Saved 20,000 rows, [\\d.]+ KiB')]);
});

test("a query's page has its stages with their lines and figures, its skipped files, and its joins' reasons", async () => {
  const recent = orders.where(col('day').gt(1)); // where
  const withShops = recent.join(shops, 'shop'); // small join
  const withBuyers = withShops.join(buyers, 'buyer'); // large join
  const totals = withBuyers.groupBy('country', 'town').agg(sum('id')); // agg
  expect(await totals.collect()).toHaveLength(14); // collect
  await openLast();
  await screenshot('query');

  expect(await page.locator('h1').innerText()).toEqual(matching('collect', at('collect'), 'Succeeded'));
  const all = await boxes();
  expect(all).toContainEqual(
    matching('Scan range\\(0, 10,', 'Shuffled 10 rows, [\\d.]+ (Ki)?B', '\\d m?s, 2 tasks done'),
  );
  expect(all).toContainEqual(matching('Scan parquet', at('read'), 'Shuffled 10,000 rows'));
  expect(all.at(-1)).toEqual(matching('Hash join', 'Aggregate', at('agg'), 'Returned 14 rows'));
  expect(await page.locator('.dag polyline').count()).toBe(all.length - 1);
  expect(await rowsOf('files')).toEqual([matching(at('read'), '\\t2\\t2\\t[\\d.]+ KiB\\t10,000$')]);
  const joins = await rowsOf('joins');
  expect(joins).toHaveLength(2);
  expect(joins).toContainEqual(
    matching(
      '^Broadcast join',
      at('small join'),
      'The right side takes about [\\d.]+ (Ki)?B in memory, within the 10(.0)? KiB',
      'left side reads',
      at('read'),
      'right side reads',
      at('shops'),
    ),
  );
  expect(joins).toContainEqual(
    matching('^Hash join', at('large join'), 'about [\\d.]+ KiB in memory, more than the 10(.0)? KiB'),
  );
  expect(await rowsOf('calls')).toContainEqual(`where\t${at('where')}`);

  await page.setViewportSize({ ...TALL, width: 390 });
  await screenshot('query-narrow');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  await page.setViewportSize(TALL);

  await page.locator('.facts a').first().click();
  await page.getByRole('link', { name: 'Query 1' }).click();
  await page.waitForURL(/sql\/1/);
});

test("/sql has the shape of Spark's ExecutionData, and its graph leads from the scans to the result", async () => {
  const { nodes, edges, ...query } = await lastQuery();
  expect(query).toEqual({
    id: 1,
    status: 'COMPLETED',
    description: `collect at ${at('collect')}`,
    planDescription: matching('Broadcast join'),
    submissionTime: matching('^\\d{4}-.*GMT$'),
    duration: expect.any(Number),
    runningJobIds: [],
    successJobIds: (await ask('/jobs'))
      .map(({ jobId }) => jobId)
      .filter((id) => id > 0)
      .reverse(),
    failedJobIds: [],
  });
  const namesWithout = (end) =>
    nodes
      .filter(({ nodeId }) => !edges.some((edge) => edge[end] === nodeId))
      .map(({ nodeName }) => nodeName.split(' ')[0]);
  expect([namesWithout('toId'), namesWithout('fromId')]).toEqual([['Scan', 'Scan', 'Scan'], ['Result']]);
  expect(nodes.find(({ nodeName }) => nodeName === 'Result').metrics).toContainEqual({
    name: 'number of output rows',
    value: '14',
  });
  expect(await ask('/1/sql/1?details=false&planDescription=false')).toEqual({
    ...query,
    planDescription: '',
    nodes: [],
    edges: [],
  });
  expect(await ask('/sql?offset=1&length=1')).toMatchObject([{ id: 1 }]);
  const statusOf = async (path) => (await fetch(sc.uiWebUrl + API + path)).status;
  expect(await Promise.all(['/sql/99', '/sql/x', '/sql?details=x'].map(statusOf))).toEqual([404, 400, 400]);
});

test.each([
  ['has a broadcast hint', () => orders.join(broadcast(buyers), 'buyer')],
  [
    'no equality to hash by, so the (left|right) side is copied',
    () => orders.join(shops, orders.col('shop').add(shops.col('shop')).eq(100)),
  ],
  ['neither can be copied', () => orders.join(shops, 'shop', 'full')],
  ['can copy only one side', () => shops.join(orders, 'shop', 'left')],
  ['in one task already', () => shops.coalesce(1).join(shops.coalesce(1), 'shop')],
])('a join says: %s', async (reason, frame) => {
  await frame().count();
  await openLast();
  expect(await rowsOf('joins')).toEqual([matching(reason)]);
});

test('a plan that is too large to show says so', async () => {
  const parts = Array.from({ length: 110 }, (_, n) => spark.range(n, n + 1, 1, 1).where(col('id').gt(-n)));
  await parts.reduce((all, part) => all.union(part)).collect();
  await openLast();
  expect(await page.locator('main').innerText()).toEqual(
    matching('leaves out \\d+ steps', '\\d+ earlier calls left out'),
  );
});

test('SQL text is shown as text, and its steps lead to its line', async () => {
  orders.createOrReplaceTempView('orders');
  const frame = spark.sql("SELECT shop, count(*) AS n FROM orders WHERE id::VARCHAR <> '<img src=x>' GROUP BY shop"); // sql
  await sc.withJobOptions({ description: '<b>daily</b>' }, () => frame.collect());
  await openLast();
  expect(await page.locator('h1').innerText()).toContain('<b>daily</b>');
  expect(await rowsOf('calls')).toContainEqual(matching('<img src=x>', at('sql')));
  expect((await boxes())[0]).toEqual(matching(at('read'), 'Partial aggregate', at('sql')));
  expect(await page.locator('main img').count()).toBe(0);
});

test('a query fails with its error, whether that comes before its jobs, in one, or in its commit', async () => {
  const failures = [
    [() => orders.select('absent').collect(), /absent/],
    [
      () => orders.select(col('id').cast('string').alias('s')).selectExpr("CAST(s || 'x' AS INT)").collect(),
      /Conversion/,
    ],
    [() => shops.write.parquet(ordersPath), /exists|holds|empty/],
  ];
  for (const [action, message] of failures) {
    await expect(action()).rejects.toThrow(message);
    expect(await lastQuery()).toMatchObject({ status: 'FAILED', errorMessage: expect.stringMatching(message) });
    await openLast();
    expect(await page.locator('.failure').first().innerText()).toMatch(message);
  }
});

test('a running query shows its plan so far, and a cancelled one is not shown as failed', async () => {
  const endless = udf(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.01), 'string');
  const frame = spark
    .range(1e9)
    .groupBy(endless(col('id')))
    .count();
  const query = sc.withJobOptions({ group: 'endless' }, () => frame.collect());
  await expect.poll(async () => (await lastQuery()).runningJobIds, POLL_OPTIONS).toHaveLength(1);
  await openLast();
  expect(await boxes()).toEqual([matching('Running', 'Partial aggregate')]);
  sc.cancelJobGroup('endless');
  await expect(query).rejects.toThrow('cancelled');
  await page.reload();
  expect(await page.locator('h1').innerText()).toContain('Cancelled');
});

test('a cache is filled within the query that reads it, and an RDD takes its outcome from its first action', async () => {
  const before = (await lastQuery()).id;
  await orders.groupBy('shop').count().cache().collect();
  expect(await lastQuery()).toMatchObject({
    id: before + 1,
    planDescription: matching('Partial aggregate', 'Scan cache'),
  });

  const { rdd } = orders.groupBy('shop').count();
  await expect(rdd.foreach(() => JSON.parse('{'))).rejects.toThrow('JSON');
  expect(await rdd.count()).toBe(10);
  expect(await lastQuery()).toMatchObject({ id: before + 2, status: 'FAILED', failedJobIds: [expect.any(Number)] });
});

test('streaming batches are listed apart, by name and number, each with its plan', async () => {
  const input = tree({ 'a.json': '{"id":1}\n{"id":2}\n', 'b.json': '{"id":3}\n' });
  const { writeStream } = spark.readStream.json(input, { schema: { id: 'int' }, maxFilesPerTrigger: 1 }); // stream
  const options = (queryName) => ({ queryName, checkpointLocation: fresh(queryName), trigger: 'availableNow' });
  await (await writeStream.parquet(fresh('saved'), options('clicks'))).awaitTermination();
  await (await writeStream.foreachBatch((batch) => batch.count(), options('views'))).awaitTermination();
  await page.goto(`${sc.uiWebUrl}/sql`);
  await screenshot('queries');
  const names = ['views, batch 1', 'views, batch 0', 'clicks, batch 1', 'clicks, batch 0'];
  expect(await rowsOf('batches')).toEqual(names.map((name) => matching(name, 'Succeeded')));
  expect((await rowsOf('queries')).join()).not.toMatch(/clicks|views|Stream/);
  await page.getByRole('link', { name: 'clicks, batch 0' }).click();
  await page.waitForURL(/sql\/\d/);
  expect(await boxes()).toEqual([matching('Scan', at('stream'), 'Saved 2 rows')]);
  expect(await page.locator('main').innerText()).not.toContain('whole query as one task');
  await page.goto(`${sc.uiWebUrl}/jobs`);
  expect((await rowsOf('jobs')).slice(0, 4)).toEqual(names.map((name) => matching(name)));
});

test('Input gives the stored size of the local Parquet columns that a query uses, as an upper bound', async () => {
  const path = `${tree({ '.keep': '' })}/wide.parquet`;
  const select = 'SELECT hash(i) AS a, hash(-i) AS b, hash(i, i) AS c FROM range(16384) t(i)';
  await duckdb(`COPY (${select}) TO '${path}' (COMPRESSION uncompressed, ROW_GROUP_SIZE 8192)`);
  // Each column takes 128 KiB, and its two row groups are read by two tasks.
  const inputOf = async (...columns) => {
    await spark.read
      .parquet(path, { minPartitions: 2 })
      .select(...columns)
      .rdd.count();
    const stageId = Math.max(...(await ask('/stages')).map((stage) => stage.stageId));
    await page.goto(`${sc.uiWebUrl}/stages/${stageId}`);
    return [await page.locator('.facts').first().innerText(), ...(await rowsOf('tasks'))];
  };
  const upTo = (kibibytes) => matching(`up to ${kibibytes}[.\\d]* KiB`);
  expect(await inputOf('a')).toEqual([matching('Input', 'up to 129'), upTo(64), upTo(64)]);
  expect(await inputOf('a', 'c')).toEqual([upTo(257), upTo(128), upTo(128)]);
  await page.goto(`${sc.uiWebUrl}/stages`);
  expect(await rowsOf('stages')).toContainEqual(upTo(257));
});

test('the history shows the same queries', async () => {
  const shown = async (root) => {
    await page.goto(`${root}/sql/1`);
    return page.locator('main').innerText();
  };
  const live = [await ask('/sql?length=1000'), await shown(sc.uiWebUrl)];
  await spark.stop();
  const history = await serveHistory(logs);
  expect([await ask('/sql?length=1000', history), await shown(`${history}/history/${sc.applicationId}/1`)]).toEqual(
    live,
  );
});

async function sessionForTest(conf) {
  const session = await SparkSession.create({ master: 'local[2]', conf });
  onTestFinished(() => session.stop());
  return session;
}

test("the keys of a join filter have an edge from their side's exchange", async () => {
  const session = await sessionForTest({ ...WITH_UI, 'spark.sql.autoBroadcastJoinThreshold': -1 });
  const many = session.range(200_000).selectExpr('id % 5000 AS buyer'); // many
  const few = session.range(5000).where('id % 70 = 1').selectExpr('id AS buyer'); // few
  await many.join(few, 'buyer').collect();
  const { uiWebUrl, applicationId } = session.sparkContext;
  const { nodes, edges } = await (await fetch(`${uiWebUrl}/api/v1/applications/${applicationId}/sql/0`)).json();
  const keys = nodes.find(({ nodeName }) => nodeName === 'Keys of the right side');
  const inputs = edges.filter(({ toId }) => toId === keys.nodeId).map(({ fromId }) => nodes[fromId]);
  expect(inputs).toMatchObject([{ nodeName: matching('^Exchange by hash'), wholeStageCodegenId: 0 }]);

  await page.goto(`${uiWebUrl}/sql/0`);
  // The filtered side's stage has two arrows, one to its keys and one to the join.
  expect([(await boxes()).length, await page.locator('.dag polyline').count()]).toEqual([4, 4]);
  expect(await rowsOf('joins')).toEqual([matching(`left side reads[^,]*${at('many')}`, at('few'))]);
});

test('a query that runs as one task shows its files, and old queries are forgotten', async () => {
  const session = await sessionForTest({ ...WITH_UI, 'spark.ui.retainedJobs': 2 });
  for (let run = 0; run < 3; run++)
    await session.read.parquet(ordersPath).where('day = 0').groupBy('shop').count().collect();
  await page.goto(`${session.sparkContext.uiWebUrl}/sql`);
  expect(await rowsOf('queries')).toHaveLength(2);
  expect(await page.locator('.facts').innerText()).toMatch(/Succeeded\s+3/);
  await page.goto(`${session.sparkContext.uiWebUrl}/sql/2`);
  await screenshot('query-one-task');
  expect(await boxes()).toEqual([matching('Skip unused columns', 'Run in one task', 'Returned 5 rows')]);
  expect(await page.locator('main').innerText()).toEqual(matching('Job IDs', 'whole query as one task, on 2 threads'));
  expect(await rowsOf('files')).toEqual([matching('\\t1\\t3\\t')]);
});

test('with no Web UI and no event log, nothing is published of a query', async () => {
  const session = await sessionForTest({ 'spark.ui.enabled': false });
  const types = new Set();
  session.sparkContext.driver.events.subscribe(({ type }) => types.add(type));
  await session.range(10).count();
  expect([...types].filter((type) => /^(query|fragment|jobStarted)/.test(type))).toEqual(['jobStarted']);
});
