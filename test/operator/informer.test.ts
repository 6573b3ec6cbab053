import { expect, onTestFinished, test, vi } from 'vitest';
import { Informer } from '../../dist/operator/kubernetes/informer.js';
import { PODS } from '../../dist/operator/kubernetes/kinds.js';
import { Logger } from '../../dist/runtime/log/logger.js';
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
  informer.note(pod('b', 2));
  expect(informer.values()).toEqual(['c']);
});

test.each([
  ['its credentials', /credential plugin did not answer/],
  ['headers', /127.0.0.1:\d+ did not answer/],
  ["an error's body", /stopped in the middle/],
])('a watch that waits in vain for %s fails', async (awaited, cause) => {
  const client = await clientOf((_request, response) => awaited !== 'headers' && response.writeHead(503).write('{'));
  if (awaited === 'its credentials') client.config.applyToHTTPSOptions = () => new Promise(() => {});
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const send = vi.spyOn(client, 'send');
  const failure = expect(client.watch(PODS, {}, '1').next()).rejects.toThrow(cause);
  if (awaited === "an error's body") await send.mock.results[0].value;
  await new Promise(setImmediate);
  vi.runAllTimers();
  await failure;
});
