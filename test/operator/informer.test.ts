import { expect, onTestFinished, test, vi } from 'vitest';
import { unlessExists } from '../../dist/operator/kubernetes/errors.js';
import { Informer } from '../../dist/operator/kubernetes/informer.js';
import { PODS } from '../../dist/operator/kubernetes/kinds.js';
import { Logger } from '../../dist/runtime/shared/log/logger.js';
import { clientOf } from '../support/api-server.js';

const pod = (name, version) => ({ metadata: { name, namespace: 'n', resourceVersion: String(version) } });
const listOf =
  (version, ...items) =>
  (response) =>
    response.end(JSON.stringify({ items, metadata: { resourceVersion: String(version) } }));
const event = (type, object) => `${JSON.stringify({ type, object })}\n`;

test('a watch outlasts 429s, a dropped connection and an expired version, and never goes back in time', async () => {
  const throttled = (response) => response.writeHead(429, { 'retry-after': '0' }).end();
  const answers = [
    listOf(1, pod('a', 1)),
    ...new Array(6).fill(throttled),
    (response) => response.write(event('ADDED', pod('b', 2)), () => response.destroy()),
    (response) => response.end(event('ERROR', { code: 410, message: 'too old' })),
    listOf(5, pod('b', 2), pod('c', 4)),
    (response) => response.write(event('DELETED', pod('b', 6))),
  ];
  const client = await clientOf((_request, response) => answers.shift()?.(response));
  const options = { selections: [{}], keep: ({ metadata }) => metadata.name, onChange() {} };
  const informer = new Informer(client, PODS, options, new Logger('off'));
  await informer.start();
  await vi.waitFor(() => expect([informer.values(), answers]).toEqual([['c'], []]), 30_000);
  informer.update(pod('b', 2));
  expect(informer.values()).toEqual(['c']);
});

test.each([
  ['its credentials', /credential plugin did not answer/],
  ['headers', /127.0.0.1:\d+ did not answer/],
  ["an error's body", /stopped in the middle/],
])('a watch that waits in vain for %s fails', async (awaited, cause) => {
  // The plugin waits for as long as the timers are fake, and a little longer.
  const user = awaited === 'its credentials' ? { exec: { command: 'sleep', args: ['2'] } } : {};
  let answered;
  const hasAnswered = new Promise((resolve) => (answered = resolve));
  const client = await clientOf((_request, response) => {
    if (awaited !== 'headers') response.writeHead(503).write('{');
    answered();
  }, user);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const send = vi.spyOn(client.transport, 'send');
  const failure = expect(client.watch(PODS, {}, '1').next()).rejects.toThrow(cause);
  if (awaited !== 'its credentials') await hasAnswered;
  if (awaited === "an error's body") await send.mock.results[0].value;
  await new Promise(setImmediate);
  vi.runAllTimers();
  await failure;
});

test('a create that loses a race for a quota is sent again, and one of an object that exists is not', async () => {
  const conflict = (reason) => (response) => response.writeHead(409).end(JSON.stringify({ reason, message: reason }));
  const answers = [conflict('Conflict'), (response) => response.end('{"kind":"Pod"}'), conflict('AlreadyExists')];
  const client = await clientOf((_request, response) => answers.shift()(response));
  expect(await unlessExists(client.create(PODS, pod('a', 1)))).toEqual({ kind: 'Pod' });
  expect(await unlessExists(client.create(PODS, pod('a', 1)))).toBeUndefined();
  expect(answers).toEqual([]);
});
