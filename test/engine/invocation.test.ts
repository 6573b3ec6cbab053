import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { linesOf, start } from '../support/command.js';
import { startRedis } from '../support/redis.js';

let redis;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis.stop());

test.each(['local[1]', 'local-cluster[1,1,512]'])(
  "on %s, tasks have the driver's arguments and the variables that the program sets",
  async (master) => {
    const program = join(import.meta.dirname, 'fixtures/invocation.mjs');
    const env = { INHERITED: 'inherited', DELETED: 'at first', RESTORED: 'original', TZ: 'UTC' };
    const lines = await linesOf(start(process.execPath, [program, master, redis.url, 'a b'], { env }).ended);
    const argv = [process.execPath, program, master, redis.url, 'a b'];
    const same = { argv, INHERITED: 'inherited', EARLY: 'early', OWN: "the executor's", hour: 9 };
    expect(lines.map((line) => JSON.parse(line))).toEqual([
      { ...same, LATE: 'first', DELETED: 'at first', RESTORED: 'changed' },
      { ...same, LATE: 'second', RESTORED: 'original' },
    ]);
  },
);
