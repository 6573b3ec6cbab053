import dayjs from 'dayjs';
import Decimal from 'decimal.js';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { capture } from '../../dist/runtime/shared/closure/capture.js';
import { contextForTest, startContext, watchLog } from '../files/support.js';

let sc;
beforeAll(async () => {
  sc = await startContext();
});
afterAll(() => sc.stop());

/** Checks every operator that orders. `ascending` holds the records in the right order. */
async function expectOrder(ascending, keyOf, context = sc) {
  const shuffled = [...ascending.filter((_, i) => i % 2 === 1), ...ascending.filter((_, i) => i % 2 === 0).reverse()];
  const records = context.parallelize(shuffled, 2);
  const pairs = records.keyBy(keyOf);
  const inRange = pairs.sortByKey().filterByRange(keyOf(ascending[1]), keyOf(ascending.at(-2)));
  expect({
    sortBy: await records.sortBy(keyOf, true, 3).collect(),
    descending: await records.sortBy(keyOf, false).collect(),
    withinPartitions: await pairs.repartitionAndSortWithinPartitions(1).values().collect(),
    filterByRange: await inRange.values().collect(),
    top: await records.top(2, keyOf),
    takeOrdered: await records.takeOrdered(2, keyOf),
    extremes: [await records.min(keyOf), await records.max(keyOf)],
  }).toEqual({
    sortBy: ascending,
    descending: ascending.toReversed(),
    withinPartitions: ascending,
    filterByRange: ascending.slice(1, -1),
    top: ascending.toReversed().slice(0, 2),
    takeOrdered: ascending.slice(0, 2),
    extremes: [ascending[0], ascending.at(-1)],
  });
}

describe('numbers and bigints', () => {
  const ascending = [-Infinity, -(2n ** 63n), -1.5, 0n, 0.5, 2 ** 53, 2n ** 53n + 1n, 2 ** 63, Infinity, NaN];

  test('sort together by value, alone or inside a key', async () => {
    await expectOrder(ascending, (n) => n);
    await expectOrder(ascending, (n) => ['same', { n }]);
  });

  test('tie when their values are equal, and stay different keys', async () => {
    const pairs = sc.parallelize([1n, 1, 2, 2n].map((n, i) => [n, 'dcba'[i]]));
    expect(
      await pairs
        .sortBy((pair) => pair)
        .values()
        .collect(),
    ).toEqual(['c', 'd', 'a', 'b']);
    expect(await pairs.filterByRange(1, 2).count()).toBe(4);
    expect(await pairs.keys().distinct().count()).toBe(4);
  });

  test('are sorted by value and grouped apart when they spill', async () => {
    const spilling = await contextForTest({ 'spark.shuffle.spill.numElementsForceSpillThreshold': 3 });
    await expectOrder(ascending, (n) => n, spilling);
    const pairs = spilling.range(0, 40).map((i) => [i % 2 === 0 ? i % 5 : BigInt(i % 5), 1]);
    expect(
      await pairs
        .reduceByKey((a, b) => a + b, 1)
        .values()
        .collect(),
    ).toEqual(Array(10).fill(4));
    expect(await pairs.groupByKey(1).count()).toBe(10);
  });
});

