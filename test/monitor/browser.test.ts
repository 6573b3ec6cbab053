import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../../scripts/browser.mjs';
import { scratch, startContext } from '../files/support.js';
import { runQuickStart, runShuffle, runFailingAndSkewedJobs, TEXT } from './application.js';

const POLL_OPTIONS = { timeout: 30_000 };
const sc = await startContext({
  'spark.ui.enabled': true,
  'spark.ui.port': 0,
  'spark.log.level': 'off',
  'spark.app.name': 'quick start',
});
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
afterAll(() => Promise.all([browser.close(), sc.stop()]));

const problems = [];
page.on('pageerror', (error) => problems.push(error.message));
page.on('console', (message) => {
  if (message.type() === 'error') problems.push(message.text());
});
page.on('request', (request) => {
  if (!request.url().startsWith(sc.uiWebUrl)) problems.push(request.url());
});
const text = () => page.locator('main').innerText();
const follow = async (name) => {
  await page.locator('nav, tbody').getByRole('link', { name }).first().click();
  await page.waitForLoadState();
};
const input = scratch().write('text.txt', TEXT);
let cached;

test('four jobs appear live, with their stages, DAG, cached RDD and executors', async () => {
  await page.goto(sc.uiWebUrl);
  cached = await runQuickStart(sc, input);
  await expect.poll(() => page.locator('[data-track="Jobs"] .bar').count(), POLL_OPTIONS).toBe(4);

  await page.getByRole('link', { name: 'Stages' }).first().press('Enter');
  await page.waitForURL(/stages/);
  expect(await page.locator('tbody tr').count()).toBe(4);
  await follow('count');
  expect(await page.locator('.dag').innerText()).toMatch(/textFile[^]*application\.ts:\d+/);
  expect(await page.locator('.dag .cached-mark').count()).toBe(1);

  await follow('Storage');
  expect(await text()).toMatch(/sparks[^]*MEMORY_ONLY/);
  await follow('Executors');
  expect(await page.locator('tbody tr').first().innerText()).toContain('driver');
});

test("a failure shows its error, a skew names its key, and the user's text stays text", async () => {
  await runFailingAndSkewedJobs(sc);
  await page.goto(sc.uiWebUrl);
  expect(await text()).toContain('<script>');
  await follow('<script>');
  expect(await text()).toContain('<img src=x> in attempt 3');
  expect(await page.locator('main img, main script').count()).toBe(0);
  await page.goto(sc.uiWebUrl);
  await follow('skewed');
  expect(await text()).toMatch(/skew[^]*whale/i);
});

test("a stage's page has its quantiles, timeline and accumulators, and its tasks sort by keyboard", async () => {
  await runShuffle(sc);
  await page.goto(`${sc.uiWebUrl}/stages/7`);
  expect(await text()).toMatch(/Median/i);
  expect(await page.locator('.lane .bar').count()).toBe(4);
  expect(await page.locator('[data-name="accumulators"] tbody').innerText()).toMatch(/seen\s+100/);
  const tasks = page.locator('[data-name="tasks"]');
  const firstCells = () => tasks.locator('tbody td:first-child').allInnerTexts();
  const ascending = (await firstCells()).sort((a, b) => a - b);
  await tasks.locator('th a').first().press('Enter');
  await expect.poll(firstCells, POLL_OPTIONS).toEqual(ascending.toReversed());
  await tasks.locator('th a').first().press('Enter');
  await expect.poll(firstCells, POLL_OPTIONS).toEqual(ascending);
});

// Set SCREENSHOTS to a folder to look at them.
test.each(['light', 'dark'])('every page loads in %s with no error, and fits its window', async (colorScheme) => {
  await page.emulateMedia({ colorScheme });
  for (const path of [
    'jobs',
    'jobs/4',
    'jobs/5',
    'stages',
    'stages/4',
    'stages/5',
    'stages/6',
    'storage',
    `storage/${cached.id}`,
    'executors',
    'environment',
  ]) {
    expect((await page.goto(`${sc.uiWebUrl}/${path}`)).status()).toBe(200);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(1280);
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS)
      await page.screenshot({
        path: join(SCREENSHOTS, `${colorScheme}-${path.replace('/', '-')}.png`),
        fullPage: true,
      });
  }
  expect(problems).toEqual([]);
});
