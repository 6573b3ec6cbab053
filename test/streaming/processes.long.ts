// Real drivers are killed before each step of their second batch. `npm run test:saves` runs this.
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { forEachStep } from '../saves/scenarios.js';
import { linesOf, start } from '../support/command.js';
import { startPostgres } from '../support/postgres.js';
import { startS3 } from '../support/s3.js';
import { idsInFiles, pipeline, sorted } from './support.js';

const [s3, postgres] = await Promise.all([startS3(), startPostgres()]);
afterAll(() => Promise.all([s3.stop(), postgres.stop()]));

const CONF = JSON.stringify({
  ...s3.conf,
  'spark.files.lockTimeout': '2s',
  'spark.sql.streaming.fileSource.log.compactInterval': 2,
});
/** These change nothing that a later run could see. */
const NO_STEP = String.raw`mkdir|rmdir|.*\.renewed|SQL \s*(SELECT|SET|BEGIN|WITH staging)`;

async function idsOnS3(folder) {
  const Bucket = s3.bucket;
  const { Contents } = await s3.client.listObjectsV2({ Bucket, Prefix: `${folder.slice(s3.url.length + 1)}/day=` });
  const ids = [];
  for (const { Key } of Contents) {
    const text = await (await s3.client.getObject({ Bucket, Key })).Body.transformToString();
    for (const line of text.split('\n').filter(Boolean)) ids.push(JSON.parse(line).id);
  }
  return sorted(ids);
}

const sinks = {
  'files on a disk': { place: ({ log, output }) => [log, output], ids: idsInFiles },
  'files on S3': { place: (_paths, step) => [`${s3.url}/${step}/log`, `${s3.url}/${step}/out`], ids: idsOnS3 },
  Postgres: {
    env: { DATABASE_URL: postgres.url },
    place: ({ log }, step) => [log, `rows_${step}`],
    ids: async (table) => (await postgres.sql(`SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => Number(id)),
  },
};

test.each(Object.entries(sinks))(
  'SIGKILL before each step of a batch leaves each row once in %s',
  async (_name, sink) => {
    const steps = await forEachStep(async (step) => {
      const paths = pipeline();
      const [log, output] = sink.place(paths, step);
      const args = [join(import.meta.dirname, 'program.mjs'), paths.input, log, output];
      const run = (env) => start(process.execPath, args, { env: { CONF, ...sink.env, ...env } }).ended;
      const put = (name, ids) => paths.put(name, ids.map((id) => `{"id":${id},"day":"${id % 2}"}\n`).join(''));
      put('a', [0]);
      put('b', [1, 2]);
      const kill = {
        SIGNAL: 'SIGKILL',
        STEP: String(step),
        STEP_PATTERN: `^(?!${NO_STEP})`,
        FIRST_STEP: 'batch-1.json',
      };
      const { code, stdout, stderr } = await run(kill);
      if (code === 0) return false;
      expect(code, stderr).toBeNull();
      put('c', [3]);
      await linesOf(run());
      expect(await sink.ids(output), stdout).toEqual([0, 1, 2, 3]);
      return true;
    });
    expect(steps).toBeGreaterThan(10);
  },
);