describe('objects that stand for a value', () => {
  const days = ['2023-12-31', '2024-01-20', '2024-02-01', '2024-03-09', '2025-01-01'];
  const amounts = ['-500', '-0.5', '9.5', '100', '100.00000000000000000001', '1e+30', 'NaN'];

  test('dayjs values sort by their time, also inside a key and beside Dates', async () => {
    await expectOrder(days, (day) => dayjs(day));
    await expectOrder(days, (day) => [1, { when: dayjs(day) }]);
    await expectOrder(days, (day) => (day.endsWith('1') ? dayjs(day) : new Date(day)));
  });

  test('decimal.js values sort exactly, with NaN last', async () => {
    await expectOrder(amounts, (text) => new Decimal(text));
    const decimals = sc.parallelize(['-500', '100', '9.5'].map((text) => new Decimal(text)));
    expect(String(await decimals.top(1))).toBe('100');
  });

  test('decimal.js values are keys by value, and null sorts before them', async () => {
    const keys = sc.range(0, 1000).map((i) => (i === 500 ? null : new Decimal(i % 10).div(4)));
    expect(await keys.distinct().count()).toBe(11);
    expect((await keys.sortBy((key) => key).take(2)).map(String)).toEqual(['null', '0']);
  });

  test('a class sorts by its valueOf or its compareTo, whatever its fields are called', async () => {
    class Name {
      constructor(text) {
        [this.first, this.last] = text.split(' ');
      }
      valueOf() {
        return `${this.last} ${this.first}`;
      }
    }
    class Version {
      constructor(text) {
        [this.major, this.build] = text.split('.').map(Number);
      }
      compareTo(other) {
        return this.major - other.major || this.build - other.build;
      }
    }
    await expectOrder(['Zoe Adams', 'Max Brown', 'Ada Clark'], (text) => new Name(text));
    await expectOrder(['1.9', '1.10', '2.0'], (text) => new Version(text));
  });

  test('a key that cannot be sorted rightly is refused', async () => {
    class Price {
      constructor(text) {
        this.text = text;
      }
      valueOf() {
        return this.text;
      }
    }
    const refusal = { code: 'INVALID_KEY', message: expect.stringContaining('cannot be sorted') };
    const texts = sc.parallelize(['9.5', '100'], 1);
    await expect(texts.max((text) => new Price(text))).rejects.toMatchObject(refusal);
    await expect(texts.max((text) => (text === '100' ? 100 : new Decimal(text)))).rejects.toMatchObject(refusal);
  });
});

describe('warnings', () => {
  const warningsIn = (log) => log.split('\n').filter((line) => /numeric text|different (types|fields)/.test(line));

  test.each([
    ['sortBy', (texts) => texts.sortBy((text) => text).collect()],
    [
      'sortBy',
      (texts) =>
        texts
          .coalesce(1)
          .sortBy((text) => ['same', text])
          .collect(),
    ],
    [
      'sortByKey',
      (texts) =>
        texts
          .keyBy((text) => text)
          .sortByKey()
          .collect(),
    ],
    [
      'repartitionAndSortWithinPartitions',
      (texts) => texts.keyBy(String).repartitionAndSortWithinPartitions(1).count(),
    ],
    ['max', (texts) => texts.max()],
    ['top', (texts) => texts.coalesce(1).top(1, (price) => ({ price }))],
  ])('%s of numeric text warns once, with the line and the remedy', async (operator, run) => {
    const logged = watchLog();
    await run(sc.parallelize(['9.5', '100'], 2));
    await run(sc.parallelize(['9.5', '100'], 2));
    const expected = new RegExp(`The ${operator} at order.test.ts:\\d+ .*'100' counts as less than '9.5'.*Number\\(`);
    expect(warningsIn(logged())).toEqual([expect.stringMatching(expected)]);
  });

  test('numeric text keeps the order of text, and gets no warning where that does not mislead', async () => {
    const logged = watchLog();
    expect(await sc.parallelize(['007', '100', '020']).max()).toBe('100');
    expect(await sc.parallelize(['9', '100', 'n/a']).takeOrdered(2)).toEqual(['100', '9']);
    expect(warningsIn(logged())).toEqual([]);
  });

  test.each([
    ['join', (id) => ['eu', id], 'key[1]'],
    ['cogroup', (id) => ({ region: 'eu', id }), 'key.id'],
    ['subtractByKey', (id) => [{ ids: [id] }], 'key[0].ids[0]'],
  ])('%s warns once of compound keys whose parts differ in type', async (operator, keyOf, path) => {
    const logged = watchLog();
    const combined = sc.parallelize([[keyOf('7'), 1]])[operator](sc.parallelize([[keyOf(7), 2]]));
    await combined.count();
    await combined.count();
    const expected = `have keys of different types in ${path} (string and number)`;
    expect(warningsIn(logged())).toEqual([expect.stringContaining(expected)]);
  });

  test('a join of instances with plain objects warns', async () => {
    class Id {
      n = 1;
    }
    const logged = watchLog();
    const joined = sc.parallelize([[new Id(), 1]]).join(sc.parallelize([[{ n: 1 }, 2]]));
    expect(await joined.count()).toBe(0);
    expect(warningsIn(logged())).toEqual([expect.stringContaining('(instance of a class and object)')]);
  });

  test.each([
    [{ a: 1, b: undefined }, { a: 1 }, 'different fields or lengths.'],
    [{ user: { id: 1 } }, { user: { userId: 1 } }, 'different fields or lengths in key.user.'],
    [{ at: ['eu', 7] }, { at: ['eu', 7, 1] }, 'different fields or lengths in key.at.'],
  ])('a join of %j with %j warns', async (left, right, warning) => {
    const logged = watchLog();
    const joined = sc.parallelize([[left, 1]]).join(sc.parallelize([[right, 2]]));
    expect(await joined.count()).toBe(0);
    expect(warningsIn(logged())).toEqual([expect.stringContaining(warning)]);
  });

  test('an optional part may have another shape on each side', async () => {
    const logged = watchLog();
    const sideWith = (tags) => sc.range(0, 1000, 1, 1).map((id) => [{ id, tags: id === 0 ? tags : null }, 1]);
    expect(
      await sideWith(['a'])
        .join(sideWith(['a', 'b']))
        .count(),
    ).toBe(999);
    expect(warningsIn(logged())).toEqual([]);
  });

  test('fields in another order, or that only some keys have, are no difference', async () => {
    const logged = watchLog();
    const left = sc
      .parallelize(
        [
          { a: 1, b: 2, c: 3 },
          { b: 2, a: 1 },
          { a: 2, b: 2, c: 3 },
        ],
        1,
      )
      .keyBy((key) => key);
    expect(await left.join(sc.parallelize([[{ a: 1, b: 2 }, 2]]), 1).count()).toBe(1);
    expect(warningsIn(logged())).toEqual([]);
  });

  test('a part that is null on one side is no difference in type', async () => {
    const logged = watchLog();
    await sc
      .parallelize([[['eu', null], 1]])
      .join(sc.parallelize([[['eu', 7], 2]]))
      .count();
    expect(warningsIn(logged())).toEqual([]);
  });
});

