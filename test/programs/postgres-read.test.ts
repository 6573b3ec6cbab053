import { inspect } from 'node:util';
import { expect, test, vi } from 'vitest';
import { col, count, SparkSession } from 'brazier/sql';
import { folderOf } from '../support/command.js';
import { PASSWORD } from '../support/postgres.js';
import { failureOf, startServerAndSession } from './postgres-session.js';

const conf = { 'spark.task.maxFailures': 1 };
const { spark, url, sql, column, read, connections, otherClient } = await startServerAndSession('local[4]', conf);

await sql(`
  CREATE TYPE size AS ENUM ('small', 'large');
  CREATE TABLE orders AS SELECT n AS id, nullif(n % 50, 7)::bigint * 180000000000000000 AS big, n % 3 = 0 AS paid,
    (n / 8.0)::numeric(9,2) AS price, (n / 10.0)::real AS weight, CASE n % 9 WHEN 0 THEN 'NaN' ELSE n / 7.0 END::float8 AS ratio,
    DATE '2031-01-01' + n % 40 AS day, TIMESTAMPTZ '2031-01-01 00:00+00' + n * INTERVAL '1 minute' AS at,
    (ARRAY['a', 'B', 'é', 'O''Neil\\', NULL])[n % 5 + 1] COLLATE "und-x-icu" AS name, md5(n::text)::uuid AS token,
    (ARRAY['small', 'large'])[n % 2 + 1]::size AS size, 'ab'::char(4) AS code
  FROM generate_series(1, 2000) AS n;
  INSERT INTO orders (id, big, day, at, ratio) VALUES (0, -9223372036854775808, 'infinity', '-infinity', 'Infinity');
  CREATE VIEW not_now AS SELECT * FROM orders WHERE at <> 'now'::text::timestamptz;
  ANALYZE orders`);
const ALL_IDS = Array.from({ length: 2001 }, (_, id) => id);

async function planOf(frame) {
  const printing = vi.spyOn(console, 'log').mockImplementation(() => {});
  return frame.explain().finally(() => printing.mockRestore());
}

const idsOf = async (frame) => (await frame.select('id').collect()).map(({ id }) => id).sort((a, b) => a - b);

test.each([undefined, 'id', 'big', 'price', 'weight', 'ratio', 'day', 'at'])(
  'partitions by %s hold each row once, with nulls, infinities and NaN',
  async (partitionColumn) => {
    const ids = read('orders', { partitionColumn, numPartitions: 3 }).select('id').rdd;
    const partitions = await ids.glom().collect();
    expect(partitions.map((rows) => rows.length > 0)).toEqual([true, true, true]);
    expect(partitions.flatMap((rows) => rows.map(({ id }) => id)).sort((a, b) => a - b)).toEqual(ALL_IDS);
  },
);

test('empty tables, partitioned tables, views and queries are read whole', async () => {
  await sql(`
    CREATE TABLE empty (LIKE orders);
    CREATE TABLE parted (LIKE orders) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (500);
    CREATE TABLE high PARTITION OF parted DEFAULT;
    INSERT INTO parted TABLE orders;
    CREATE VIEW everything AS TABLE orders`);
  const byId = { partitionColumn: 'ID', numPartitions: 3 };
  expect(await read('empty', byId).collect()).toEqual([]);
  expect(await read('empty', { numPartitions: 3 }).count()).toBe(0);
  expect(await idsOf(read('public.Parted', { numPartitions: 3 }))).toEqual(ALL_IDS);
  expect(await read('everything', byId).count()).toBe(2001);
  expect(await idsOf(spark.read.postgres({ url, query: 'TABLE orders -- all', ...byId }))).toEqual(ALL_IDS);
});

test.each([
  ['SELECT id, random() AS place FROM orders', 'a volatile function'],
  ["SELECT id, id AS place FROM orders WHERE at < now() + INTERVAL '900 years'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at < CURRENT_TIMESTAMP + INTERVAL '900 years'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at < 'now'::timestamptz + INTERVAL '900 years'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> 'Tomorrow 12:00:01'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> 'yesterday 12:00:01 Europe/Paris'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> '5:00:01 pm today'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> 'UTC today 12:00:01'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> 'now()'", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE at <> ALL ('{epoch,now}')", 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE NOT at <@ '[now,now]'::tstzrange", 'the current time'],
  ['SELECT id, id AS place FROM not_now', 'the current time'],
  ["SELECT id, id AS place FROM orders WHERE age(DATE '2000-01-01' + id) <> '1 hour'", 'the current time'],
  ['SELECT id, id AS place FROM orders LIMIT 3000', 'a LIMIT'],
  ['SELECT id, row_number() OVER () AS place FROM orders', 'a window function'],
  ['SELECT DISTINCT ON (id) id, big AS place FROM orders', 'a DISTINCT'],
  ['SELECT id, id AS place FROM orders TABLESAMPLE BERNOULLI (100)', 'a sample'],
])('%s could differ between tasks, so one task reads it', async (query, cause) => {
  const frame = spark.read.postgres({ url, query, partitionColumn: 'place', numPartitions: 3 });
  expect(await planOf(frame)).toContain(`in one task because of ${cause}`);
  expect(await idsOf(frame)).toEqual(ALL_IDS);
});

