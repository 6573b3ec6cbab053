// The operator's side of Redis, against real servers.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../../dist/operator/redis/server.js';
import { RedisSync } from '../../dist/operator/redis/sync.js';
import { makeCertificate } from '../../dist/operator/security/certificate.js';
import { Credentials } from '../../dist/operator/security/credentials.js';
import { freePort, startRedis } from '../support/redis.js';

async function redisWith(...args) {
  const redis = await startRedis({ args });
  onTestFinished(redis.stop);
  return redis;
}

async function externalServerAt(url) {
  const server = new RedisServer(false);
  onTestFinished(() => server.close());
  await server.check({ url });
  return server;
}

function syncOf(server, isolation, removePreviousIfUnused = async () => {}) {
  const servers = { options: { isolation }, all: [server], serverOf: () => server, removePreviousIfUnused };
  return new RedisSync(servers, new Credentials('key'), () => []);
}

test("a bad URL names the chart's Secret, and not a setting that applications may not set", async () => {
  const { problem } = await externalServerAt('127.0.0.1:6379');
  expect(problem).toContain('The Redis URL (in the Secret of redis.external.existingSecret) is not valid');
});

test("an unknown certificate names the chart's value for its authority", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'brazier-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { certificate, key } = await makeCertificate('localhost');
  const file = join(folder, 'tls.pem');
  writeFileSync(file, `${certificate}\n${key}`);
  const port = String(await freePort());
  await redisWith('--tls-port', port, '--tls-cert-file', file, '--tls-key-file', file, '--tls-auth-clients', 'no');
  const { problem } = await externalServerAt(`rediss://127.0.0.1:${port}`);
  expect(problem).toContain("give its authority in the chart's redis.external.ca");
});

test.each([
  ['forbids', ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-acl']],
  ['lacks', ['--rename-command', 'ACL', '']],
])('a server that %s ACL commands gets advice that works', async (_, args) => {
  const { url } = await redisWith(...args);
  const server = await externalServerAt(url);
  const application = { metadata: { uid: 'one' } };
  await expect(syncOf(server, 'acl').grantAccess(application)).rejects.toThrow('redis.isolation to none');
  await expect(syncOf(server, 'acl').syncAll()).rejects.toThrow('redis.isolation to none');
  expect(await syncOf(server, 'none').grantAccess(application)).toBe(url);
  await syncOf(server, 'none').syncAll();
});

test('removing the Redis of the previous release is not reported as a fault of Redis', async () => {
  const server = await externalServerAt((await redisWith()).url);
  await syncOf(server, 'acl', async () => server.close()).syncAll();
  await expect(server.connection.run((client) => client.ping())).rejects.toThrow('was closed');
});

test("a server that quotes an unknown command does not put an application's password into its status", async () => {
  const server = await externalServerAt((await redisWith('--rename-command', 'ACL', '')).url);
  const application = { metadata: { uid: 'one' } };
  const password = new Credentials('key').redisPassword(application);
  const { message } = await syncOf(server, 'acl')
    .grantAccess(application)
    .catch((error) => error);
  expect(message).toContain('setuser');
  expect(message).not.toContain(password.slice(0, 16));
});

test('an application can log in by the URL that it is granted', async () => {
  const server = await externalServerAt((await redisWith('--requirepass', 'secret')).url.replace('//', '//:secret@'));
  const url = await syncOf(server, 'acl').grantAccess({ metadata: { uid: 'one' } });
  const { connection } = await externalServerAt(url);
  expect(await connection.run((client) => client.get(`brazier:${new URL(url).username}:key`))).toBe(null);
});
