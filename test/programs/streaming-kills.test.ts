// A driver is halted before each step of a batch and taken for dead. Another run takes over, and then the first wakes.
// test/streaming/processes.long.ts kills real processes.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { Connection } from '../../dist/runtime/shared/sql/postgres/connection.js';
import { asStep, disk } from '../saves/drivers.js';
import { forEachStep } from '../saves/scenarios.js';
import { start } from '../support/command.js';
import { startPostgres } from '../support/postgres.js';
import { finish, idsInFiles, pipeline, schema } from '../streaming/support.js';

const place = disk();
const conf = {
  'spark.ui.enabled': false,
  'spark.log.level': 'off',
  'spark.files.lockTimeout': '1h',
  'spark.sql.streaming.fileSource.log.compactInterval': 2,
};
const spark = await SparkSession.create({ master: 'local[2]', conf });
const { url, sql, stop } = await startPostgres();
afterAll(async () => {
  await spark.stop();
  await stop();
});

const { query } = Connection.prototype;
vi.spyOn(Connection.prototype, 'query').mockImplementation(function (text, values) {
  return asStep(`SQL ${text.trim()}`, true, () => query.call(this, text, values));
});
const tableOf = ({ root }) => basename(root);

const sinks = {
  files: {
    write: (stream, { output, once }) => stream.writeStream.json(output, once),
    afterKill: ({ output }) => place.markKilled(output),
    ids: ({ output }) => idsInFiles(output),
    leftovers: ({ output }) => place.leftovers(output),
  },
  Postgres: {
    write: (stream, paths) => stream.writeStream.postgres({ ...paths.once, url, table: tableOf(paths) }),
    afterKill: () =>
      sql("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE application_name = 'brazier'"),
    ids: async (paths) => (await sql(`SELECT id FROM "${tableOf(paths)}" ORDER BY id`)).map(({ id }) => Number(id)),
    leftovers: () => sql("SELECT relname FROM pg_class WHERE relname ~ '^brazier_staging'"),
  },
};

/** Picks the nth step from the second batch on, which also compacts the log. Making a folder changes no outcome. */
function nthStepOfSecondBatch(nth) {
  const steps = [];
  return (_, step) => {
    const isEarlier = steps.length === 0 && !step.includes('batch-1.json');
    if (
      isEarlier ||
      /^(mkdir|rmdir)|^(writeFile|rm) \S+[\da-f]{12}$|\.renewed|^SQL (select|set|with staging)/i.test(step)
    )
      return false;
    steps.push(step);
    return steps.length === nth;
  };
}

test.each(Object.entries(sinks))(
  'a kill before any step of a batch leaves each row once in %s',
  async (_name, sink) => {
    const steps = await forEachStep(async (step) => {
      const paths = pipeline();
      const run = (options) => finish(sink.write(spark.readStream.json(paths.input, { schema, ...options }), paths));
      paths.put('a', [0]);
      paths.put('b', [1, 2]);
      const victim = await place.driver();
      const wake = await victim.haltAt(nthStepOfSecondBatch(step), () =>
        victim.run(() => run({ maxFilesPerTrigger: 1 })),
      );
      if (!wake) return false;
      const killedAt = victim.steps.at(-1);
      place.markKilled(paths.log);
      await sink.afterKill(paths);

      paths.put('c', [3]);
      await run();
      expect(await sink.ids(paths), killedAt).toEqual([0, 1, 2, 3]);
      expect(await sink.leftovers(paths), killedAt).toEqual([]);
      await wake();
      expect((await run()).lastProgress, killedAt).toBeUndefined();
      expect(await sink.ids(paths), killedAt).toEqual([0, 1, 2, 3]);
      return true;
    });
    expect(steps).toBeGreaterThan(10);
  },
);

test('SIGTERM lets the running batch finish and releases the lock, and the program goes no further', async () => {
  const { input, output, log, put } = pipeline();
  for (const id of [0, 1]) put(`file-${id}`, [id]);
  const env = { SIGNAL: 'SIGTERM', STEP_PATTERN: 'batch-0' };
  const { ended } = start(
    process.execPath,
    [join(import.meta.dirname, '../streaming/program.mjs'), input, log, output],
    { env },
  );
  expect(await ended).toMatchObject({ code: 143, stdout: expect.not.stringContaining('has ended'), stderr: '' });
  expect(idsInFiles(output)).toEqual([0]);
  expect(readdirSync(log)).toEqual(['batch-0.json', 'commit-0.json', 'query.json']);
});
