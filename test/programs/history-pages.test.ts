import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch, startContext } from '../files/support.js';
import { BRAZIER, folderOf, OBEYING_FILE_MODES, start } from '../support/command.js';
import { isInView, openPage, serveLogs } from '../monitor/pages.js';

const OLD_ID = 'local-1798271350938-c0f7e9df';
const OLD_LOG = readFileSync(
  join(import.meta.dirname, `../monitor/fixtures/version-1/${OLD_ID}_1/events-000001.jsonl`),
  'utf8',
);
const [HEADER, ...OLD_EVENTS] = OLD_LOG.trim().split('\n');
const logs = scratch().tree({ '.keep': '' });
const history = await serveLogs(logs);
const { page, textOf, state, rowsOf, screenshot } = await openPage({ timezoneId: 'Asia/Tokyo' });
const names = () => page.locator('[data-name="applications"] td.wide a').allInnerTexts();

/** Makes the events of a run from those of the last release's fixture, moved to begin at `started`. */
function eventsOf(name, started, outcome = undefined) {
  const events = OLD_EVENTS.map((line) => JSON.parse(line));
  const shift = Date.parse(started) - events[1].time;
  Object.assign(events[1], { applicationId: name, appName: name });
  if (outcome) events.at(-1).ending = { outcome };
  return events.map((event) => JSON.stringify({ ...event, time: event.time + shift }));
}

function writeLog(name, ...parts) {
  mkdirSync(join(logs, `${name}_1`));
  for (const [index, lines] of parts.entries()) {
    writeFileSync(join(logs, `${name}_1/events-00000${index + 1}.jsonl`), `${[HEADER, ...lines].join('\n')}\n`);
  }
}

test('logs of the last release open, with the outcome unknown and nothing running', async () => {
  writeLog('old-ended', eventsOf('old-ended', '2025-01-02T12:00Z'));
  writeLog('old-cut', eventsOf('old-cut', '2025-01-01T12:00Z').slice(0, 7));
  await page.goto(history);
  expect(await rowsOf('applications')).toEqual([
    expect.stringContaining('Unknown'),
    expect.stringContaining('Unknown'),
  ]);
  await page.goto(`${history}/history/old-ended/1/jobs`);
  expect(await state()).toBe('Unknown');
  expect(await textOf('.failure')).toMatch(/Partition 0 \(task 4\)[^]*bad row/);
  await page.goto(`${history}/history/old-cut/1/stages/1`);
  expect(await page.locator('main .badge').allInnerTexts()).toEqual(['Lost', 'Killed', 'Killed']);
});

test('the list refreshes, and is filtered by name, outcome and date', async () => {
  await page.goto(history);
  await page.getByLabel('Name or ID').fill('NIGHT');
  // It is already 2 March in Tokyo.
  writeLog('nightly-1', eventsOf('nightly-1', '2025-03-01T20:00Z', 'FAILED'));
  writeLog('nightly-2', eventsOf('nightly-2', '2025-03-02T20:00Z', 'SUCCEEDED'));
  await expect.poll(names).toEqual(['nightly-2', 'nightly-1', 'old-ended', 'old-cut']);
  const filter = async () => {
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Filter' }).click()]);
    return names();
  };
  expect(await filter()).toEqual(['nightly-2', 'nightly-1']);
  await page.getByLabel('Outcome').selectOption('Succeeded');
  expect(await filter()).toEqual(['nightly-2']);
  await page.getByLabel('Outcome').selectOption('Any');
  await page.getByLabel('Started from').fill('2025-03-02');
  await page.getByLabel('Started to').fill('2025-03-02');
  expect(await filter()).toEqual(['nightly-1']);
  for (const query of ['from=yesterday', 'outcome=good', 'zone=Mars']) {
    expect((await fetch(`${history}/?${query}`)).status).toBe(400);
  }
});

test('at 390 px the list shows each status', async () => {
  await page.setViewportSize({ width: 390, height: 800 });
  onTestFinished(() => page.setViewportSize({ width: 1280, height: 800 }));
  await page.goto(history);
  await screenshot('narrow-history');
  for (const badge of await page.locator('tbody .badge').all()) expect(await isInView(badge)).toBe(true);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});