test.each(['CURRENT_TIMEZONE', 'CURRENT_DATE'])('a column named %s is no reason to read in one task', async (name) => {
  const query = `SELECT * FROM generate_series(1, 9) AS numbers("${name}")`;
  const frame = spark.read.postgres({ url, query, partitionColumn: name, numPartitions: 3 });
  expect(await planOf(frame)).not.toContain('in one task');
});

test.each(["name <> 'snow'", "name <> 'nowhere'", 'today > 0'])(
  '%s is no reason to read in one task',
  async (condition) => {
    const query = `SELECT id FROM (SELECT *, id AS today FROM orders) AS renamed WHERE ${condition}`;
    const frame = spark.read.postgres({ url, query, partitionColumn: 'id', numPartitions: 3 });
    expect(await planOf(frame)).not.toContain('in one task');
  },
);

const local = read('orders').cache();

test.each([
  [col('id').between(-5, 20), true],
  [col('id').isin(1, 2, 5000000000), true],
  [col('id').gt(1990.5), true],
  ['id NOT IN (1, 2) AND id < 9', true],
  ['big IS NULL OR NOT paid', true],
  ['big >= 8820000000000000000', true],
  [col('price').lt(9.99), true],
  ['price = 0.13', true],
  [col('weight').lte(0.1), true],
  ['ratio > 280', true],
  [col('day').gte(new Date('2031-02-08T12:00:00Z')), true],
  ["day = '2031-01-02'", true],
  [col('at').lt(new Date('2031-01-01T00:10:00Z')), true],
  ["name < 'b'", true],
  [col('name').neq("O'Neil\\"), true],
  [col('name').startsWith('é'), true],
  ["size > 'm'", true],
  ["token = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'", true],
  ["token = 'C4CA4238-A0B9-2382-0DCC-509A6F75849B'", false],
  ["code = 'ab'", false],
  [col('name').neq('\0'), false],
  ["name COLLATE NOCASE = 'b'", false],
  ['price::INTEGER = 1', false],
  ['id % 100 = 1 OR id = 2', false],
])('filter %# gives the same rows, whether or not it is pushed down', async (filter, isPushed) => {
  const filtered = read('orders').where(filter);
  const plan = await planOf(filtered);
  expect(plan.includes('pushed down: WHERE'), plan).toBe(isPushed);
  expect(await idsOf(filtered)).toEqual(await idsOf(local.where(filter)));
});

test('the server computes only the columns and rows that the query needs', async () => {
  await sql('CREATE VIEW risky AS SELECT id, 1 / (id - 1500) AS quotient FROM orders');
  const risky = read('risky');
  await expect(risky.collect()).rejects.toThrow('division by zero');
  expect(await idsOf(risky)).toEqual(ALL_IDS);
  expect(await risky.where('id < 100').collect()).toHaveLength(100);
  expect(await risky.where('id > 100').take(5)).toHaveLength(5);
  // A limit stays here if one of the filters does.
  expect(await read('orders').where('id > 100 AND id % 500 = 0').take(3)).toHaveLength(3);
});

// Readers of this view wait for as long as a test holds the lock. Finding the bounds does not need that column.
await sql(`
  CREATE TABLE moving AS SELECT generate_series(1, 600) AS id;
  CREATE FUNCTION gate() RETURNS text STABLE LANGUAGE plpgsql AS 'BEGIN RETURN pg_advisory_xact_lock_shared(1); END';
  CREATE VIEW gated AS SELECT id, gate() FROM moving`);

const waitingFor = (event) => column(`SELECT pid FROM pg_stat_activity WHERE wait_event = '${event}'`);

