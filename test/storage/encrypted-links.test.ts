import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { connect as connectTls, createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { dial } from '../../dist/runtime/shared/rpc/dial.js';
import { LinkServer } from '../../dist/runtime/shared/rpc/link-server.js';
import { tlsClientOptions } from '../../dist/runtime/shared/rpc/tls.js';

const OPTIONS = { secret: 'secret', format: 'json' };

async function echoServer(encrypted) {
  const server = new LinkServer(OPTIONS.secret, { encrypted });
  server.route('/echo', 'json', (link) =>
    link.listen(
      (message) => link.send(message),
      () => {},
    ),
  );
  onTestFinished(() => server.close());
  return new URL('/echo', await server.listen('127.0.0.1'));
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test.each([
  { encrypted: true, isReadable: false },
  { encrypted: false, isReadable: true },
])('with encrypted $encrypted, whether a message can be read on the wire is $isReadable', async (expected) => {
  const url = await echoServer(expected.encrypted);
  const serverPort = Number(url.port);
  const captured = [];
  const relay = createServer((client) => {
    const server = connect(serverPort, '127.0.0.1').on('data', (bytes) => captured.push(bytes));
    for (const end of [client, server]) end.on('error', () => end.destroy());
    client.pipe(server).pipe(client);
  });
  url.port = String(await listen(relay));
  const link = await dial(url.href, OPTIONS);
  link.send('a marker');
  expect(await new Promise((resolve) => link.listen(resolve, () => {}))).toBe('a marker');
  link.close();
  expect(Buffer.concat(captured).includes('a marker')).toBe(expected.isReadable);
});

test('neither end of an encrypted link accepts a wrong secret or plain text', async () => {
  const [encrypted, plain] = [await echoServer(true), await echoServer(false)];
  await expect(dial(encrypted.href, { ...OPTIONS, secret: 'other' })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  await expect(dial(encrypted.href.replace('wss:', 'ws:'), OPTIONS)).rejects.toThrow(/hang up|ECONNRESET|Parse/);
  await expect(dial(plain.href.replace('ws:', 'wss:'), OPTIONS)).rejects.toThrow(/wrong version|packet length/);
});

test('a trusted certificate is no substitute for the secret', async () => {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  const port = await listen(createTlsServer({ key: pem, cert: pem }, (socket) => socket.on('error', () => {})));
  const socket = connectTls({ ...tlsClientOptions('secret'), host: '127.0.0.1', port, ca: pem });
  await expect(once(socket, 'secureConnect')).rejects.toThrow('does not hold our secret');
});
