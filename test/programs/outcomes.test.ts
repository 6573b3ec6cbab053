// Programs end in each way that they can, while a browser watches them live and then in the history.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratch } from '../files/support.js';
import { BRAZIER, folderOf, start } from '../support/command.js';
import { isInView, openPage, serveLogs } from '../monitor/pages.js';

const logs = scratch().tree({ '.keep': '' });
const history = await serveLogs(logs);
const { page, textOf, state, rowsOf, screenshot } = await openPage();
const TWO_JOBS = 'await sc.range(0, 2).count(); await sc.range(0, 2).count();';
const ENDLESS_JOB = 'sc.range(0, 2, 1, 2).foreach(() => { console.log("in a task"); for (;;); })';
const WAIT = `await new Promise((resolve) => {
  const alive = setInterval(() => {}, 1000);
  process.once('SIGUSR2', () => resolve(clearInterval(alive)));
  console.log('waiting');
});`.replaceAll('\n', '');

/** Starts a program whose `lines` begin at line 3. */
function run(name, lines, { declaration = 'const', args = [], launcher = [BRAZIER, 'run'] } = {}) {
  const conf = { 'spark.eventLog.enabled': true, 'spark.eventLog.dir': logs, 'spark.ui.port': 0 };
  const options = JSON.stringify({ appName: name, master: 'local[2]', conf });
  const isBrazierRun = launcher.length > 0;
  const file = isBrazierRun ? 'job.ts' : 'job.mjs';
  const entry = isBrazierRun ? 'brazier' : join(BRAZIER, '../../runtime/index.js');
  const source = `import { SparkContext } from '${entry}';
    ${declaration} sc = await SparkContext.create(${options}); console.log(sc.uiWebUrl);
    ${lines.join('\n')}`;
  const program = start(process.execPath, [...launcher, file, ...args], { cwd: folderOf({ [file]: source }) });
  const prints = (text) => expect.poll(() => program.output.stdout).toContain(text);
  async function watch(path = '') {
    const url = await vi.waitFor(() => /http:\S+/.exec(program.output.stdout)[0], 30_000);
    const isStream = (response) => response.headers()['content-type'] === 'text/event-stream';
    await Promise.all([page.waitForResponse(isStream), page.goto(`${url}/${path}`)]);
  }
  return { ...program, prints, watch };
}

/** Opens a run from the history's list, and resolves to its row there. */
async function openRun(name) {
  await page.goto(history);
  const link = page.getByRole('link', { name, exact: true });
  const row = await page.locator('tbody tr', { has: link }).innerText();
  await link.click();
  await page.waitForURL(/jobs/);
  return row;
}

async function expectNothingRuns() {
  const [, id] = /history\/([^/]+)/.exec(page.url());
  for (const path of ['jobs', 'stages', 'stages/0', 'executors']) {
    await page.goto(`${history}/history/${id}/1/${path}`);
    expect(await page.locator('.badge.active').count(), path).toBe(0);
    expect(await textOf('main')).not.toMatch(/\d running|(Running|Active)\s+[1-9]/);
  }
  expect(await rowsOf('executors')).toEqual([expect.stringMatching(/Ended\s+0\/2/)]);
  const running = await (await fetch(`${history}/api/v1/applications?status=running`)).json();
  expect(running.map((application) => application.id)).not.toContain(id);
  for (const route of ['jobs?status=running', 'stages?status=active', 'executors']) {
    expect(await (await fetch(`${history}/api/v1/applications/${id}/${route}`)).json()).toEqual([]);
  }
}

test('a run is Running, and its open page shows the final state after a clean end', async () => {
  const args = ['2026-03-01', '--token', 'hunter2'];
  const program = run('good', [WAIT, TWO_JOBS, 'await sc.stop();'], { args });
  await program.prints('waiting');
  expect(await openRun('good')).toContain('Running');
  await program.watch();
  expect(await state()).toBe('Live');
  program.child.kill('SIGUSR2');
  expect((await program.ended).code).toBe(0);
  await expect.poll(state).toBe('Succeeded');
  expect(await textOf('#identity')).toContain('This is the final state');
  expect(await rowsOf('jobs')).toEqual([expect.stringContaining('Succeeded'), expect.stringContaining('Succeeded')]);

  expect(await openRun('good')).toContain('Succeeded');
  expect(await textOf('#identity')).toMatch(/local-\d+-\w+[^]*Started \d\d:\d\d:\d\d/);
  await page.getByRole('link', { name: 'Environment' }).click();
  await page.waitForURL(/environment/);
  expect(await rowsOf('arguments')).toEqual(['1\t2026-03-01', '2\t--token', '3\t********']);
});