test('all partitions see one snapshot, and no more connect at once than maxConnections', async () => {
  const gate = await otherClient();
  await gate.query('SELECT pg_advisory_lock(1)');
  const rows = read('gated', { partitionColumn: 'id', numPartitions: 6, maxConnections: 2 }).collect();
  await expect.poll(() => waitingFor('advisory')).toHaveLength(2);
  await sql('UPDATE moving SET id = 601 - id / 2; DELETE FROM moving WHERE id > 500');
  expect(await connections()).toHaveLength(3);
  await gate.query('SELECT pg_advisory_unlock(1)');

  expect((await rows).map(({ id }) => id).sort((a, b) => a - b)).toEqual(ALL_IDS.slice(1, 601));
  expect(await connections()).toEqual([]);
});

/** `outcome` resolves to the rows of the read, or to its error. */
async function readHeldAtGate({ table = 'gated', signal = undefined } = {}) {
  const gate = await otherClient();
  await gate.query('SELECT pg_advisory_lock(1)');
  const frame = read(table, { partitionColumn: 'id', numPartitions: 2, maxConnections: 1 });
  const outcome = spark.sparkContext.withJobOptions({ signal }, () => frame.collect()).catch((error) => error);
  await expect.poll(() => waitingFor('advisory')).toHaveLength(1);
  return { outcome, open: () => gate.query('SELECT pg_advisory_unlock(1)') };
}

test('a read whose snapshot is lost fails, and does not mix two states of the table', async () => {
  const { outcome, open } = await readHeldAtGate();
  await sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE state = 'idle in transaction'");
  await open();
  expect((await outcome).message).toContain('the snapshot that the other tasks saw has ended');
});

/** The foreign server `here` is the test's own. */
const FOREIGN_SERVER = `
  CREATE EXTENSION IF NOT EXISTS postgres_fdw;
  CREATE SERVER IF NOT EXISTS here FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host '127.0.0.1', port '${new URL(url).port}', dbname 'postgres');
  CREATE USER MAPPING IF NOT EXISTS FOR test SERVER here OPTIONS (user 'test', password '${PASSWORD}')`;

const attach = (parent, part) => `ALTER TABLE ${parent} ATTACH PARTITION ${part} FOR VALUES IN (2)`;

/** Starts a read of the table `growing`, and makes a change between its tasks. */
async function readWhileChanged({ before = '', change, table = 'growing' }) {
  await sql(`
    DROP TABLE IF EXISTS growing, other, parent, first_part, second_part CASCADE;
    CREATE TABLE growing (id int, part int) PARTITION BY LIST (part);
    CREATE TABLE other (id int, part int) PARTITION BY LIST (part);
    CREATE TABLE first_part PARTITION OF growing FOR VALUES IN (1);
    INSERT INTO growing VALUES (1, 1), (9, 1);
    CREATE TABLE second_part AS SELECT id, 2 AS part FROM growing;
    ${before};
    CREATE VIEW gated_growing AS SELECT id, gate() FROM ${table}`);
  const { outcome, open } = await readHeldAtGate({ table: 'gated_growing' });
  await sql(change);
  await open();
  return outcome;
}

test.each([
  ['was attached', { change: attach('growing', 'second_part') }],
  [
    'was moved from another table',
    {
      before: attach('other', 'second_part'),
      change: `ALTER TABLE other DETACH PARTITION second_part; ${attach('growing', 'second_part')}`,
    },
  ],
  [
    'was made to inherit',
    {
      table: 'parent',
      before: 'CREATE TABLE parent AS TABLE growing',
      change: 'ALTER TABLE second_part INHERIT parent',
    },
  ],
  [
    'is a new foreign table',
    {
      before: FOREIGN_SERVER,
      change: `
        CREATE FOREIGN TABLE second_part_far (id int, part int) SERVER here OPTIONS (table_name 'second_part');
        ${attach('growing', 'second_part_far')}`,
    },
  ],
])('a read fails if only its later tasks would see a partition that %s', async (_, steps) => {
  expect((await readWhileChanged(steps)).message).toMatch(/The partition second_part\w* was attached/);
});

test('a read goes on, without the new rows, if a partition is created meanwhile', async () => {
  const change = 'CREATE TABLE third_part AS SELECT 9 AS id, 2 AS part';
  const rows = await readWhileChanged({ change: `${change}; ${attach('growing', 'third_part')}` });
  expect(rows).toMatchObject([{ id: 1 }, { id: 9 }]);
});

