import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { SparkContext } from 'brazier';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { applicationAclRules } from '../../dist/runtime/shared/store/redis-acl.js';
import { parseRedisUrl } from '../../dist/runtime/shared/redis/address.js';
import { RedisStore } from '../../dist/runtime/shared/store/redis-store.js';
import { folderOf, start } from '../support/command.js';
import { ask, startRedisCluster } from '../support/redis-cluster.js';
import { freePort, startRedis } from '../support/redis.js';

const key = (name) => `brazier:app:${name}`;
const quiet = { warn: (message) => expect.unreachable(message) };

function storeAt(url, conf = {}, share = 1) {
  const store = new RedisStore(url, { applicationId: 'app', attempt: 1, settings: parseSettings(conf) }, share);
  onTestFinished(() => store.close());
  return store;
}

async function redisWith(...args) {
  const redis = await startRedis({ args });
  onTestFinished(redis.stop);
  return redis;
}

describe.each([
  ['one server', startRedis],
  ['a Cluster', startRedisCluster],
])('as a confined user of %s', (_, start) => {
  let redis, servers, url;
  beforeAll(async () => {
    redis = await start();
    servers = redis.shards ?? [redis];
    for (const server of servers) await ask(server, 'acl', 'setuser', 'u', 'on', '>p@/', ...applicationAclRules('app'));
    url = redis.url.replace('//', `//u:${encodeURIComponent('p@/')}@`);
  });
  afterAll(() => redis.stop());
  const sizes = () => Promise.all(servers.map((server) => ask(server, 'dbsize')));

  test('bytes are stored on every shard, read back whole, listed and freed', async () => {
    const store = storeAt(url);
    await store.check(quiet);
    const bytes = randomBytes(70_000);
    const keys = Array.from({ length: 1200 }, (_, i) => key(`many:${i}`));
    await Promise.all([store.put(key('one'), bytes), ...keys.map((each) => store.put(each, bytes.subarray(5, 9)))]);
    expect(Math.min(...(await sizes()))).toBeGreaterThan(300);
    expect(bytes.equals(await store.get(key('one')))).toBe(true);
    expect(await store.getRange(keys[7], 1, 100)).toEqual(bytes.subarray(6, 9));
    expect(await store.getRange(key('none'), 0, 5)).toHaveLength(0);
    expect((await store.list(key('many:'))).sort()).toEqual(keys.toSorted());
    await store.removePrefix(key('many:'));
    expect(await store.list(key(''))).toEqual([key('one')]);
    await store.remove(key('one'));
    expect(Math.max(...(await sizes()))).toBe(0);
  });

  test("another application's keys are refused", async () => {
    await expect(storeAt(url).has('brazier:other:x')).rejects.toMatchObject({ code: 'REDIS_REFUSED' });
  });

  test('a shuffle runs, and leaves no key', async () => {
    vi.stubEnv('BRAZIER_APPLICATION_ID', 'app');
    const sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.redis.url': url } });
    vi.unstubAllEnvs();
    const pairs = sc.parallelize([1, 2, 3, 4], 4).map((n) => [n % 2, n]);
    const sums = await pairs.reduceByKey((a, b) => a + b).collect();
    await sc.stop();
    expect(Object.fromEntries(sums)).toEqual({ 0: 6, 1: 4 });
    expect(Math.max(...(await sizes()))).toBe(0);
  });

  test('a wrong password is named as the cause, and not shown', async () => {
    const error = await storeAt(redis.url.replace('//', '//u:hunter2@'))
      .check(quiet)
      .catch((thrown) => thrown);
    expect(error.message).toContain('check the user and the password');
    expect(error.message).not.toContain('hunter2');
  });
});

test('TLS works with the authority given, and says what is wrong without it', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'redis-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [privateKey, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=redis';
  const output = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', privateKey, '-out', certificate];
  execFileSync('openssl', [...request.split(' '), ...output], { stdio: 'pipe' });
  const port = await freePort();
  const files = ['--tls-cert-file', certificate, '--tls-key-file', privateKey];
  await redisWith('--tls-port', String(port), '--tls-auth-clients', 'no', '--requirepass', 'secret', ...files);
  const url = `rediss://:secret@127.0.0.1:${port}/3`;
  const store = storeAt(url, { 'spark.redis.tls.ca': readFileSync(certificate, 'utf8') });
  await store.put(key('a'), Buffer.from('abc'));
  expect(String(await store.get(key('a')))).toBe('abc');
  await expect(storeAt(url).check(quiet)).rejects.toThrow('spark.redis.tls.ca');
  await expect(storeAt(url.replace('rediss', 'redis')).check(quiet)).rejects.toThrow('write rediss://');
});

