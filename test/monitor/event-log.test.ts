import { expect, onTestFinished, test, vi } from 'vitest';
import { Logger } from '../../dist/runtime/log/logger.js';
import { EventLogWriter } from '../../dist/runtime/monitor/event-log/writer.js';
import { parseSettings } from '../../dist/runtime/settings/settings.js';

test('saves do not pile up behind a store that is silent', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const save = vi.fn(() => new Promise((_, reject) => setTimeout(reject, 100_000, new Error('no answer'))));
  const writer = new EventLogWriter({ delay: 1000, save }, 'logs', { settings: parseSettings({}) }, new Logger('off'));
  for (let second = 0; second < 60; second++) {
    writer.add({ type: 'unpersisted', rddId: second });
    await vi.advanceTimersByTimeAsync(1000);
  }
  await Promise.all([writer.close(), vi.runAllTimersAsync()]);
  expect(save).toHaveBeenCalledTimes(2);
});
