/* global document, getComputedStyle, getSelection */
import { afterAll, expect, test } from 'vitest';
import { startContext } from '../files/support.js';
import { isInView, openPage } from './pages.js';

const sc = await startContext({ 'spark.ui.enabled': true, 'spark.ui.port': 0, 'spark.log.level': 'off' });
afterAll(() => sc.stop());
const { page, textOf, state, rowsOf, screenshot } = await openPage();
const open = (path) => page.goto(`${sc.uiWebUrl}/${path}`);
const ask = async (route) => (await fetch(`${sc.uiWebUrl}/api/v1/applications/${sc.applicationId}/${route}`)).json();
const count = (options = {}) => sc.withJobOptions(options, () => sc.range(0, 1).count());
const failureOf = (action) => action.then(expect.unreachable, (error) => error);

test('the message of a failed job leads to the row of the task that failed', async () => {
  await sc.range(0, 10, 1, 10).count();
  const failing = sc.range(0, 8, 1, 8).map((n) => (n === 7 ? JSON.parse('bad row') : n));
  const { message } = await failureOf(failing.count());
  const [, taskId] = /^Partition 7 \(task (\d+)\) of stage 1 .* failed 4 times/.exec(message);
  await open('jobs');
  await page.getByRole('link', { name: `Partition 7 (task ${taskId})` }).click();
  expect(await textOf('tr:target')).toMatch(new RegExp(`^${taskId}\\s+7\\s+3\\s+Failed[^]*bad row`));
  expect(await isInView(page.locator('tr:target'))).toBe(true);
  expect(await textOf('main')).toContain('1 partition failed, in 4 attempts');
  expect(await textOf('main')).not.toMatch(/4 (tasks )?failed(?! attempts)/);
});

test('a cancelled job is not a failed one, and leaves the last real error in its place', async () => {
  const endless = () =>
    sc
      .range(0, 1, 1, 1)
      .mapAsync(() => new Promise((resolve) => setTimeout(resolve, 60_000)))
      .count();
  const controller = new AbortController();
  const jobs = [{ group: 'nightly' }, { signal: controller.signal }].map((options) =>
    failureOf(sc.withJobOptions(options, endless)),
  );
  await expect.poll(() => ask('jobs?status=running')).toHaveLength(2);
  await expect.poll(async () => (await ask('stages'))[0].numActiveTasks).toBe(1);
  await open(`stages/${(await ask('stages'))[0].stageId}`);
  expect(await textOf('.facts')).toMatch(/1 running\s+Time of ended tasks/);
  sc.cancelJobGroup('nightly');
  controller.abort(new Error('no longer needed'));
  await Promise.all(jobs);
  await open('jobs');
  const statuses = async (table) => (await rowsOf(table)).map((row) => /Cancelled|Failed|Succeeded/.exec(row)[0]);
  expect(await statuses('jobs')).toEqual(['Cancelled', 'Cancelled', 'Failed', 'Succeeded']);
  expect(await page.locator('.failure').allInnerTexts()).toEqual([expect.stringContaining('bad row')]);
  expect(await textOf('.facts')).toMatch(/Failed\s+1\s+Cancelled\s+2/);
  await open('stages');
  expect(await statuses('stages')).toEqual(['Cancelled', 'Cancelled', 'Failed', 'Succeeded']);
  expect(await ask('jobs?status=failed')).toHaveLength(3);
});

test('an action that fails before any job shows its error and its line', async () => {
  await failureOf(sc.textFile('/absent/orders.txt').count());
  await open('jobs');
  expect(await textOf('.failure')).toMatch(/Failed action.*count.*live-pages\.test\.ts:\d+[^]*orders\.txt/);
});

test('a refresh keeps the focus on the same link, and a selection pauses it visibly', async () => {
  await open('jobs');
  const before = (await rowsOf('jobs')).length;
  await page.locator('tbody a[href="jobs/2"]').focus();
  await count();
  await expect.poll(() => rowsOf('jobs')).toHaveLength(before + 1);
  expect(await page.locator(':focus').getAttribute('href')).toBe('jobs/2');

  await page.locator('.failure .message').first().selectText();
  await expect.poll(state).toBe('Paused');
  await count();
  await page.waitForResponse(
    async (response) =>
      response.request().resourceType() === 'fetch' && (await response.text()).includes(`jobs/${before + 1}`),
  );
  expect(await rowsOf('jobs')).toHaveLength(before + 1);
  await page.evaluate(() => getSelection().removeAllRanges());
  await expect.poll(state).toBe('Live');
  await expect.poll(() => rowsOf('jobs')).toHaveLength(before + 2);
});

test("Next shows the top of the next page, and a link finds a task's row on any page", async () => {
  await sc.range(0, 250, 1, 250).count();
  const [{ stageId }] = await ask('stages');
  await open(`stages/${stageId}/0`);
  await page.getByRole('link', { name: 'Next' }).last().click();
  await expect.poll(() => textOf('.pager')).toContain('101–200');
  await expect.poll(() => isInView(page.locator('[data-name="tasks"] tbody tr').first())).toBe(true);
  await page.keyboard.press('Enter');
  await expect.poll(() => textOf('.pager')).toContain('201–250');
  await screenshot('paged');

  const [{ taskId }] = await ask(`stages/${stageId}/0/taskList?offset=150`);
  await open(`stages/${stageId}/0?tasks.row=${taskId}#tasks-${taskId}`);
  expect(await textOf('tr:target td')).toBe(String(taskId));
});

