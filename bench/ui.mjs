// Measures what the Web UI costs in start time, CPU and memory, and how fast its pages load.
// Usage: npm run bench -- ui
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { SparkContext } from 'brazier';
import { median } from './median.mjs';

const RUNS = 15;
const PAGES = ['jobs', 'jobs/4999', 'stages', 'stages/5000', 'storage', 'executors', 'environment'];
const start = (enabled) =>
  SparkContext.create({ master: 'local[2]', conf: { 'spark.ui.enabled': enabled, 'spark.log.level': 'warn' } });

async function measureOnce(enabled) {
  const startedAt = performance.now();
  const sc = await start(enabled);
  const startMs = performance.now() - startedAt;
  await sc
    .parallelize(
      Array.from({ length: 10_000 }, (_, i) => i),
      10_000,
    )
    .map((x) => x + 1)
    .count();
  await sc.stop();
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ startMs, cpuSeconds: (user + system) / 1e6 }));
}

function compareOverhead() {
  const runs = { true: [], false: [] };
  for (let run = 0; run < RUNS; run++) {
    for (const enabled in runs)
      runs[enabled].push(JSON.parse(execFileSync(process.execPath, [import.meta.filename, enabled])));
  }
  const medians = (all) => ({
    startMs: median(all.map((it) => it.startMs)),
    cpuSeconds: median(all.map((it) => it.cpuSeconds)),
  });
  console.table({ 'with the UI': medians(runs.true), without: medians(runs.false) });
}

/** A new browser starts its processes and loads its fonts with its first page, whichever that is. */
async function warmUp(page) {
  const server = createServer((_request, response) => response.end('<!doctype html><h1>A page</h1>'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await page.goto(`http://127.0.0.1:${server.address().port}`);
  await page.screenshot();
  server.close().closeAllConnections();
}

async function loadPages(url) {
  const { launchBrowser } = await import('../scripts/browser.mjs');
  const browser = await launchBrowser();
  const page = await browser.newPage();
  await warmUp(page);
  for (const path of PAGES) {
    const startedAt = performance.now();
    const response = await page.goto(`${url}/${path}`);
    await page.evaluate('new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))');
    console.log(`/${path}: status ${response.status()}, painted after ${Math.round(performance.now() - startedAt)} ms`);
  }
  await browser.close();
}

async function measureAfterManyJobs() {
  const { collectGarbage } = await import('../dist/runtime/shared/memory/garbage.js');
  const sc = await start(true);
  const heaps = {};
  for (let job = 1; job <= 5000; job++) {
    await sc.range(0, 20, 1, 20).count();
    if (job % 500 !== 0) continue;
    collectGarbage();
    heaps[job] = Math.round(process.memoryUsage().heapUsed / 2 ** 20);
  }
  console.log("The driver's heap in MB, by jobs of 20 tasks:", JSON.stringify(heaps));
  await sc.range(0, 20_000, 1, 20_000).count();
  await loadPages(sc.uiWebUrl);
  await sc.stop();
}

if (process.argv[2]) {
  await measureOnce(process.argv[2] === 'true');
} else {
  compareOverhead();
  await measureAfterManyJobs();
}
