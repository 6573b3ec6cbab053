import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { program } from '../../scripts/programs.mjs';
import { brazier, linesOf } from '../support/command.js';
import { startRedis } from '../support/redis.js';

const COUNT_WORDS = `tr -cs A-Za-z '\\n' < "$0" | tr A-Z a-z | sort | uniq -c | sort -k1,1nr -k2,2 | awk '$2 != "" { print $2, $1 }'`;

const folder = mkdtempSync(join(tmpdir(), 'brazier-test-'));
const dictionary = join(folder, 'gcide.txt');
let redis;
let expected;

beforeAll(async () => {
  redis = await startRedis();
  writeFileSync(dictionary, gunzipSync(readFileSync(program('gcide.dict.dz'))));
  const options = { env: { ...process.env, LC_ALL: 'C' }, encoding: 'utf8', maxBuffer: 2 ** 26 };
  expected = execFileSync('sh', ['-c', COUNT_WORDS, dictionary], options).trimEnd().split('\n');
});

afterAll(async () => {
  await redis.stop();
  rmSync(folder, { recursive: true });
});

test.each(['local[2]', 'local-cluster[2,1,1024]'])(
  'every count of a 40 MB dictionary is right on %s',
  async (master) => {
    const store = master === 'local[2]' ? [] : ['--conf', `spark.redis.url=${redis.url}`];
    const args = ['run', '--master', master, ...store, 'examples/word-count.ts', dictionary, '1000000'];
    const counts = await linesOf(brazier(args));
    expect(counts.find((line, index) => line !== expected[index])).toBeUndefined();
    expect(counts.length).toBe(expected.length);
    expect(counts.length).toBeGreaterThan(200_000);
  },
);
