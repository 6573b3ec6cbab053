import { IncomingMessage } from 'node:http';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PodLog } from '../../dist/cli/kubernetes/pod-log.js';
import { clientOf } from '../support/api-server.js';

const pod = { metadata: { name: 'job-driver', namespace: 'n' }, spec: { containers: [{ name: 'driver' }] } };
const { setTimeout: timeOutAfter } = IncomingMessage.prototype;

beforeEach(() => {
  vi.spyOn(IncomingMessage.prototype, 'setTimeout').mockImplementation(function (_ms, listener) {
    return timeOutAfter.call(this, 1, listener);
  });
});
afterEach(() => void vi.restoreAllMocks());

async function logOnDeadNode() {
  const client = await clientOf((_request, response) => response.flushHeaders());
  return new PodLog({ client }, {}, pod.metadata.name);
}

test('a log that is read once gives up on a silent node', async () => {
  const log = await logOnDeadNode();
  await expect(log.print(pod, { follow: false })).rejects.toThrow('its node does not answer');
});

test('a followed log may be silent until its pod is known to be over', async () => {
  const log = await logOnDeadNode();
  const printing = log.print(pod, { follow: true });
  await expect.poll(() => log.response).toBeDefined();
  expect(log.response.setTimeout).not.toHaveBeenCalled();
  log.finish();
  await expect(printing).rejects.toThrow('its node does not answer');
});

test('a slow reader of standard output only puts off giving up', async () => {
  const log = await logOnDeadNode();
  const needsDrain = vi.fn(() => false).mockReturnValueOnce(true);
  vi.spyOn(process, 'stdout', 'get').mockReturnValue({
    get writableNeedDrain() {
      return needsDrain();
    },
  });
  await expect(log.print(pod, { follow: false })).rejects.toThrow('its node does not answer');
  expect(needsDrain).toHaveBeenCalledTimes(2);
});