test('a job that ends early still counts the stages and tasks that it never reached', async () => {
  const failing = sc.range(0, 1, 1, 1).map(() => JSON.parse('bad row'));
  await failureOf(failing.groupByKey(9).count());
  await open('jobs');
  expect((await rowsOf('jobs'))[0]).toMatch(/0\/2, 1 not run\s+0\/10\b/);
  expect((await ask('jobs'))[0]).toMatchObject({ numSkippedStages: 1, numSkippedTasks: 9 });
});

test('a password with a slash is hidden in errors and descriptions', async () => {
  const url = 'postgres://etl:hun/ter2@db.example.com/shop';
  const fail = () => {
    throw new Error(`No connection to ${url}`);
  };
  await failureOf(sc.withJobOptions({ description: `Load ${url}` }, () => sc.range(0, 1, 1, 1).foreach(fail)));
  const [{ jobId, stageIds }] = await ask('jobs');
  for (const path of [
    'jobs',
    `jobs/${jobId}`,
    `stages/${stageIds[0]}`,
    `api/v1/applications/${sc.applicationId}/stages`,
  ]) {
    await open(path);
    expect(await page.content()).toContain('postgres://etl:********@db.example.com/shop');
    expect(await page.content()).not.toContain('ter2');
  }
});

test('a name that is set after the first action reaches Storage', async () => {
  const cached = sc.range(0, 4).cache();
  await cached.count();
  cached.setName('late name');
  await open('storage');
  expect(await rowsOf('rdds')).toEqual([expect.stringContaining('late name')]);
  await open(`stages/${(await ask('stages'))[0].stageId}`);
  expect(await textOf('.dag')).toContain('late name');
  await cached.unpersist();
});

test('a shuffle reads as many bytes as it wrote', async () => {
  await sc
    .range(0, 100, 1, 6)
    .map((n) => [n % 10, n])
    .reduceByKey((a, b) => a + b, 5)
    .count();
  const [{ stageIds }] = await ask('jobs');
  const stages = (await ask('stages')).filter(({ stageId }) => stageIds.includes(stageId));
  const total = (field) => stages.reduce((sum, stage) => sum + stage[field], 0);
  expect(total('shuffleWriteBytes')).toBeGreaterThan(0);
  expect(total('shuffleReadBytes')).toBe(total('shuffleWriteBytes'));
});

test('a long group leaves the columns in view, and an empty description leaves a link', async () => {
  await count({ group: 'g'.repeat(500), description: ' ' });
  await open('jobs');
  const row = page.locator('tbody tr').first();
  await row.scrollIntoViewIfNeeded();
  expect(await isInView(row.locator('td').last())).toBe(true);
  expect(await row.getByRole('link').innerText()).toBe('count');
  await screenshot('long-group');
});

test("at 390 px every page fits, and shows its values and its jobs' statuses", async ({ onTestFinished }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  onTestFinished(() => page.setViewportSize({ width: 1280, height: 800 }));
  const [{ jobId }] = await ask('jobs');
  const firstCells = { environment: '[data-name="settings"] td.wide', jobs: 'tbody .badge', stages: 'tbody .badge' };
  for (const path of ['environment', 'jobs', 'stages', `jobs/${jobId}`, 'stages/1', 'storage', 'executors']) {
    await open(path);
    await screenshot(`narrow-${path.replace('/', '-')}`);
    expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(390);
    expect(await isInView(page.locator('#state'))).toBe(true);
    if (!firstCells[path]) continue;
    const { x, width } = await page.locator(firstCells[path]).first().boundingBox();
    expect(x + width, path).toBeLessThanOrEqual(390);
  }
});

/** Runs in the page. It paints each tone's colours, as a canvas resolves every way of writing one. */
function contrastsOfBadges() {
  const canvas = document.createElement('canvas').getContext('2d');
  const luminanceOf = (...layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const badge = document.querySelector('.badge');
  return ['good', 'active', 'bad', 'warn', 'quiet'].map((tone) => {
    badge.className = `badge ${tone}`;
    const { color, backgroundColor } = getComputedStyle(badge);
    const ground = luminanceOf(getComputedStyle(document.body).backgroundColor, backgroundColor);
    const text = luminanceOf(color);
    return (Math.max(text, ground) + 0.05) / (Math.min(text, ground) + 0.05);
  });
}

test.each(['light', 'dark'])('every badge has a contrast of 4.5:1 in %s', async (colorScheme) => {
  await page.emulateMedia({ colorScheme });
  await open('jobs');
  expect(Math.min(...(await page.evaluate(contrastsOfBadges)))).toBeGreaterThanOrEqual(4.5);
});

test('more tabs than a browser has connections all load, and the newest gets the final page', async () => {
  const context = await page.context().browser().newContext();
  for (let tab = 0; tab < 7; tab++) {
    const other = await context.newPage();
    const isStream = (response) => response.headers()['content-type'] === 'text/event-stream';
    await Promise.all([other.waitForResponse(isStream), other.goto(`${sc.uiWebUrl}/storage`)]);
  }
  await sc.stop();
  await expect.poll(() => context.pages().at(-1).locator('#state').innerText()).toBe('Succeeded');
});