test('a missing file fails the run at its line, although `await using` stops the context first', async () => {
  const program = run('missing', [WAIT, "await sc.textFile('absent.txt').count();"], { declaration: 'await using' });
  await program.prints('waiting');
  await program.watch();
  program.child.kill('SIGUSR2');
  expect((await program.ended).code).toBe(1);
  await expect.poll(state).toBe('Failed');
  const shown = /The program failed.*job\.ts:4[^]*absent\.txt/;
  expect(await textOf('.callout')).toMatch(shown);

  expect(await openRun('missing')).toContain('Failed');
  expect(await page.locator('.callout').allInnerTexts()).toEqual([expect.stringMatching(shown)]);
  expect(await textOf('main')).not.toContain('No job has started');
  await screenshot('missing-file');
});

test('an error in the driver fails the run at its line, and ends the job that ran', async () => {
  const lines = [`void ${ENDLESS_JOB};`, WAIT, "throw new RangeError('no such day');"];
  const program = run('throws', lines, { launcher: [] });
  await program.prints('in a task');
  await program.watch();
  program.child.kill('SIGUSR2');
  expect((await program.ended).code).toBe(1);
  await expect.poll(state).toBe('Failed');

  expect(await openRun('throws')).toContain('Failed');
  expect(await textOf('.callout')).toMatch(/job\.mjs:5\s+RangeError: no such day/);
  await expectNothingRuns();
});

test('an exit code fails a run that has stopped its context, also on a page that is open', async () => {
  const program = run('exits', ['await sc.stop();', WAIT, 'process.exitCode = 3;']);
  await program.prints('waiting');
  expect(await openRun('exits')).toContain('Succeeded');
  program.child.kill('SIGUSR2');
  await expect.poll(state).toBe('Failed');
  expect(await textOf('.callout')).toContain('exited with code 3');
});

test("a query's caught error shows, and of two actions with one error, the last is blamed", async () => {
  const spark = "(await import('brazier/sql')).SparkSession.of(sc)";
  const query = `await ${spark}.read.parquet('orders').count().catch(() => {});`;
  const caught = "const lines = sc.textFile('absent.txt'); await lines.count().catch(() => {});";
  await run('query', [query, caught, 'await lines.count();']).ended;
  expect(await openRun('query')).toContain('Failed');
  expect(await page.locator('.callout').allInnerTexts()).toEqual([
    expect.stringMatching(/^The program failed.*job\.ts:5[^]*absent\.txt/),
    expect.stringMatching(/^Failed action.*job\.ts:3[^]*orders/),
  ]);
});

test('SIGTERM cancels a run and its job', async () => {
  const program = run('terminated', [`await ${ENDLESS_JOB};`]);
  await program.prints('in a task');
  program.child.kill('SIGTERM');
  expect((await program.ended).code).toBe(143);
  expect(await openRun('terminated')).toContain('Cancelled');
  expect(await textOf('#identity')).toContain('SIGTERM');
  expect(await rowsOf('jobs')).toEqual([expect.stringContaining('Cancelled')]);
  await expectNothingRuns();
});

test('a run that is killed in a job is Lost, and its open page says that no answer comes', async () => {
  const program = run('killed', [`await ${ENDLESS_JOB};`]);
  await program.prints('in a task');
  await expect.poll(() => openRun('killed').then(() => textOf('main'))).toContain('2 running');
  await program.watch('environment');
  await page.keyboard.press('End');
  program.child.kill('SIGKILL');
  await expect.poll(state).toBe('No answer');
  expect(await page.evaluate('scrollY')).toBeGreaterThan(500);
  expect([await isInView(page.locator('#state')), await isInView(page.locator('.notice'))]).toEqual([true, true]);
  await screenshot('no-answer');

  expect(await openRun('killed')).toMatch(/Lost\s+Last sign of life \d\d:\d\d/);
  expect(await rowsOf('jobs')).toEqual([expect.stringContaining('Lost')]);
  await screenshot('lost');
  await expectNothingRuns();
});

test('a driver that is blocked in a loop does not look live, and has saved its finished jobs', async () => {
  const program = run('blocked', [WAIT, TWO_JOBS, "console.log('blocked');", 'for (;;);']);
  await program.prints('waiting');
  await program.watch();
  program.child.kill('SIGUSR2');
  await program.prints('blocked');
  await expect
    .poll(state)
    .toBe('No answer')
    .finally(() => program.child.kill('SIGKILL'));
  await program.ended;
  expect(await openRun('blocked')).toContain('Lost');
  expect(await rowsOf('jobs')).toEqual([expect.stringContaining('Succeeded'), expect.stringContaining('Succeeded')]);
  await page.goto(history);
  await screenshot('history');
});