describe("a sort's sample", () => {
  const sizesOf = async (sorted) => (await sorted.glom().collect()).map((records) => records.length);

  test('gives the same ranges whether or not it may skip records before the maps', async () => {
    const factor = { value: 7919 };
    const numbers = sc.range(0, 20_000, 1, 2);
    const stateless = numbers.map((n) => (n * 7919) % 20_000).sortBy((n) => [n], true, 4);
    const stateful = numbers.map((n) => (n * factor.value) % 20_000).sortBy((n) => [n], true, 4);
    expect(await sizesOf(stateless)).toEqual(await sizesOf(stateful));
    expect(await stateless.collect()).toEqual(await numbers.collect());
  });

  test('runs a map that keeps state for every record', async () => {
    const seen = { count: 0 };
    class Counter {
      static count = 0;
    }
    const countInObject = () => seen.count++;
    for (const count of [countInObject, () => Counter.count++]) {
      const checked = sc.range(0, 5000, 1, 1).map((n) => {
        if (count() % 5000 !== n) throw new Error(`A record before ${n} was skipped.`);
        return n;
      });
      expect(await checked.sortBy((n) => -n, true, 2).first()).toBe(4999);
    }
  });

  const setOn = (holder) => (holder.last = 1);
  const double = (n) => n * 2;
  test.each([
    [true, 'its argument and builtins', (line) => new Date(Number(line.split(',')[0]))],
    [true, 'a call of such a function', (n) => double(n)],
    [false, 'the global object', (line) => (globalThis.header ??= line)],
    [false, 'a library', (text) => dayjs(text)],
    [false, 'a function that it passes on', () => setOn(double)],
    [
      false,
      'itself',
      function count() {
        count.calls = (count.calls ?? 0) + 1;
      },
    ],
  ])('may skip records (%s) for a map that uses %s', (expected, _name, f) => {
    expect(capture(f, { file: 'test', line: 1 }).isStateless ?? false).toBe(expected);
  });
});
