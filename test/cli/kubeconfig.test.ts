// Each case runs Brazier and the real kubectl against the same servers on loopback, and expects the same requests.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadTarget } from '../../dist/operator/kubeconfig/load.js';
import { proxyFor } from '../../dist/operator/kubeconfig/proxy.js';
import { KubernetesClient } from '../../dist/operator/kubernetes/client.js';
import { PODS } from '../../dist/operator/kubernetes/kinds.js';
import { program } from '../../scripts/programs.mjs';
import { folderOf, linesOf, start } from '../support/command.js';

const SELF_SIGNED = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout -';
const pem = execFileSync(program('openssl'), SELF_SIGNED.split(' '), { stdio: 'pipe' });

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** Records the credentials of each request. */
async function apiServer(accepts = (_token) => true) {
  const requests = [];
  const server = createServer({ key: pem, cert: pem }, ({ headers }, response) => {
    const token = headers.authorization?.replace('Bearer ', '');
    requests.push({ token, group: headers['impersonate-group'] });
    response.writeHead(accepts(token) ? 200 : 401).end('{}');
  });
  const port = await listen(server);
  const tokens = () => requests.map(({ token }) => token);
  return { port, url: `https://127.0.0.1:${port}`, requests, tokens };
}

function kubeconfig(server, user, more = {}) {
  return JSON.stringify({
    'current-context': 'main',
    contexts: [{ name: 'main', context: { cluster: 'main', user: 'main' } }],
    clusters: [{ name: 'main', cluster: { server, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'main', user }],
    ...more,
  });
}

function clientOf(folder, paths = ['config'], env = {}) {
  onTestFinished(() => void vi.unstubAllEnvs());
  const variables = { KUBECONFIG: paths.map((path) => join(folder, path)).join(':'), ...env };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  return KubernetesClient.load();
}

const getPod = (client) => client.get(PODS, { namespace: 'n', name: 'p' });

/** Sends one request with kubectl, and then one with Brazier. */
async function askBoth(files, paths, env) {
  const client = clientOf(folderOf(files), paths, env);
  await linesOf(start(program('kubectl'), ['get', '--raw', '/api/v1/namespaces/n/pods/p']).ended);
  await getPod(client);
}

/** A plugin whose tokens are `t1`, `t2` and so on. */
function countingPlugin(lifeMs) {
  const script = `const fs = require('fs');
    fs.appendFileSync(__dirname + '/calls', 'x');
    const { apiVersion, kind } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    const token = process.env.PREFIX + fs.statSync(__dirname + '/calls').size;
    const expirationTimestamp = ${lifeMs === undefined ? 'undefined' : `new Date(Date.now() + ${lifeMs})`};
    console.log(JSON.stringify({ apiVersion, kind, status: { token, expirationTimestamp } }));`;
  const plugin = join(folderOf({ 'plugin.cjs': script }), 'plugin.cjs');
  const env = [{ name: 'PREFIX', value: 't' }];
  return {
    exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: process.execPath, args: [plugin], env },
  };
}

