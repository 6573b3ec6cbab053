// These tests run real jobs, each far from its finding's threshold so that a busy machine cannot change the result. The
// thresholds themselves are tested with made-up tasks, in monitor/findings.test.ts.
import { existsSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { StatusStore } from '../../dist/runtime/driver/monitor/store/status-store.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { contextForTest, scratch, startContext } from '../files/support.js';
import { startRedis } from '../support/redis.js';
import { openPage } from '../monitor/pages.js';

const POLL_OPTIONS = { timeout: 30_000 };
const QUIET = { 'spark.log.level': 'off' };
const WITH_UI = { ...QUIET, 'spark.ui.enabled': true, 'spark.ui.port': 0 };
const { tree } = scratch();
const sc = await startContext(WITH_UI);
const { page } = await openPage();
afterAll(() => sc.stop());

/** Runs the jobs, and gives the text of their findings of one kind. */
async function found(kind, jobs, context = sc) {
  const store = new StatusStore(parseSettings({}), false);
  let isListening = true;
  context.driver.events.subscribe((event) => isListening && store.apply(event));
  await jobs();
  isListening = false;
  const findings = store.findingsOf(store.stages).filter((finding) => finding.kind === kind);
  return findings.map(({ evidence, remedy }) => `${evidence} ${remedy}`);
}

async function cardsOf(kind, context = sc) {
  await page.goto(context.uiWebUrl);
  return page.locator(`.finding[data-kind="${kind}"]`).allInnerTexts();
}

const pairs = (records, maps, keyOf) => sc.range(0, records, 1, maps).map((n) => [keyOf(n), n]);
const mostlyWhale = (n) => (n % 5 === 0 ? `minnow ${n}` : 'whale');

test('the page names the heavy key while its task still runs, and after it has ended', async () => {
  const gate = `${tree({ '.keep': '' })}/open`;
  onTestFinished(() => writeFileSync(gate, ''));
  const job = pairs(20_000, 100, mostlyWhale)
    .groupByKey(100)
    .map(([key]) => {
      while (key === 'whale' && !existsSync(gate)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
      return key;
    })
    .count();
  const running =
    /is still running. It has at least 16,0\d\d records, of 20,000[^]*about 16,000 records with the key 'whale'/;
  await expect.poll(() => cardsOf('skew'), POLL_OPTIONS).toEqual([expect.stringMatching(running)]);
  // By now the task is slow enough to be taken for a straggler.
  const stageTime = async () => {
    await page.goto(`${sc.uiWebUrl}/stages/1`);
    return page.locator('.facts dd').first().innerText();
  };
  await expect.poll(stageTime, POLL_OPTIONS).toMatch(/^([2-9]|\d\d|1\.[6-9])[.\d]* s$/);
  expect(await cardsOf('straggler')).toEqual([]);

  writeFileSync(gate, '');
  await job;
  const ended = /read 16,0\d\d records, 80% of[^]*about 16,000 records with the key 'whale'[^]*cannot split a key/;
  expect(await cardsOf('skew')).toEqual([expect.stringMatching(ended)]);
});

const SHAPES = [
  [20_000, 1, 2],
  [20_000, 100, 100],
  [20_000, 500, 8],
  [20_000, 3, 1000],
  [400_000, 4, 8],
  [400_000, 50, 200],
];

test.each(SHAPES)(
  '%i records from %i into %i partitions: a heavy key is named, and even keys pass',
  async (records, maps, reducers) => {
    const skewOf = (keyOf) => found('skew', () => pairs(records, maps, keyOf).groupByKey(reducers).count());
    const findings = await skewOf(mostlyWhale);
    expect(findings).toHaveLength(1);
    const [, estimate] = /about ([\d,]+) records with the key 'whale'\./.exec(findings[0]);
    expect(Number(estimate.replaceAll(',', '')) / (0.8 * records)).toBeCloseTo(1, 0.5);
    expect(await skewOf((n) => n % 5000)).toEqual([]);
  },
);

test.each([
  ['many keys that a hash sends to one partition', (n) => (n % 4000) * 8],
  ['a few keys that are each within an even share', (n) => (n % 8) * 8],
  [
    'many long keys that begin alike',
    (n) =>
      'x'.repeat(100) +
      (n % 16)
        .toString(2)
        .padStart(4, '0')
        .replace(/./g, (bit) => (bit === '0' ? 'Aa' : 'BB')),
  ],
])('no key is blamed, and none is ruled out, for %s', async (_name, keyOf) => {
  const findings = await found('skew', () => pairs(40_000, 4, keyOf).groupByKey(8).count());
  expect(findings).toEqual([expect.stringMatching(/read 40,000 records.*names no heavy one, but it can miss one/)]);
});

test('only the key of the largest partition is named', async () => {
  const keyOf = (n) => (n % 10 < 6 ? 1 : 2);
  const [finding] = await found('skew', () => pairs(50_000, 4, keyOf).groupByKey(16).count());
  expect(finding).toMatch(/^Partition 1 .*counts about [\d,]+ records with the key 1\. More/);
});

test('the key is named in a join, and in a later job that skips the map stage', async () => {
  const joined = pairs(20_000, 10, mostlyWhale).join(
    pairs(10, 2, mostlyWhale).reduceByKey((a) => a),
    10,
  );
  const findings = await found('skew', async () => [await joined.count(), await joined.count()]);
  expect(findings).toEqual([expect.stringContaining("'whale'"), expect.stringContaining("'whale'")]);
});

test('a heavy key is no skew once it is combined or dealt out', async () => {
  const heavy = pairs(100_000, 8, mostlyWhale);
  expect(await found('skew', () => heavy.reduceByKey((a, b) => a + b, 8).count())).toEqual([]);
  expect(await found('skew', () => heavy.repartition(8).count())).toEqual([]);
});

test('a heavy task that fails is explained too', async () => {
  const failOnWhale = ([key]) => {
    if (key === 'whale') throw new Error('Too large.');
  };
  const job = () =>
    expect(pairs(20_000, 4, mostlyWhale).groupByKey(4).foreach(failOnWhale)).rejects.toThrow('Too large');
  expect(await found('skew', job)).toEqual([expect.stringMatching(/did not finish.*'whale'/)]);
});

test('Redis overflow is found, with its size, only once Redis is full', async () => {
  const redis = await startRedis({ args: ['--maxmemory', '16mb'] });
  onTestFinished(() => redis.stop());
  const small = await contextForTest({ ...WITH_UI, 'spark.redis.url': redis.url });
  const shuffle = (kibibytes, partitions) => () =>
    small
      .range(0, kibibytes, 1, partitions)
      .map((n) => [n, crypto.getRandomValues(new Uint8Array(1024))])
      .groupByKey(partitions)
      .count();
  expect(await found('overflow', shuffle(1000, 2), small)).toEqual([]);
  expect(await found('overflow', shuffle(1000, 20), small)).toEqual([]);
  for (const partitions of [2, 20]) {
    const [finding] = await found('overflow', shuffle(32 * 1024, partitions), small);
    const [mebibytes, percent] = /So ([\d.]+) MiB, (\d+)%/.exec(finding).slice(1).map(Number);
    expect(mebibytes).toBeGreaterThan(16);
    expect(Math.abs(mebibytes / 32.5 - percent / 100)).toBeLessThan(0.03);
  }
  expect((await cardsOf('overflow', small))[0]).toMatch(/Redis overflow[^]*redis\.memory/);
});

test('a spill is found in few partitions, and not in as many as it advises', async () => {
  const small = await contextForTest({ ...QUIET, 'spark.executor.memory': '512m', 'spark.memory.fraction': 0.05 });
  const sort = (partitions) => () =>
    small
      .range(0, 300_000, 1, 8)
      .map((n) => [n, `${n}`.repeat(8)])
      .groupByKey(partitions)
      .count();
  expect(await found('spill', sort(1), small)).toEqual([expect.stringMatching(/more than 1 partition,/)]);
  expect(await found('spill', sort(64), small)).toEqual([]);
});

/** Gives a function that holds its task for a time, which a busy machine can only lengthen. */
const taking = (milliseconds) => (record) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
  return record;
};

test('an RDD that two jobs compute is found, unless it is cached', async () => {
  const slow = () => sc.range(0, 2, 1, 2).map(taking(150));
  const twice = (rdd) => async () => [await rdd.count(), await rdd.sum()];
  expect(await found('recomputed', twice(slow()))).toEqual([expect.stringMatching(/map at .* computed twice/)]);
  expect(await found('recomputed', twice(slow().cache()))).toEqual([]);
});

test('too few partitions are found while cores are idle, and not once each has a task', async () => {
  const wide = await contextForTest(WITH_UI, 'local[4]');
  for (const partitions of [1, 4]) await wide.range(0, partitions, 1, partitions).map(taking(1400)).count();
  expect(await cardsOf('fewPartitions', wide)).toEqual([expect.stringMatching(/Stage 0[^]*1 of 4 cores/)]);
});

test('a slow task with no more data than the others is a straggler', async () => {
  const slow = taking(1500);
  const job = () =>
    sc
      .range(0, 8, 1, 8)
      .map((n) => (n === 0 ? slow(n) : n))
      .count();
  expect(await found('straggler', job)).toEqual([expect.stringMatching(/^Partition 0 took/)]);
});

test('tasks that are all as slow as that one have no straggler', async () => {
  const wide = await contextForTest(QUIET, 'local[4]');
  const job = (milliseconds) => () => wide.range(0, 4, 1, 4).map(taking(milliseconds)).count();
  // A slot's first task takes longer, so all slots are started first.
  await job(100)();
  expect(await found('straggler', job(2000), wide)).toEqual([]);
});

test('too many partitions are found, and not if they are few or each has work to do', async () => {
  const job = (partitions, f) => () => sc.range(0, partitions, 1, partitions).map(f).count();
  expect(await found('manyPartitions', job(5000, String))).toEqual([
    expect.stringMatching(/has 5,000 tasks.*coalesce/),
  ]);
  expect(await found('manyPartitions', job(100, String))).toEqual([]);
  expect(await found('manyPartitions', job(1000, taking(6)))).toEqual([]);
});

test('garbage collection is found in tasks that do little else, and not in tasks that collect once', async () => {
  const own = await contextForTest(QUIET);
  // V8 would choose for itself when to collect, so the tasks ask for it. A busy machine slows the collector with them.
  const job = (betweenPauses) => () =>
    own
      .range(0, 2, 1, 2)
      .map(() => {
        setFlagsFromString('--expose-gc');
        const collectGarbage = runInNewContext('gc');
        const alive = Array.from({ length: 100_000 }, (_, n) => ({ n }));
        const end = performance.now() + 3000;
        while (performance.now() < end) {
          collectGarbage();
          betweenPauses();
        }
        return alive.length;
      })
      .count();
  expect(await found('garbage', job(taking(3000)), own)).toEqual([]);
  expect(await found('garbage', job(taking(0)), own)).toEqual([
    expect.stringMatching(/% of their time, collecting garbage/),
  ]);
});
