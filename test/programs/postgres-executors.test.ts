// Executors in processes of their own stall and die while they read from Postgres and write to it.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { udf } from 'brazier/sql';
import { brazier, folderOf } from '../support/command.js';
import { PASSWORD } from '../support/postgres.js';
import { startRedis } from '../support/redis.js';
import { startServerAndSession } from './postgres-session.js';

const redis = await startRedis();
afterAll(() => redis.stop());
const { url, sql, column, read, stagingTables, otherClient } = await startServerAndSession('local-cluster[2,1,512]', {
  'spark.redis.url': redis.url,
  'spark.speculation': true,
  'spark.speculation.quantile': 0.5,
});

await sql('CREATE TABLE numbers AS SELECT generate_series(0, 399)::bigint AS id');
const numbers = read('numbers', { partitionColumn: 'id', numPartitions: 4, maxConnections: 2 });
const summaryOf = (table) => column(`SELECT concat_ws(' ', count(*), count(DISTINCT id), max(id)) FROM ${table}`);

test('a task that stalls during its COPY is overtaken by a speculative one, and adds no row', async () => {
  // A sequence is outside transactions, so only the first attempt to send the value waits.
  await sql(`
    CREATE SEQUENCE attempts;
    CREATE FUNCTION stall(id bigint) RETURNS boolean LANGUAGE plpgsql AS 'BEGIN
      IF id = 350 AND nextval(''attempts'') = 1 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN true; END';
    CREATE DOMAIN stalling AS bigint CHECK (stall(VALUE));
    CREATE TABLE speculated (id stalling)`);
  await (await otherClient()).query('SELECT pg_advisory_lock(1)');
  await numbers.write.postgres({ url, table: 'speculated', mode: 'append' });
  expect([await summaryOf('speculated'), await stagingTables()]).toEqual([['400 400 399'], []]);
  expect(Number(await column('SELECT last_value FROM attempts'))).toBeGreaterThan(1);
});

test('the task of a killed executor reads the same snapshot again', async () => {
  const marker = join(folderOf(), 'pid');
  const stopsOnce = udf((id) => {
    if (id !== 399n || existsSync(marker)) return id;
    writeFileSync(marker, String(process.pid));
    for (;;);
  }, 'bigint');
  const saving = numbers.withColumn('id', stopsOnce('id')).write.postgres({ url, table: 'survived' });
  await expect.poll(() => existsSync(marker) && readFileSync(marker, 'utf8')).toBeTruthy();
  await sql('DELETE FROM numbers');
  process.kill(Number(readFileSync(marker, 'utf8')), 'SIGKILL');
  await saving;
  expect([await summaryOf('survived'), await stagingTables()]).toEqual([['400 400 399'], []]);
});

test('the password is in no log line and no event, from which the pages are made', async () => {
  const program = `import { SparkSession } from 'brazier/sql';
    await using spark = await SparkSession.create();
    const url = process.argv[2];
    await spark.range(3).write.postgres({ url, table: 'logged' });
    const words = spark.read.postgres({ url, table: 'logged' }).where('id > 0').selectExpr("id || 'x' AS id");
    await words.write.postgres({ url, table: 'logged', mode: 'append' }).catch(console.error);`;
  const cwd = folderOf({ 'main.ts': program });
  const events = folderOf();
  const settings = ['spark.log.level=debug', 'spark.eventLog.enabled=true', `spark.eventLog.dir=${events}`];
  const options = ['--master', 'local[1]', ...settings.flatMap((setting) => ['--conf', setting])];
  const { stdout, stderr } = await brazier(['run', ...options, 'main.ts', url], { cwd });

  const parts = join(events, readdirSync(events)[0]);
  const eventLog = readdirSync(parts)
    .map((name) => readFileSync(join(parts, name), 'utf8'))
    .join('');
  expect(stderr).toContain('invalid input syntax for type bigint');
  expect(eventLog).toContain('Scan postgres logged');
  expect(stdout + stderr + eventLog).not.toContain(PASSWORD);
});
