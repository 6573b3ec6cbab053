// Measures what spark.profile.enabled costs, and checks that the profile names a planted slow function.
// Usage: npm run bench -- profile [PAIRS=61]
import { SparkContext } from 'brazier';
import { median } from './median.mjs';

const MOST_COST_PERCENT = 10;

function planted(n) {
  let sum = n;
  for (let i = 0; i < 200; i++) sum = (sum * 31 + i) % 1_000_003;
  return sum;
}

const chain = (numbers) =>
  numbers
    .map((n) => n + 1)
    .filter((n) => n % 100 !== 0)
    .map(planted)
    .flatMap((n) => [n, n])
    .map((n) => n * 2)
    .sum();

const jobs = {
  'five functions': (sc) => chain(sc.range(0, 160_000, 1, 8)),
  'short tasks': (sc) => chain(sc.range(0, 100_000, 1, 400)),
  'short stages': async (sc) => {
    for (let job = 0; job < 20; job++) await chain(sc.range(0, 6000, 1, 2));
  },
  'cheap functions': (sc) =>
    sc
      .range(0, 4_000_000, 1, 8)
      .map((n) => ({ id: n, shop: n % 1000, price: (n % 97) + 0.5 }))
      .filter(({ shop, price }) => shop % 10 !== 0 && price > 3)
      .map(({ shop, price }) => [shop, price * 1.2])
      .reduceByKey((a, b) => a + b)
      .count(),
  shuffle: (sc) =>
    sc
      .range(0, 500_000, 1, 8)
      .map((n) => [`key ${n % 50_000}`, n])
      .groupByKey(8)
      .count(),
};

function start(isProfiled) {
  const conf = { 'spark.profile.enabled': isProfiled, 'spark.ui.port': 0, 'spark.log.level': 'error' };
  return SparkContext.create({ master: 'local[2]', conf });
}

async function timeOf(job, sc) {
  const startedAt = performance.now();
  await job(sc);
  return performance.now() - startedAt;
}

/** Two warm contexts take turns, so that a change in the machine's speed touches both runs of a pair. */
async function compare(name, pairCount) {
  const contexts = { plain: await start(false), profiled: await start(true) };
  for (const sc of Object.values(contexts)) await jobs[name](sc);
  const pairs = [];
  for (let index = 0; index < pairCount; index++) {
    const pair = {};
    const order = index % 2 === 0 ? ['plain', 'profiled'] : ['profiled', 'plain'];
    for (const mode of order) pair[mode] = await timeOf(jobs[name], contexts[mode]);
    pairs.push(pair);
  }
  const percent = (median(pairs.map(({ plain, profiled }) => profiled / plain)) - 1) * 100;
  const plainMs = median(pairs.map(({ plain }) => plain));
  console.log(`${name}: ${plainMs.toFixed(0)} ms, and ${percent.toFixed(0)}% more with a profile.`);
  if (percent >= MOST_COST_PERCENT) process.exitCode = 1;
  if (name === 'five functions') await checkHottest(contexts.profiled);
  for (const sc of Object.values(contexts)) await sc.stop();
}

async function checkHottest(sc) {
  const page = await (await fetch(`${sc.uiWebUrl}/stages/1`)).text();
  const [, hottest] = /data-name="functions"[^]*?<b>(.*?)<\/b>/.exec(page) ?? [];
  console.log(`The profile's hottest function is ${hottest}.`);
  if (hottest !== planted.name) process.exitCode = 1;
}

for (const name of Object.keys(jobs)) await compare(name, Number(process.argv[2] ?? 61));
