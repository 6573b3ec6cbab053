import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesOfGuide } from '../examples/guide-files.js';
import { finish, pipeline, warningsOf } from '../streaming/support.js';
import { brazier, folderOf, linesOf } from '../support/command.js';
import { PASSWORD } from '../support/postgres.js';
import { failureOf, startServerAndSession } from './postgres-session.js';

const { spark, url, sql, column } = await startServerAndSession('local[2]');

function streamTo(table, { input, once }, options = {}) {
  const stream = spark.readStream.json(input, { schema: 'id int, name string', maxFilesPerTrigger: 1 });
  return finish(stream.writeStream.postgres({ ...once, url, table, ...options }));
}

test('each batch upserts its rows, and the log names the table without a password', async () => {
  const paths = pipeline();
  paths.put('a', '{"id":1,"name":"old"}\n{"id":2,"name":"kept"}\n');
  paths.put('b', '{"id":1,"name":"new"}\n');
  const withParameter = `${url}?password=${PASSWORD}`;
  await streamTo('upserted', paths, { url: withParameter, mode: 'upsert', key: 'id' });
  expect(await column('SELECT name FROM upserted ORDER BY id')).toEqual(['new', 'kept']);
  const { sink } = JSON.parse(readFileSync(join(paths.log, 'query.json'), 'utf8'));
  expect(sink).toMatch(/^postgres 127\.0\.0\.1:\d+\/postgres upserted$/);
  await expect(streamTo('another', paths)).rejects.toMatchObject({ code: 'STREAM_LOCATION_IN_USE' });
});

test('a mistake in the options is refused at the start, and never shows the password', async () => {
  const paths = pipeline();
  for (const [options, message] of [
    [{ mode: 'overwrite' }, /appends or upserts/],
    [{ mode: 'upsert' }, /In writeStream.postgres, mode 'upsert' needs a key/],
    [{ url: new URL(url) }, /needs options with a URL/],
    [{ url: url.replace('test:', 'nobody:') }, /authentication failed/],
  ]) {
    const error = await failureOf(streamTo('mistaken', paths, options));
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(PASSWORD);
  }
});

test('a database that is older than the log gets a warning, and a log that is older than the database is refused', async () => {
  const paths = pipeline();
  const backup = join(paths.root, 'backup');
  paths.put('a', [1]);
  await streamTo('restored', paths);
  cpSync(paths.log, backup, { recursive: true });
  await sql("DELETE FROM brazier_batches WHERE table_name = 'restored'");
  const warnings = warningsOf(spark);
  paths.put('b', [2]);
  await streamTo('restored', paths);
  expect(warnings).toEqual([expect.stringContaining('has no record of batch 0')]);
  rmSync(paths.log, { recursive: true });
  cpSync(backup, paths.log, { recursive: true });
  await expect(streamTo('restored', paths)).rejects.toMatchObject({ code: 'STREAM_LOG_BEHIND' });
});

test('a table that was dropped gets a warning, unless the log is new too', async () => {
  const paths = pipeline();
  paths.put('a', [1]);
  await streamTo('dropped', paths);
  const warnings = warningsOf(spark);
  await sql('DROP TABLE dropped');
  paths.put('b', [2]);
  await streamTo('dropped', paths);
  expect(await column('SELECT id FROM dropped')).toEqual(['2']);
  await sql('DROP TABLE dropped');
  rmSync(paths.log, { recursive: true });
  await streamTo('dropped', paths);
  expect(await column('SELECT id FROM dropped ORDER BY id')).toEqual(['1', '2']);
  expect(warnings).toEqual([expect.stringContaining('no longer exists, though this query wrote batch 0')]);
});

test("the guide's daily pipeline counts each order once, also one that is late", async () => {
  const linesOfEvents = (...events) =>
    events.map(([id, kind, sku, quantity, day]) => `${JSON.stringify({ id, kind, sku, quantity, day })}\n`).join('');
  const cwd = folderOf({
    'daily.ts': filesOfGuide()['daily.ts'],
    'shop/products.csv': 'sku,price\ntea,2.50\ncup,10.10\n',
    'shop/events/first.json': linesOfEvents(
      [1, 'order', 'tea', 2, '2031-01-01'],
      [2, 'view', 'tea', 1, '2031-01-01'],
      [3, 'order', 'cup', 1, '2031-01-02'],
      [4, 'order', 'cup', 'many', '2031-01-02'],
    ),
  });
  async function run() {
    await linesOf(brazier(['run', '--master', 'local[2]', 'daily.ts', 'shop'], { cwd, env: { DATABASE_URL: url } }));
    return column('SELECT (day, orders, revenue)::text FROM daily_sales ORDER BY day');
  }
  expect(await run()).toEqual(['(2031-01-01,1,5.00)', '(2031-01-02,1,10.10)']);
  const later = linesOfEvents([5, 'order', 'cup', 3, '2031-01-01'], [6, 'order', 'tea', 1, '2031-01-03']);
  writeFileSync(join(cwd, 'shop/events/second.json'), later);
  expect(await run()).toEqual(['(2031-01-01,2,35.30)', '(2031-01-02,1,10.10)', '(2031-01-03,1,2.50)']);
  const idsOfOrders = spark.read.parquet(join(cwd, 'shop/orders')).orderBy('id').select('id');
  expect(await idsOfOrders.collect()).toEqual([1n, 3n, 5n, 6n].map((id) => ({ id })));
  expect(await spark.read.json(join(cwd, 'shop/rejected')).select('record').collect()).toEqual([
    { record: expect.stringContaining('many') },
  ]);
});