test('a table from which a foreign table inherits is read by one task', async () => {
  await sql(`${FOREIGN_SERVER};
    CREATE TABLE near AS SELECT id FROM orders;
    CREATE FOREIGN TABLE far () INHERITS (near) SERVER here OPTIONS (table_name 'orders')`);
  expect(await planOf(read('near', { numPartitions: 4 }))).toContain('in one task because of a foreign table');
});

test('a cancelled read ends its statements on the server', async () => {
  const aborter = new AbortController();
  const { outcome } = await readHeldAtGate({ signal: aborter.signal });
  aborter.abort(new Error('Enough.'));
  expect((await outcome).message).toBe('Enough.');
  await expect.poll(connections).toEqual([]);
});

test('a read waits for a table that is being truncated and filled again', async () => {
  await sql('CREATE TABLE reloaded AS SELECT 1 AS id');
  const frame = read('reloaded');
  expect(await idsOf(frame)).toEqual([1]);
  const loader = await otherClient();
  await loader.query('BEGIN; TRUNCATE reloaded; INSERT INTO reloaded VALUES (2)');
  const ids = idsOf(frame);
  await expect.poll(() => waitingFor('relation')).toHaveLength(1);
  await loader.query('COMMIT');
  expect(await ids).toEqual([2]);

  await sql('ALTER TABLE reloaded ALTER id TYPE numeric(5,2)');
  await expect(frame.collect()).rejects.toThrow('The column id has changed');
});

test('a cache, an RDD and a save keep no connection', async () => {
  await sql('CREATE TABLE kept AS SELECT 1 AS id');
  const [cached, rdd] = [read('kept').cache(), read('kept').rdd];
  expect([await cached.count(), await rdd.count()]).toEqual([1, 1]);
  const out = `${folderOf()}/out`;
  await read('kept').join(read('orders'), 'id').groupBy('id').agg(count()).write.parquet(out);
  expect(await spark.read.parquet(out).count()).toBe(1);
  expect(await connections()).toEqual([]);
  await sql('DROP TABLE kept');
  expect([await cached.count(), await rdd.count()]).toEqual([1, 1]);
});

test('a named checkpoint is not reused for a table that may have changed', async () => {
  const folder = folderOf();
  const idsInNewRun = async () => {
    await using session = await SparkSession.create({
      master: 'local[1]',
      conf: { 'spark.checkpoint.dir': folder, 'spark.log.level': 'off', 'spark.ui.enabled': false },
    });
    return await idsOf(session.read.postgres({ url, table: 'daily' }).checkpoint({ name: 'daily' }));
  };
  await sql('CREATE TABLE daily AS SELECT 1 AS id');
  expect(await idsInNewRun()).toEqual([1]);
  await sql('UPDATE daily SET id = 2');
  expect(await idsInNewRun()).toEqual([2]);
});

test.each([
  [{ table: 'missing' }, 'UNKNOWN_TABLE', 'no table or view missing'],
  [{ table: 'orders', url: 'postgres://127.0.0.1:99999/shop' }, 'INVALID_OPTION', 'cannot be used: Invalid URL'],
  [{ query: 'SELEC 1' }, 'POSTGRES_ERROR', 'syntax error'],
  [{ query: 'SELECT 1; SELECT 2' }, 'POSTGRES_ERROR', 'must be one SELECT'],
  [{ query: 'SELECT 1 AS a, 2 AS "A"' }, 'AMBIGUOUS_COLUMN', 'named A'],
  [{ query: 'SELECT 1', numPartitions: 2 }, 'INVALID_OPTION', 'needs a partitionColumn'],
  [{ table: 'orders', partitionColumn: 'name' }, 'INVALID_OPTION', 'not a number, a date or a timestamp'],
  [{ table: 'orders', partitionColumn: 'di' }, 'INVALID_OPTION', 'names di, but there are only id, big'],
  [{ table: 'orders', customSchema: { id: 'date' } }, 'INVALID_TYPE', 'cannot make id date'],
])('reading %o is an error', async (options, code, message) => {
  const error = await failureOf(spark.read.postgres({ url, ...options }).count());
  expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
});

test('the password is in no plan, error or printed DataFrame', async () => {
  const orders = read('orders').where('id = 1');
  const wrong = await failureOf(read('orders', { url: url.replace(PASSWORD, `${PASSWORD}x`) }).count());
  expect(wrong.message).toContain('password authentication failed');
  const shown = [await planOf(orders), inspect(wrong, { depth: 9 }), inspect(orders, { depth: 9 })];
  expect(shown[0]).toContain('Scan postgres orders');
  expect(shown.join()).not.toContain(PASSWORD);
});