describe('as with kubectl', () => {
  test('the first file wins for the context and for repeated names, and missing or empty files are skipped', async () => {
    const [dev, prod] = [await apiServer(), await apiServer()];
    const prodOnly = { 'current-context': 'prod', contexts: [{ name: 'prod', context: { cluster: 'prod' } }] };
    const files = {
      empty: '',
      dev: kubeconfig(dev.url, { token: 'dev' }),
      'same-names': kubeconfig(prod.url, { token: 'prod', as: 'admin' }),
      prod: kubeconfig(prod.url, {}, { ...prodOnly, clusters: [{ name: 'prod', cluster: { server: prod.url } }] }),
    };
    await askBoth(files, ['missing', 'empty', 'dev', 'same-names', 'prod', 'dev']);
    expect(dev.tokens()).toEqual(['dev', 'dev']);
    expect(prod.requests).toEqual([]);
  });

  test('a context may take its user from another file, whose tokenFile is relative to it and outranks the token', async () => {
    const server = await apiServer();
    const files = {
      first: kubeconfig(server.url, {}, { users: null }),
      'other/second': JSON.stringify({ users: [{ name: 'main', user: { token: 'stale', tokenFile: 'token' } }] }),
      'other/token': 'from-file\n',
    };
    await askBoth(files, ['first', 'other/second']);
    expect(server.tokens()).toEqual(['from-file', 'from-file']);
  });

  test('a plugin gets its variables, and impersonation is passed on', async () => {
    const server = await apiServer();
    await askBoth({ config: kubeconfig(server.url, { ...countingPlugin(), as: 'me', 'as-groups': ['readers'] }) });
    expect(server.requests).toMatchObject([
      { token: 't1', group: 'readers' },
      { token: 't2', group: 'readers' },
    ]);
  });

  test('HTTPS_PROXY is used', async () => {
    const server = await apiServer();
    const tunnels = [];
    const proxy = createHttpServer().on('connect', ({ url }, socket) => {
      tunnels.push(url);
      const upstream = connect(server.port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const end of [socket, upstream]) end.on('error', () => end.destroy());
      socket.pipe(upstream).pipe(socket);
    });
    // Loopback never goes through a proxy, so the server has a name that only the proxy knows.
    const env = { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`, NO_PROXY: '', no_proxy: '' };
    await askBoth({ config: kubeconfig('https://cluster.test:6443', { token: 'mine' }) }, ['config'], env);
    expect(tunnels).toEqual(['cluster.test:6443', 'cluster.test:6443']);
    expect(server.tokens()).toEqual(['mine', 'mine']);
  });
});

test.each([
  ['https://api.corp.test', 'corp.test', false],
  ['https://corp.test', '.corp.test', true],
  ['https://notcorp.test', 'corp.test', true],
  ['https://corp.test:6443', 'other, corp.test:6443', false],
  ['https://corp.test', 'corp.test:6443', true],
  ['https://10.96.0.1', '10.0.0.0/8', false],
  ['https://[fd00::1]', 'fd00::/8', false],
  ['https://11.0.0.1', '10.0.0.0/8,10.0.0.0/99', true],
  ['https://corp.test', '*', false],
  ['https://127.0.0.1:6443', '', false],
  ['http://corp.test', '', false],
])('whether %s is reached by proxy with NO_PROXY=%j is %s', (server, NO_PROXY, isProxied) => {
  const proxy = proxyFor(new URL(server), { https_proxy: 'proxy.test:3128', NO_PROXY });
  expect(proxy).toBe(isProxied ? 'http://proxy.test:3128' : undefined);
});

test.each([
  ['has expired', -1000, ['t1', 't2']],
  ['is still valid', 3_600_000, ['t1', 't1']],
  ['has no expiry', undefined, ['t1', 't1']],
])("a plugin's token that %s gives the tokens it should", async (_name, lifeMs, tokens) => {
  const server = await apiServer();
  const client = clientOf(folderOf({ config: kubeconfig(server.url, countingPlugin(lifeMs)) }));
  await getPod(client);
  await getPod(client);
  expect(server.tokens()).toEqual(tokens);
});

test('after status 401 the plugin runs again, and the request is sent once more', async () => {
  const server = await apiServer((token) => token === 't2');
  await getPod(clientOf(folderOf({ config: kubeconfig(server.url, countingPlugin(3_600_000)) })));
  expect(server.tokens()).toEqual(['t1', 't2']);
});

test('after status 401 the token file is read again, and a second 401 is an error', async () => {
  const folder = folderOf({ token: 'old' });
  const server = await apiServer((token) => token === readFileSync(join(folder, 'token'), 'utf8'));
  writeFileSync(join(folder, 'config'), kubeconfig(server.url, { tokenFile: 'token' }));
  const client = clientOf(folder);
  await getPod(client);
  writeFileSync(join(folder, 'token'), 'new');
  await getPod(client);
  expect(server.tokens()).toEqual(['old', 'old', 'new']);

  const refusing = await apiServer(() => false);
  const refused = clientOf(folderOf({ config: kubeconfig(refusing.url, { token: 'bad' }) }));
  await expect(getPod(refused)).rejects.toMatchObject({ status: 401 });
  expect(refusing.tokens()).toEqual(['bad', 'bad']);
});

test('a plugin that is missing is named, with its hint', async () => {
  const exec = { command: './absent', installHint: 'Install it first.' };
  const client = clientOf(folderOf({ config: kubeconfig('https://127.0.0.1:1', { exec }) }));
  await expect(getPod(client)).rejects.toThrow(/plugin \/.*\/absent failed.*\nInstall it first/);
});

test('a file with a byte order mark and CRLF reads, and a broken one is named without its text', () => {
  const yaml = ['current-context: a', 'contexts: [{name: a, context: {cluster: a, namespace: data}}]'];
  const clean = [...yaml, 'clusters: [{name: a, cluster: {server: "https://a"}}]', 'users:'].join('\r\n');
  const folder = folderOf({ windows: `\ufeff${clean}`, broken: 'users: [{ user: { token: "hidden }' });
  expect(loadTarget({ kubeconfig: join(folder, 'windows') })).toMatchObject({ namespace: 'data' });
  expect(() => loadTarget({ kubeconfig: join(folder, 'broken') })).toThrow(/broken is not a kubeconfig(?![^]*hidden)/);
});
