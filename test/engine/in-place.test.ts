// A reducer may change its first argument. Each test gives it records that share one object.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { protectionFor } from '../../runtime/driver/operators/reducers/copying.js';
import { startContext } from '../files/support.js';

let sc;
beforeAll(async () => {
  sc = await startContext();
});
afterAll(() => sc.stop());

const KEYS = ['x', 'y', 'x', 'y', 'x', 'y'];

/** Each source gives a pair for each of the keys, and all their values are one object, `{ total: { n: 1 } }`. */
const SOURCES = {
  'a constant': (one = { total: { n: 1 } }) => sc.parallelize(KEYS, 1).map((key) => [key, one]),
  'a broadcast': (one = sc.broadcast({ total: { n: 1 } })) => sc.parallelize(KEYS, 1).map((key) => [key, one.value]),
  flatMap: () => sc.parallelize([{ total: { n: 1 } }], 1).flatMap((one) => KEYS.map((key) => [key, one])),
  join: () =>
    sc
      .parallelize(KEYS, 1)
      .keyBy(() => 1)
      .join(sc.parallelize([[1, { total: { n: 1 } }]], 1))
      .values(),
  cartesian: () => sc.parallelize(KEYS, 1).cartesian(sc.parallelize([{ total: { n: 1 } }], 1)),
  'cogroup and flatMapValues, with no shuffle after them': () =>
    sc
      .parallelize(['x', 'y'].map((key) => [key, { total: { n: 1 } }]))
      .cogroup(sc.emptyRDD(), 1)
      .flatMapValues(([[one]]) => [one, one, one]),
};

function addInPlace(a, b) {
  a.total.n += b.total.n;
  return a;
}

/** This one keeps a part of its second argument, and changes that part in a later call. */
function adoptThenAdd(a, b) {
  if (a.total) a.total.n += b.total.n;
  else a.total = b.total;
  return a;
}

const secondIfFirstIsNull = (a, b) => (a === null ? b : addInPlace(a, b));

describe.each(Object.entries(SOURCES))('after %s', (_name, source) => {
  test('the operators on keys change no shared value', async () => {
    const pairs = source();
    const results = await Promise.all([
      pairs.reduceByKey(addInPlace).collectAsMap(),
      pairs.reduceByKeyLocally(addInPlace),
      pairs.combineByKey(({ total }) => ({ total }), addInPlace, addInPlace).collectAsMap(),
      pairs.aggregateByKey({}, adoptThenAdd, adoptThenAdd).collectAsMap(),
      pairs.foldByKey(null, secondIfFirstIsNull).collectAsMap(),
    ]);
    const three = { total: { n: 3 } };
    expect(results.map(Object.fromEntries)).toEqual(Array(5).fill({ x: three, y: three }));
  });

  test('the actions and accumulators change no shared value', async () => {
    const values = source().values();
    const accumulator = sc.accumulator({}, { add: adoptThenAdd, merge: adoptThenAdd });
    await values.foreach((value) => accumulator.add(value));
    const results = await Promise.all([
      values.reduce(addInPlace),
      values.treeReduce(addInPlace),
      values.fold(null, secondIfFirstIsNull),
      values.aggregate({}, adoptThenAdd, adoptThenAdd),
      values.treeAggregate({}, adoptThenAdd, adoptThenAdd),
    ]);
    expect([...results, accumulator.value]).toEqual(Array(6).fill({ total: { n: 6 } }));
  });
});

test('a value that is also its key leaves the key as it was', async () => {
  const pairs = sc
    .range(0, 3, 1, 1)
    .map(() => ({ total: { n: 1 } }))
    .keyBy((value) => value);
  expect(await pairs.reduceByKey(addInPlace).collect()).toEqual([[{ total: { n: 1 } }, { total: { n: 3 } }]]);
});

test('a copy keeps classes, collections, typed arrays and cycles', async () => {
  class Tally {
    counts = new Map([['n', [1]]]);
    vector = new Float64Array([1]);
    seen = new Set([0]);
    when = new Date(1);
    self = this;
    add(other) {
      this.self.counts.get('n')[0] += other.counts.get('n')[0];
      this.vector[0] += other.vector[0];
      this.seen.add(this.seen.size + other.seen.size - 1);
      this.when.setTime(this.when.getTime() + other.when.getTime());
      return this;
    }
  }
  const one = new Tally();
  const sum = await sc
    .range(0, 3, 1, 1)
    .map(() => one)
    .reduce((a, b) => a.add(b));
  expect(sum).toBeInstanceOf(Tally);
  expect([sum.counts.get('n'), [...sum.vector], [...sum.seen], sum.when.getTime()]).toEqual([[3], [3], [0, 1, 2], 3]);
});

