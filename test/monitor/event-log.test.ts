import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openLogFolder } from '../../dist/runtime/driver/monitor/event-log/folder.js';
import { headerLine, parsePart } from '../../dist/runtime/driver/monitor/event-log/format.js';
import { History } from '../../dist/runtime/driver/monitor/event-log/history.js';
import { EventLogWriter } from '../../dist/runtime/driver/monitor/event-log/writer.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { folderOf } from '../support/command.js';

const settings = parseSettings({});

test('saves do not pile up behind a store that is silent', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const save = vi.fn(() => new Promise((_, reject) => setTimeout(reject, 100_000, new Error('no answer'))));
  const writer = new EventLogWriter({ delay: 1000, save }, 'header\n', () => {});
  for (let second = 0; second < 60; second++) {
    writer.add(`event ${second}`);
    await vi.advanceTimersByTimeAsync(1000);
  }
  await Promise.all([writer.save(), vi.runAllTimersAsync()]);
  expect(save).toHaveBeenCalledTimes(2);
});

test('a last line that a crash has cut is ignored, and one that is whole but broken is damage', () => {
  const text = `${headerLine(settings)}{"type":"applicationEnded","ending":{"outcome":"FAI`;
  expect(parsePart('log', text, true).events).toEqual([]);
  expect(() => parsePart('log', `${text}\n`, true)).toThrow('log, line 2: it is not JSON');
});

test('the log of a driver that is starting is damaged only once it has stood still', async () => {
  const part = 'app_1/events-000001.jsonl';
  const folder = folderOf({ [part]: headerLine(settings) });
  const history = new History(await openLogFolder(folder, settings));
  expect(await history.listLogs()).toEqual({ runs: [], problems: [] });
  const aMinuteAgo = new Date(Date.now() - 60_000);
  utimesSync(join(folder, part), aMinuteAgo, aMinuteAgo);
  const message = expect.stringContaining('ends before the application starts');
  expect((await history.listLogs()).problems).toEqual([{ isDamage: true, message }]);
});
