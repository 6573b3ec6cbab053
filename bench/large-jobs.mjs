// At `scale` 1, these jobs' data is larger than a 512 MB executor. Each returns its actual and its expected result.
import { StorageLevel } from 'brazier';

const plus = (a, b) => a + b;
const sumBelow = (n) => (n * (n - 1)) / 2;
const PRIME = 7919;

/** Gives each number below `count` once, out of order, provided that PRIME does not divide `count`. */
const scrambled = (sc, count) => sc.range(0, count, 1, 8).map((i) => (i * PRIME) % count);
const lineOf = (i) =>
  String(i)
    .padStart(12, '0')
    .padEnd(100, String(i % 977));

function summaryOfLines(lines) {
  const summary = { first: undefined, count: 0, wrong: 0 };
  for (const line of lines) {
    summary.first ??= Number(line.slice(0, 12));
    if (line !== lineOf(summary.first + summary.count)) summary.wrong++;
    summary.count++;
  }
  return [summary];
}

export const largeJobs = {
  /** Sorts 2 GB of lines. */
  async sort(sc, scale) {
    const count = 20e6 * scale;
    const pairs = scrambled(sc, count)
      .map(lineOf)
      .map((line) => [line.slice(0, 12), line.slice(12)]);
    const lines = pairs.sortByKey(true, 4).map(([key, rest]) => key + rest);
    let inOrder = 0;
    for (const { first, count, wrong } of await lines.mapPartitions(summaryOfLines).collect()) {
      if (first === inOrder && wrong === 0) inOrder += count;
    }
    return { actual: inOrder, expected: count };
  },

  /** Reduces 20 million distinct keys, each of which comes twice. */
  async reduceByKey(sc, scale) {
    const keys = 20e6 * scale;
    const sums = scrambled(sc, 2 * keys)
      .map((i) => [`key-${i % keys}`, i])
      .reduceByKey(plus, 2);
    const scores = sums.map(([key, sum]) => (sum === 2 * Number(key.slice(4)) + keys ? 1 : NaN));
    return { actual: await scores.reduce(plus), expected: keys };
  },

  /** Groups 40 million values under one key. */
  async groupByKey(sc, scale) {
    const count = 40e6 * scale;
    const totals = sc
      .range(0, count, 1, 8)
      .map((i) => ['one', i])
      .groupByKey(2)
      .mapValues((values) => {
        let sum = 0;
        for (const value of values) sum += value;
        return sum;
      });
    return { actual: await totals.collect(), expected: [['one', sumBelow(count)]] };
  },

  /** Joins two sides of 800 MB each. */
  async join(sc, scale) {
    const count = 8e6 * scale;
    const left = scrambled(sc, count).map((i) => [i, lineOf(i)]);
    const right = sc.range(0, count, 1, 8).map((i) => [i, lineOf(i + 1)]);
    const matched = left.join(right, 2).map(([i, [a, b]]) => (a === lineOf(i) && b === lineOf(i + 1) ? i : NaN));
    return { actual: await matched.reduce(plus), expected: sumBelow(count) };
  },

  /** Caches 1 GB, where two executors have room for 254 MB. */
  async cache(sc, scale) {
    const count = 10.6e6 * scale;
    const actual = [];
    for (const level of [StorageLevel.MEMORY_ONLY, StorageLevel.MEMORY_AND_DISK]) {
      const lines = sc.range(0, count, 1, 32).map(lineOf).persist(level);
      const total = lines.map((line) => Number(line.slice(0, 12)));
      actual.push(await total.reduce(plus), await total.reduce(plus));
      await lines.unpersist();
    }
    return { actual, expected: Array(4).fill(sumBelow(count)) };
  },

  /** Reads one shuffled partition of 2 GB, which is four times the executor's memory. */
  async mapPartitions(sc, scale) {
    const count = 20e6 * scale;
    const lines = sc
      .range(0, count, 1, 8)
      .map((i) => [0, lineOf(i)])
      .partitionBy(1)
      .values();
    return { actual: await lines.mapPartitions(summaryOfLines).collect(), expected: [{ first: 0, count, wrong: 0 }] };
  },
};