test('a copy of a large value keeps its shared parts shared', async () => {
  const parts = Array.from({ length: 40 }, () => ({ n: 1 }));
  const sum = await sc
    .range(0, 2, 1, 1)
    .map(() => [...parts, ...parts])
    .reduce((a, b) => {
      for (let i = 0; i < 40; i++) a[i].n += b[i].n;
      return a;
    });
  expect(sum).toEqual(Array(80).fill({ n: 2 }));
});

test("an accumulator's value that the program has read is not changed by a later job", async () => {
  const accumulator = sc.accumulator({ total: { n: 0 } }, { add: addInPlace, merge: addInPlace });
  const before = accumulator.value;
  await sc.range(2).foreach(() => accumulator.add({ total: { n: 1 } }));
  expect([before.total.n, accumulator.value.total.n]).toEqual([0, 2]);
});

describe("a method is not trusted for having the name of an array's", () => {
  class Total {
    n = 1;
    concat(other) {
      this.n += other.n;
      return this;
    }
    slice() {
      return this;
    }
  }
  class Adopter {
    push(total) {
      if (this.total) this.total.n += total.n;
      else this.total = total;
    }
  }
  const totals = { concat: (a, b) => a.concat(b) };

  function addToSlice(a, b) {
    const sum = a.slice();
    sum[0] += b[0];
    return sum;
  }

  function addToView(a, b) {
    const sum = new Float64Array(a.buffer);
    sum[0] += b[0];
    return sum;
  }

  function addToSliceOfTotal(a, b) {
    const sum = a.slice();
    sum.n += b.n;
    return sum;
  }

  const first = ([n]) => n;
  const CASES = {
    "a Buffer's slice": [Buffer.from([1]), addToSlice, first],
    "a Buffer's slice, of the second argument": [Buffer.from([1]), (a, b) => addToSlice(b, a), first],
    'a Buffer in a record': [
      { bytes: Buffer.from([1]) },
      (a, b) => ({ bytes: addToSlice(a.bytes, b.bytes) }),
      (sum) => sum.bytes[0],
    ],
    'a view of a typed array': [new Float64Array([1]), addToView, first],
    "a class's concat": [new Total(), (a, b) => a.concat(b), (sum) => sum.n],
    "a class's slice": [new Total(), addToSliceOfTotal, (sum) => sum.n],
    'a class in a pattern': [[new Total()], ([a], [b]) => [a.concat(b)], ([sum]) => sum.n],
    'a class in a callback': [[new Total()], (a, b) => a.map((total, i) => total.concat(b[i])), ([sum]) => sum.n],
    "an outer object's concat": [new Total(), (a, b) => totals.concat(a, b), (sum) => sum.n],
  };

  describe.each(Object.entries(CASES))('%s', (_name, [one, add, countOf]) => {
    // With three partitions, each key has one value in each, and only the merges after them call the reducer.
    test.each([1, 3])('in %i partitions', async (partitions) => {
      const pairs = sc.range(0, 6, 1, partitions).map((i) => [i % 2, one]);
      const addOrStart = (a, b) => (a === null ? b : add(a, b));
      const maps = await Promise.all([
        pairs.reduceByKey(add, 1).collectAsMap(),
        pairs.reduceByKeyLocally(add),
        pairs.combineByKey((value) => value, add, add, 1).collectAsMap(),
        pairs.foldByKey(null, addOrStart, 1).collectAsMap(),
      ]);
      expect(maps.map((sums) => [...sums.values()].map(countOf))).toEqual(Array(4).fill([3, 3]));
      const values = pairs.values();
      const sums = await Promise.all([values.reduce(add), values.treeReduce(add), values.fold(null, addOrStart)]);
      expect(sums.map(countOf)).toEqual([6, 6, 6]);
    });
  });

  test('a Buffer that follows arrays', async () => {
    const one = Buffer.from([1]);
    const pairs = sc.range(0, 9, 1, 1).map((i) => [i % 3, i % 3 === 0 ? [1] : one]);
    expect((await pairs.reduceByKey(addToSlice).values().collect()).map(first)).toEqual([3, 3, 3]);
  });

  test('the first call of foldByKey', async () => {
    const one = Buffer.from([1]);
    const pairs = sc.range(0, 4, 1, 1).map((i) => [i % 2, one]);
    const sums = await pairs
      .foldByKey([10], (a, b) => addToSlice(b, a), 1)
      .values()
      .collect();
    expect(sums.map(first)).toEqual([12, 12]);
  });

  test("a class's push that keeps its argument", async () => {
    const one = { n: 1 };
    const ones = sc.range(0, 4, 1, 1).map(() => one);
    const add = (sum, value) => (sum.push(value), sum);
    const accumulator = sc.accumulator(new Adopter(), { add, merge: (_empty, sum) => sum });
    await ones.foreach((value) => accumulator.add(value));
    const sum = await ones.aggregate(new Adopter(), add, (_empty, sum) => sum);
    expect([sum.total.n, accumulator.value.total.n]).toEqual([4, 4]);
  });
});