test('a damaged log is reported at the top, in the list and wherever it is opened', async () => {
  const events = (name) => eventsOf(name, '2025-04-01T12:00Z', 'SUCCEEDED');
  writeLog('start', ['not JSON', ...events('start')]);
  writeLog(
    'field',
    events('field').map((line) => line.replace('"action":"count","site"', '"action":"count","s"')),
  );
  writeLog(
    'middle',
    events('middle').slice(0, 5),
    ['\0\0\0', ...events('middle').slice(5, 9)],
    events('middle').slice(9),
  );
  for (const [name, place] of Object.entries({
    start: '1.jsonl, line 2',
    field: '1.jsonl, line 5',
    middle: '2.jsonl, line 2',
  })) {
    await page.goto(`${history}/history/${name}/1/stages`);
    expect(await textOf('main')).toMatch(new RegExp(`^Damaged log[^]*${name}_1/events-00000${place}`));
    for (const route of [name, `${name}/jobs`]) {
      expect(await (await fetch(`${history}/api/v1/applications/${route}`)).text()).toContain(place);
    }
  }
  await page.goto(history);
  expect(await textOf('h1 + *')).toMatch(/^3 damaged logs/);
  expect(await names()).toHaveLength(4);
  await screenshot('damaged');
});

test('two runs of a program are compared stage by stage', async () => {
  for (const size of [100, 400]) {
    const conf = {
      'spark.eventLog.enabled': true,
      'spark.eventLog.dir': logs,
      'spark.default.parallelism': size / 100,
    };
    await using sc = await startContext({ ...conf, 'spark.app.name': 'etl' });
    if (size > 100) await sc.range(0, 1, 1, 1).first();
    await sc
      .range(0, size)
      .map((n) => [n, n])
      .groupByKey()
      .count();
  }
  await page.goto(history);
  await page.getByRole('link', { name: 'Compare' }).first().click();
  await page.waitForURL(/compare/);
  expect(await rowsOf('stages')).toEqual([
    expect.stringMatching(/^map.*Stage 0\s+Stage 1[^]*1 → 4\s+\+300%/),
    expect.stringMatching(/^count.*Stage 1\s+Stage 2/),
    expect.stringMatching(/^first.*Not run\s+Stage 0/),
  ]);
  expect(await rowsOf('differences')).toEqual(['spark.default.parallelism\t1\t4']);
  await screenshot('compare');
  await page.setViewportSize({ width: 950, height: 800 });
  onTestFinished(() => page.setViewportSize({ width: 1280, height: 800 }));
  expect(await isInView(page.locator('[data-name="stages"] th').last())).toBe(true);
  await page.getByRole('link', { name: 'Stage 2' }).click();
  expect(await textOf('h1')).toContain('Stage 2');
});

test('each attempt of an application has its own outcome in the REST API', async () => {
  const ask = async (route) => (await fetch(`${history}/api/v1/applications/retried/${route}`)).json();
  writeLog('retried', eventsOf('retried', '2025-05-01T12:00Z', 'FAILED'));
  const again = eventsOf('retried', '2025-05-01T13:00Z', 'SUCCEEDED');
  writeLog('retried-again', again.with(1, again[1].replace('"attempt":1', '"attempt":2')));
  expect(await ask('1')).toMatchObject({ attemptId: '1', outcome: 'FAILED' });
  expect(await ask('2')).toMatchObject({ attemptId: '2', outcome: 'SUCCEEDED' });
});

async function serveByCommand(command, folder, { options = [], env = {} } = {}) {
  const [program, ...args] = [...command, process.execPath, BRAZIER, 'history', folder, '--port', '0', ...options];
  const { output } = start(program, args, { env });
  return vi.waitFor(() => /http:\S+/.exec(output.stdout)?.[0] ?? expect.fail(output.stderr), 30_000);
}

test('a subfolder that cannot be read leaves the other logs open', async () => {
  const folder = folderOf({ [`${OLD_ID}_1/events-000001.jsonl`]: OLD_LOG });
  for (const name of ['lost+found', 'private']) mkdirSync(join(folder, name), { mode: 0 });
  onTestFinished(() => ['lost+found', 'private'].forEach((name) => chmodSync(join(folder, name), 0o700)));
  await page.goto(await serveByCommand(OBEYING_FILE_MODES, folder));
  expect(await textOf('h1 + *')).toMatch(/^1 unreadable folder[^]*private/);
  await page.getByRole('link', { name: 'fixture' }).click();
  expect(await textOf('.failure')).toContain('bad row');
});

test('a silent S3 gets a time-out', async () => {
  let isSilent = false;
  const s3 = createServer((_request, response) => isSilent || response.end('<ListBucketResult></ListBucketResult>'));
  await once(s3.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => s3.close().closeAllConnections());
  const options = [`--conf=spark.s3.endpoint=http://127.0.0.1:${s3.address().port}`, '--conf=spark.s3.timeout=500ms'];
  const env = { AWS_ACCESS_KEY_ID: 'test', AWS_SECRET_ACCESS_KEY: 'test' };
  const url = await serveByCommand([], 's3://bucket/logs', { options, env });
  isSilent = true;
  await page.goto(url);
  expect(await textOf('.failure')).toMatch(/Could not list s3:\/\/bucket\/logs.*timed out/);
});
