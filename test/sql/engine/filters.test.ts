import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { duckdb } from '../../support/duckdb.js';

// `explain` prints what it gives.
vi.spyOn(console, 'log').mockImplementation(() => {});

const folder = mkdtempSync(join(tmpdir(), 'brazier-filters-'));
afterAll(() => rmSync(folder, { recursive: true }));

const FILES = {
  events: 'SELECT nullif(range % 200, 7) AS k, range AS id FROM range(40000)',
  users: 'SELECT nullif(range, 7) AS k, range % 10 AS town FROM range(200)',
};
const TABLES = `WITH ${Object.keys(FILES).map((name) => `${name} AS NOT MATERIALIZED (FROM '${join(folder, name)}.parquet')`)}`;

beforeAll(async () => {
  for (const [name, sql] of Object.entries(FILES)) {
    await duckdb(`COPY (${sql}) TO '${join(folder, name)}.parquet' (ROW_GROUP_SIZE 10000)`);
  }
});

function sessionWith(conf) {
  const session = {};
  beforeAll(async () => {
    const spark = await SparkSession.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false, ...conf } });
    Object.assign(session, { sql: (text) => spark.sql(`${TABLES} ${text}`), stop: () => spark.stop() });
  });
  afterAll(() => session.stop());
  return session;
}

describe.each([
  ['as one task', {}],
  ['in many tasks', { 'spark.sql.files.maxPartitionBytes': '50k' }],
])('a random filter draws once for each row that it is written over, %s', (_name, conf) => {
  const session = sessionWith(conf);
  const countsOf = (rows) =>
    session.sql(`SELECT count(DISTINCT k)::INT AS keys, count(k)::INT AS rows FROM ${rows}`).first();

  test.each([
    '(FROM users WHERE random() < 0.5) JOIN events USING (k)',
    '(FROM users WHERE random() < 0.5) AS few(u), events WHERE u = k',
    '(FROM users WHERE random() < 0.5) LEFT JOIN events USING (k)',
    '(SELECT k FROM users GROUP BY k HAVING uuid()::TEXT < $$8$$) JOIN events USING (k)',
  ])('below the join in %s', async (from) => {
    const { keys, rows } = await countsOf(from);
    expect(rows).toBe(keys * 200);
  });

  test.each([
    'users JOIN events USING (k) WHERE random() * (town + 1) < 0.5 * (town + 1)',
    '(SELECT k, unnest(range(200)) FROM users) WHERE random() < 0.5',
  ])('above the rows that %s multiplies', async (from) => {
    expect((await countsOf(from)).keys).toBe(199);
  });

  test.each([
    '(SELECT DISTINCT k FROM events) WHERE random() < 0.5',
    '(SELECT k FROM events UNION SELECT k FROM users) WHERE random() < 0.5',
    '(SELECT k FROM events GROUP BY ALL) WHERE random() * (k + 1) < 0.5 * (k + 1)',
    '(SELECT k FROM events GROUP BY k HAVING random() * (k + 1) < 0.5 * (k + 1))',
  ])('above the rows that %s combines', async (from) => {
    expect((await countsOf(from)).keys).toBeLessThan(180);
  });

  test.each([
    ['users JOIN events ON users.k = events.k AND random() < town', /condition of a join cannot call/],
    ['users, events WHERE users.k = events.k AND random() < town', /FROM a JOIN b ON/],
  ])('or is refused, as in %s', async (from, message) => {
    await expect(session.sql(`SELECT id FROM ${from}`).count()).rejects.toThrow(message);
  });

  test('and leaves the plans of other queries alone', async () => {
    const random = () => session.sql('SELECT id FROM users JOIN events USING (k) WHERE random() < town');
    const drawn = 'id IN (SELECT k FROM users ORDER BY random() LIMIT 3)';
    const plain = () => session.sql(`SELECT id FROM users, events WHERE users.k = events.k AND ${drawn}`);
    const plans = await Promise.all([random, plain, random, plain, random, plain].map((make) => make().explain()));
    expect(plans.join()).not.toContain('on true');
  });
});

describe("a hash join that filters one side by the other's keys", () => {
  const session = sessionWith({
    'spark.sql.files.maxPartitionBytes': '50k',
    'spark.sql.autoBroadcastJoinThreshold': -1,
  });
  const FEW = '(FROM users WHERE town = 7) AS few';

  test.each([
    `events JOIN ${FEW} ON events.k = few.k`,
    `events JOIN ${FEW} ON events.k IS NOT DISTINCT FROM few.k`,
    `events JOIN ${FEW} ON events.k = few.k AND events.id % 10 = few.town AND events.id > few.k`,
    `events SEMI JOIN ${FEW} ON events.k = few.k`,
  ])("gives DuckDB's rows for %s", async (from) => {
    const sql = `SELECT count(*)::INT AS rows, sum(id)::DOUBLE AS total FROM ${from}`;
    expect(await session.sql(sql).explain()).toContain('Filter by the');
    expect(await session.sql(sql).collect()).toEqual(await duckdb(`${TABLES} ${sql}`));
  });
});
