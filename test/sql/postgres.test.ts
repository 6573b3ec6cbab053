// These tests need no server. Those that do are in test/programs.
import { expect, test } from 'vitest';
import {
  checkPostgresReadOptions,
  checkPostgresWriteOptions,
  serverOf,
} from '../../dist/runtime/driver/sql/postgres/options.js';
import { ConnectionLimit } from '../../dist/runtime/driver/sql/postgres/server/connection-limit.js';
import { parseTableName } from '../../dist/runtime/driver/sql/postgres/server/table-name.js';
import { brazier, folderOf, linesOf } from '../support/command.js';

const url = 'postgres://app:secret@127.0.0.1/shop';

test.each([
  ['Orders', ['Orders']],
  ['shop.my orders', ['shop', 'my orders']],
  ['"a.b"."c""d"', ['a.b', 'c"d']],
])('the table name %s has the parts %o', (text, parts) => {
  expect(parseTableName(text).map(({ exact }) => exact)).toEqual(parts);
});

test.each([
  [{ url }, 'either table or query'],
  [{ url, table: 'a', query: 'SELECT 1' }, 'either table or query'],
  [{ url, table: 'a.b.c' }, 'table must be a name'],
  [{ url, table: 'é'.repeat(32) }, 'at most 63 bytes'],
  [{ url, table: 'a', numPartitions: 0 }, 'numPartitions is 0'],
  [{ url, dbtable: 'a' }, 'Did you mean table?'],
])('read.postgres refuses %o', (options, message) => {
  expect(() => checkPostgresReadOptions(options)).toThrow(message);
});

test.each([
  [{ url }, 'needs a table'],
  [{ url, table: 'a', mode: 'upsert' }, 'needs a key'],
  [{ url, table: 'a', mode: 'append', key: 'id' }, 'no other mode takes one'],
])('write.postgres refuses %o', (options, message) => {
  expect(() => checkPostgresWriteOptions(options)).toThrow(message);
});

test.each([
  [url],
  [{ url: undefined }],
  [{ url: 'jdbc:postgresql://127.0.0.1/shop?password=secret' }],
  [{ url: 'postgres://app:12/secret@127.0.0.1/shop' }],
  [{ url: 'postgres://app:secret#1@127.0.0.1/shop' }],
])('the error for a bad URL does not show it: %#', (options) => {
  expect(() => checkPostgresReadOptions(options)).toThrow(/^(?!.*secret).*a URL of the form/);
});

test.each(['GMT+5', 'UTC-8', 'BST'])('the time zone %s, which Postgres reads in another way, is refused', (zone) => {
  expect(() => serverOf({ url }, { 'spark.sql.session.timeZone': zone })).toThrow('may take for another zone');
});

test('a connection waits until another to the same URL ends, and one that gave up takes no turn', async () => {
  const limit = new ConnectionLimit();
  const admitted = [];
  const ask = (holder, to) =>
    void limit.acquire(holder, { url: to, maxConnections: 1 }).then(() => admitted.push(holder));
  for (const holder of ['first', 'impatient', 'patient']) ask(holder, 'one');
  ask('elsewhere', 'other');
  await Promise.resolve();
  expect(admitted).toEqual(['first', 'elsewhere']);
  limit.release((holder) => holder === 'impatient');
  limit.release((holder) => holder === 'first');
  await Promise.resolve();
  expect(admitted).toEqual(['first', 'elsewhere', 'patient']);
});

test('pg is loaded only when a query needs Postgres', async () => {
  const program = `
    import { createRequire } from 'node:module';
    import { SparkSession } from 'brazier/sql';
    const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('/pg/'));
    await using spark = await SparkSession.create({ master: 'local[1]' });
    const table = spark.read.postgres({ url: 'postgres:///shop?host=' + process.cwd(), table: 'orders' });
    await spark.range(1).count();
    console.log(isLoaded());
    console.log(await table.count().catch((error) => error.code), isLoaded());`;
  const printed = await linesOf(brazier(['run', 'main.ts'], { cwd: folderOf({ 'main.ts': program }) }));
  expect(printed).toEqual(['false', 'POSTGRES_UNAVAILABLE true']);
});