test('a full server refuses a block, and takes blocks again once some are freed', async () => {
  const store = storeAt((await redisWith('--maxmemory', '6mb')).url);
  const stored = [];
  for (let i = 0; i < 20; i++) stored.push(await store.put(key(i), new Uint8Array(500_000)));
  expect({ first: stored[0], last: stored[19] }).toEqual({ first: true, last: false });
  expect(await store.list(key(''))).toHaveLength(stored.filter(Boolean).length);
  await store.removePrefix(key(''));
  expect(await store.put(key(0), new Uint8Array(500_000))).toBe(true);
});

test("an application's executors together hold no more than its share, and freed blocks give it back", async () => {
  const rules = ['on', '>secret', ...applicationAclRules('app')];
  const { url } = await redisWith('--maxmemory', '20000000', '--user', 'app', ...rules);
  const executors = [1, 2].map(() => storeAt(url.replace('//', '//app:secret@'), {}, 0.25));
  const putBlock = (shuffle, i) => executors[i % 2].put(key(`a1:shuffle:${shuffle}:${i}`), new Uint8Array(1_000_000));
  const countStored = async (shuffle) => {
    const stored = await Promise.all(Array.from({ length: 8 }, (_, i) => putBlock(shuffle, i)));
    return stored.filter(Boolean).length;
  };
  expect(await countStored(0)).toBe(5);
  expect(await countStored(1)).toBe(0);
  await executors[0].removePrefix(key('a1:shuffle:0:'));
  expect(await countStored(1)).toBe(5);
});

test('a server that has gone away gets no advice about TLS', async () => {
  const redis = await startRedis();
  const store = storeAt(redis.url);
  await store.check(quiet);
  await redis.stop();
  await expect(store.check(quiet)).rejects.toThrow(/cannot be used(?!.*rediss)/);
});

test('a Sentinel is refused by name', async () => {
  const port = await freePort();
  const file = join(folderOf({ 'sentinel.conf': `port ${port}\nbind 127.0.0.1\n` }), 'sentinel.conf');
  start('redis-server', [file, '--sentinel']);
  const store = storeAt(`redis://127.0.0.1:${port}`);
  await expect.poll(() => store.check(quiet).catch(String)).toContain('it is a Sentinel, which is not supported');
});

test('a policy that evicts only keys with an expiry gets no warning', async () => {
  const warn = vi.fn();
  await storeAt((await redisWith('--maxmemory-policy', 'volatile-lru')).url).check({ warn });
  expect(warn).not.toHaveBeenCalled();
});

test('an eviction policy gets a warning', async () => {
  const warn = vi.fn();
  await storeAt((await redisWith('--maxmemory-policy', 'allkeys-lru')).url).check({ warn });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('allkeys-lru'));
});

test('a write waits for a server that restarts', async () => {
  const first = await startRedis();
  const store = storeAt(first.url);
  await store.put(key('before'), Buffer.from('x'));
  await first.stop();
  const writing = store.put(key('after'), Buffer.from('x'));
  onTestFinished((await startRedis({ port: first.port })).stop);
  expect(await writing).toBe(true);
  expect(await store.list(key(''))).toEqual([key('after')]);
});

test('every command that waited gets the cause of a failure', async () => {
  const redis = await redisWith('--replicaof', '127.0.0.1', String(await freePort()));
  const store = storeAt(redis.url, { 'spark.redis.timeout': '500ms' });
  const failures = await Promise.all(
    ['a', 'b', 'c'].map((name) => store.put(key(name), Buffer.from('x')).catch(String)),
  );
  expect(failures).toEqual(new Array(3).fill(expect.stringContaining('READONLY')));
});

test('no write is left waiting when shards restart under many clients', async () => {
  const redis = await startRedisCluster();
  onTestFinished(redis.stop);
  const stores = Array.from({ length: 8 }, () => storeAt(redis.url));
  await Promise.all(stores.map((store) => store.check(quiet)));
  const restarts = [0, 1].map((shard) => redis.restartShard(shard));
  const writeMany = async (store, writer) => {
    for (let i = 0; i < 20; i++) await store.put(key(`${writer}:${i}`), Buffer.from('x'));
  };
  const writers = stores.flatMap((store) => Array.from({ length: 10 }, (_, writer) => writeMany(store, writer)));
  await Promise.all([...restarts, ...writers]);
  expect(await stores[0].has(key('9:19'))).toBe(true);
});

test.each(['localhost:6379', 'redis://', 'redis://u:hunter2#x@host', 'redis://u:hunter2%@host', 'redis://host/one'])(
  'the URL %s is refused without being quoted',
  (url) => expect(() => parseRedisUrl(url)).toThrow(/^The Redis URL \(spark.redis.url\) is not valid(?!.*hunter2)/),
);
