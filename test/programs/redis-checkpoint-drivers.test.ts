// Two drivers share a named checkpoint in Redis when an application's next attempt starts before the last one is gone.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { openFiles } from '../../dist/runtime/shared/checkpoint/files.js';
import { namedPlace } from '../../dist/runtime/shared/checkpoint/place.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { openSharedStore } from '../../dist/runtime/shared/store/shared-store.js';
import { folderOf, start } from '../support/command.js';
import { ask, startRedisCluster } from '../support/redis-cluster.js';
import { startRedis } from '../support/redis.js';

const PROGRAM = join(import.meta.dirname, 'fixtures/checkpoint-attempt.mjs');
const LOCK_TIMEOUT_MS = 3000;
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

describe.each([
  ['a server', startRedis],
  ['a Cluster', startRedisCluster],
])('in %s', async (_name, startServers) => {
  const redis = await startServers();
  afterAll(() => redis.stop());
  const conf = {
    'spark.redis.url': redis.url,
    'spark.ui.enabled': false,
    'spark.files.lockTimeout': `${LOCK_TIMEOUT_MS}ms`,
  };

  async function newApplication() {
    const application = { applicationId: randomUUID(), appName: 'app', attempt: 1, settings: parseSettings(conf) };
    const store = await openSharedStore(application);
    onTestFinished(() => store.close());
    const place = namedPlace(application, undefined, 'shared');
    const files = await openFiles(place, store, application.settings);
    const gates = folderOf();

    function startAttempt(attempt, version) {
      const env = {
        BRAZIER_APPLICATION_ID: application.applicationId,
        BRAZIER_ATTEMPT: String(attempt),
        CONF: JSON.stringify(conf),
      };
      const { child, output } = start(process.execPath, [PROGRAM, version, gates], { env });
      onTestFinished(() => void child.kill('SIGKILL'));
      const open = (gate) => writeFileSync(join(gates, `${gate}-${attempt}`), '');
      return { child, output, open, reads: () => output.stdout.split('\n').filter(Boolean) };
    }

    async function startHolder() {
      const holder = startAttempt(1, 'a');
      await eventually(() => files.list()).toContainEqual(expect.stringMatching(/-00000\.json$/));
      return holder;
    }

    const controlKeys = () => store.list(`${place.prefix}_brazier/`);
    return { files, store, controlKeys, startAttempt, startHolder };
  }

  test('the second waits for longer than the timeout while the first renews its lock, and reuses its records', async () => {
    const { store, controlKeys, startAttempt, startHolder } = await newApplication();
    const first = await startHolder();
    const second = startAttempt(2, 'a');
    second.open('compute');
    await eventually(() => second.output.stderr).toContain('is locked by another driver');
    const waitingSince = Date.now();
    const lock = (await controlKeys()).find((key) => /lock-\d+$/.test(key));
    const lastRenewal = async () => Date.parse(String(await store.get(`${lock}.renewed`)));
    await eventually(lastRenewal).toBeGreaterThan(waitingSince + LOCK_TIMEOUT_MS);
    first.open('compute');
    for (const driver of [first, second]) await eventually(driver.reads).toEqual(['0 by 1,1 by 1']);
    expect((await controlKeys()).filter((key) => key.includes('lock-'))).toEqual([]);
  });

  test('the second computes only what a killed holder has left', async () => {
    const { startAttempt, startHolder } = await newApplication();
    (await startHolder()).child.kill('SIGKILL');
    const second = startAttempt(2, 'a');
    second.open('compute');
    await eventually(second.reads).toEqual(['0 by 1,1 by 2']);
  });

  test.each([
    { version: 'a', ofFirst: '0 by 1,1 by 2', ofSecond: '0 by 1,1 by 2' },
    { version: 'b', ofFirst: '0 by 1,1 by 1', ofSecond: '0 by 2,1 by 2' },
  ])('a stopped holder of version a does no harm to a successor of version $version', async (expected) => {
    const { startAttempt, startHolder } = await newApplication();
    const first = await startHolder();
    first.child.kill('SIGSTOP');
    const second = startAttempt(2, expected.version);
    second.open('compute');
    await eventually(second.reads).toEqual([expected.ofSecond]);
    first.open('compute');
    first.child.kill('SIGCONT');
    await eventually(first.reads).toEqual([expected.ofFirst]);
    second.open('read');
    await eventually(second.reads).toEqual([expected.ofSecond, expected.ofSecond]);
    expect(second.output.stderr).not.toContain('computed again');
  });

  test('of several that create one file at once, one succeeds', async () => {
    const { files } = await newApplication();
    const created = await Promise.all([0, 1, 2].map((writer) => files.create('lock-1', Buffer.from([writer]))));
    expect(created.filter(Boolean)).toHaveLength(1);
    expect([...(await files.get('lock-1'))]).toEqual([created.indexOf(true)]);
  });

  test("a rival that finds Redis full leaves the holder's file", async () => {
    const { files } = await newApplication();
    await files.create('lock-1', Buffer.from('holder'));
    const limitMemory = (bytes) =>
      Promise.all((redis.shards ?? [redis]).map((server) => ask(server, 'config', 'set', 'maxmemory', bytes)));
    await limitMemory(1);
    onTestFinished(() => limitMemory(0));
    await expect(files.create('lock-1', Buffer.from('rival'))).rejects.toMatchObject({ code: 'REDIS_FULL' });
    expect(String(await files.get('lock-1'))).toBe('holder');
  });
});
