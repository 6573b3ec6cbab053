// A reducer may change its first argument. Each test gives it records that share one object.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { copyingFor } from '../../runtime/driver/operators/reducers/copying.js';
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
    expect(copyingFor(reducer)).toBe(copying);
  });
});