test('a merge after the shuffle may change a value that several keys have kept', async () => {
  const one = { n: 1, seen: new Set() };
  const pairs = sc.range(0, 6, 1, 3).map((i) => [i % 2, one]);
  const addFirsts = (a, b) => ((a[0].n += b[0]?.n ?? 0), a);
  const lists = pairs.combineByKey(
    (value) => [value],
    (list, value) => [...list, value],
    addFirsts,
    1,
  );
  expect((await lists.values().collect()).map(([{ n }]) => n)).toEqual([3, 3]);
});

describe('a reducer pays only for the copies that it needs', () => {
  const addVectors = (a, b) => a.map((x, i) => x + b[i]);

  function addToCopy(a, b) {
    const sum = a.slice();
    for (let i = 0; i < a.length; i++) sum[i] += b[i];
    return sum;
  }

  function addToItemOfCopy(a, b) {
    const sum = a.slice();
    sum[0].n += b[0].n;
    return sum;
  }

  test.each([
    ['nothing', (a, b) => a + b],
    ['nothing', (a, b) => (a.n > b.n ? a : b)],
    ['nothing', (a, b) => ({ n: Math.max(a.n, b.n), all: a.all.concat(b.all) })],
    ['nothing', (a, b) => [addVectors(a[0], b[0]), a[1] + b[1]]],
    ['nothing', (a, b) => [addToCopy(a[0], b[0]), a[1] + b[1]]],
    ['firstValue', addToItemOfCopy],
    ['firstValue', addInPlace],
    ['firstValue', (list, item) => (list.push(item), list)],
    ['firstValue', (a, { n }) => (a.sums.fill(a.n + n), a)],
    ['everyValue', adoptThenAdd],
    ['everyValue', secondIfFirstIsNull],
    ['everyValue', (a, b) => a.add(b)],
    ['everyValue', (a, b) => (a.push(b), b)],
    ['everyValue', (a, b) => (a.push(b), a.forEach((a) => a.push(0)), a)],
    ['everyValue', (a, b) => a.concat(b).map(addInPlace)],
    ['everyValue', (...both) => (([both[0].n] = both[1].n), both[0])],
    ['everyValue', Object.assign],
  ])('%s for %s', (copying, reducer) => {
    expect(protectionFor(reducer).copying).toBe(copying);
  });

  test('only the methods that it calls are checked, and no item of an array is', () => {
    const methodsOf = (reducer) => protectionFor(reducer).methods;
    const ranks = new Map();
    expect(methodsOf((a, b) => [addToCopy(a[0], b[0]), a[1] + b[1]])).toEqual({ ofSum: [['0', 'slice']], ofValue: [] });
    expect(methodsOf((a, [{ tags }]) => tags.concat(a))).toEqual({ ofSum: [], ofValue: [['0', 'tags', 'concat']] });
    expect(protectionFor((a, b) => (ranks.get(a.id) > Math.abs(b.n) ? a : b))).toEqual({ copying: 'nothing' });
  });
});

describe('a table so large that its records are buffered', () => {
  const KEY_COUNT = 5000;
  const RECORDS = 4 * KEY_COUNT;
  const add = (a, b) => ({ n: a.n + b.n });

  test.each(
    Object.entries({
      'new objects': (numbers) => numbers.map((n) => [{ id: n % KEY_COUNT }, { n }]),
      'one captured key and value': (numbers, key = { id: 0 }, value = { n: 0 }) =>
        numbers.map((n) => {
          key.id = n % KEY_COUNT;
          value.n = n;
          return [key, n < KEY_COUNT ? { n } : value];
        }),
      'one value that the records share': (numbers, shared = { n: 0 }) =>
        numbers
          .mapPartitions((all) => Array.from(all, (n) => ({ n, shared })))
          .map((record) => {
            record.shared.n = record.n;
            return [{ id: record.n % KEY_COUNT }, record.n < KEY_COUNT ? { n: record.n } : record.shared];
          }),
      'one value that a generator changes': (numbers) =>
        numbers
          .filter((n) => n === 0)
          .flatMap(function* () {
            const value = { n: 0 };
            for (; value.n < RECORDS; value.n++) {
              yield [{ id: value.n % KEY_COUNT }, value.n < KEY_COUNT ? { ...value } : value];
            }
          }),
    }),
  )('merges the values of %s as they were given', async (_name, pairsOf) => {
    const sums = await pairsOf(sc.range(0, RECORDS, 1, 1))
      .reduceByKey(add, 1)
      .collect();
    const expected = Array.from({ length: KEY_COUNT }, (_, id) => [{ id }, { n: 4 * id + 6 * KEY_COUNT }]);
    expect(sums.sort(([a], [b]) => a.id - b.id)).toEqual(expected);
  });
});
