// Inputs at which DuckDB's or JavaScript's own meaning is not Spark's. The expected values follow Spark's documentation.
import {
  array,
  arrayJoin,
  arrayMax,
  coalesce,
  col,
  collectList,
  concatWs,
  count,
  desc,
  formatString,
  getJsonObject,
  greatest,
  lit,
  lpad,
  max,
  maxBy,
  min,
  pow,
  rand,
  rank,
  regexpReplace,
  sortArray,
  SparkSession,
  struct,
  sum,
  toDate,
  uuid,
  when,
  Window,
} from 'brazier/sql';
import { afterAll, describe, expect, test } from 'vitest';

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off' };
const spark = await SparkSession.create({ master: 'local[2]', conf });
afterAll(() => spark.stop());

const valueOf = async (column) => (await spark.range(1).select({ value: column }).first()).value;

describe('a null within a struct or an array is the least value', () => {
  const [undated, early, late] = [
    { day: null, price: 9 },
    { day: 1, price: 5 },
    { day: 2, price: 3 },
  ];
  const prices = spark.createDataFrame([early, undated, late], 'day int, price int');
  const entry = struct('day', 'price');

  test('for aggregates and the functions of arrays', async () => {
    const entries = collectList(entry);
    const found = prices.agg({
      latest: max(entry),
      earliest: min(array(entry)),
      price: maxBy('price', entry),
      sorted: sortArray(entries),
      last: arrayMax(entries),
    });
    expect(await found.first()).toEqual({
      latest: late,
      earliest: [undated],
      price: 3,
      sorted: [undated, early, late],
      last: late,
    });
  });

  test('for orders, windows and comparisons', async () => {
    expect(await prices.orderBy(entry).collect()).toEqual([undated, early, late]);
    const ranked = prices.withColumn('place', rank().over(Window.orderBy(desc(array('day')))));
    expect(await ranked.where('day is null').first()).toMatchObject({ place: 3 });
    const [withNull, withTwo] = [array(lit(1), lit(null)), array(lit(1), lit(2))];
    expect(await valueOf(struct(withNull.lt(withTwo), greatest(withNull, lit(null), withTwo)))).toEqual({
      col1: true,
      col2: [1, 2],
    });
  });
});

describe("a DataFrame's own column, where both sides of a join come from it,", () => {
  const numbers = spark.range(3);

  test('is ambiguous if neither side is that DataFrame', async () => {
    const [left, right] = [numbers.where('id > 0').select('id'), numbers.alias('right')];
    const joined = left.join(right, numbers.col('id').lt(right.col('id')));
    await expect(joined.count()).rejects.toThrow('ambiguous');
  });

  test('is the key of its own side after a join by name', async () => {
    const some = numbers.where('id = 1');
    const joined = numbers.where('id < 2').limit(5).join(some, 'id', 'left');
    expect(await joined.where(some.col('id').isNull()).collect()).toEqual([{ id: 0n }]);
    const withExtra = some.union(spark.range(7, 8));
    const unmatched = withExtra.join(numbers, 'id', 'left').where(numbers.col('id').isNull());
    expect(await unmatched.collect()).toEqual([{ id: 7n }]);
  });
});

test("replace takes an object's key for a number or a flag, unless its replacement is text", async () => {
  const row = spark.createDataFrame([{ level: -999, code: '-999', id: 9007199254740993n, flag: true }]);
  const replaced = (pairs) => row.replace(pairs).first();
  expect(await replaced({ '-999': 0, '9007199254740993': 1n, true: false })).toEqual({
    level: 0,
    code: '-999',
    id: 1n,
    flag: false,
  });
  expect(await replaced({ '-999': 'none' })).toMatchObject({ level: -999, code: 'none' });
  expect(await replaced({ '-999': null })).toMatchObject({ level: null, code: null });
});

test('a map and a time with no zone keep their types through a map with no schema', async () => {
  await using tokyo = await SparkSession.create({
    master: 'local[1]',
    conf: { ...conf, 'spark.sql.session.timeZone': 'Asia/Tokyo' },
  });
  const at = new Date('2031-01-01T10:00:00Z');
  const rows = [
    { tags: { a: 'x' }, prices: [{ 1: '2.5' }], none: {}, at },
    { tags: { b: 'y' }, prices: [{}], none: {}, at },
  ];
  const schema = 'tags map<string,string>, prices array<map<int,decimal(3,1)>>, none map<string,int>, at timestamp_ntz';
  const frame = tokyo.createDataFrame(rows, schema);
  const mapped = frame.map((row) => row);
  expect(await mapped.dtypes()).toEqual(await frame.dtypes());
  expect(await mapped.collect()).toEqual(rows);
  expect(await frame.map(() => ({ tags: { a: 1, b: 'x' } })).schema()).toEqual({ tags: { a: 'number', b: 'string' } });
});

test('a pivot puts both zeros in one column', async () => {
  const zeros = spark.createDataFrame(
    [
      [1, -0],
      [2, 0],
    ],
    'id int, change double',
  );
  expect(await zeros.groupBy('id').pivot(col('change')).count().orderBy('id').collect()).toEqual([
    { id: 1, '0.0': 1n },
    { id: 2, '0.0': 1n },
  ]);
});

test('formatString writes a negative number in the bits of its type', async () => {
  expect(await valueOf(formatString('%x %x', lit(-1), lit(-1n)))).toBe('ffffffff ffffffffffffffff');
});

test.each([
  ['%(d is no format', formatString('%(d', lit(-5))],
  ['only the groups up to $9', regexpReplace(lit('a'), '(.)'.repeat(10), '$10')],
  ['cannot intersect classes', lit('a').rlike('[a-z&&[^b]]')],
  ['cannot intersect classes', lit('a').rlike('[a-z&&b]')],
  ['a class within a class', lit('a').rlike('[a-c[x]]')],
  ['the flag U', lit('é').rlike('(?U)\\w+')],
  ['escapes only % and _', lit('C:\\temp').like('C:\\temp%')],
])("Java's syntax that would be taken for plain text is an error: %s", async (message, column) => {
  await expect(valueOf(column)).rejects.toThrow(message);
});

test('what would be computed wrongly is an error', async () => {
  const [a, b] = [lit(1).alias('a'), lit(2).alias('b')];
  const bytes = lit('é').cast('binary');
  await expect(valueOf(coalesce(struct(a, b), struct(b, a)))).rejects.toThrow('the field b in different places');
  await expect(valueOf(toDate(lit('2031-01-05 10:02'), 'yyyy-MM-dd HH:MM'))).rejects.toThrow('the month twice');
  await expect(valueOf(lpad(bytes, 3, bytes))).rejects.toThrow('Expected text to pad');
  for (const path of ['$.*', '$..a', '$.a[*].b[*]']) {
    expect(() => getJsonObject(lit('{}'), path)).toThrow('at most one [*]');
  }
});

test('a decimal is compared exactly with text that holds one', async () => {
  const amount = lit('12345678901234567.89').cast('decimal(20,2)');
  const nearby = '12345678901234567.88';
  const tests = [amount.eq(nearby), amount.isin(nearby), amount.gt(nearby), amount.eq('12345678901234567.890')];
  expect(await valueOf(array(...tests))).toEqual([false, false, true, true]);
});

describe('a random column has one value for a row', () => {
  const rows = spark.range(200);
  const [draw, id] = [rand(), uuid()];

  test('in the functions that DuckDB computes from several copies of an argument', async () => {
    const maybe = array(when(draw.lt(0.5), 'a'));
    const conditions = [
      draw.mul(2).cast('int').isin(0, 1),
      arrayJoin(maybe, ',').isNotNull(),
      concatWs(',', maybe).isNotNull(),
    ];
    for (const condition of conditions) expect(await rows.where(condition).count()).toBe(200);
  });

  test('where a step uses it twice', async () => {
    const pairs = rows.select({ a: draw, b: draw.mul(2) }).withColumns({ c: id, d: id });
    expect(await pairs.where('a * 2 = b AND c = d').count()).toBe(200);
    expect(await rows.where(draw.lt(0.5).or(draw.gte(0.5))).count()).toBe(200);
    expect(await rows.agg({ gap: sum(draw).sub(sum(draw)), n: count() }).first()).toEqual({ gap: 0, n: 200n });
  });
});

describe('random() in SQL text has one value for a row', () => {
  const coin = 'floor(random() * 2)::int';

  test.each([
    `${coin} in (0, 1)`,
    `${coin} not in [0, 1]`,
    `nullif(${coin}, 1) = 0`,
    `case ${coin} when 0 then true when 1 then true end`,
    'nullif(sleep_ms(id * 0), null) is null',
  ])('so %s is refused', async (condition) => {
    await expect(spark.sql(`from range(9) where ${condition}`).count()).rejects.toThrow(/more than once.*subquery/);
    await expect(spark.range(9).where(condition).count()).rejects.toThrow(/more than once/);
  });

  test.each(['random()', 'sleep_ms(id * 0)'])(
    'so a select does not copy %s to where its alias is used',
    async (sql) => {
      await expect(spark.range(9).selectExpr(`${sql} AS once`, 'once AS twice').collect()).rejects.toThrow(
        /column.*once/,
      );
    },
  );

  test.each([
    `from (select ${coin} as coin from range(200)) where coin in (0, 1)`,
    `from range(200) where ${coin} * 2 not between 1 and 1`,
    'from range(200) where case when random() < 0 then false when random() < 2 then true end',
  ])('in %s', async (query) => {
    expect(await spark.sql(query).count()).toBe(200);
  });
});

test('the key of a group is never -0', async () => {
  const zeros = spark.createDataFrame([-0, 0].map((x) => ({ x, nested: { list: [x] } }))).coalesce(1);
  const keys = ['x', 'nested'];
  const frames = [zeros.groupBy(keys).count(), zeros.distinct(), zeros.dropDuplicates(keys), zeros.intersect(zeros)];
  for (const frame of frames) expect(await frame.select(keys).collect()).toEqual([{ x: 0, nested: { list: [0] } }]);
});

test('1 to a power that is not finite is NaN', async () => {
  const powers = array(pow(1, NaN), pow(-1, Infinity), pow(NaN, 0), pow(1, lit(2).add(1)));
  expect(await valueOf(powers)).toEqual([NaN, NaN, 1, 1]);
});

describe('a column with an integer name', () => {
  const years = spark.createDataFrame([[1, 2, 3, 4]], ['shop', '2032', '2031', 'total']);

  test('keeps its place through a function', async () => {
    const copied = years.map((row) => ({ ...row }));
    expect(await copied.columns()).toEqual(['shop', '2032', '2031', 'total']);
    expect(await years.union(copied).distinct().count()).toBe(1);
    const renamed = years.rdd.map((row) => ({ store: row.shop, 2031: row[2031] })).toDF();
    expect(await renamed.columns()).toEqual(['store', '2031']);
  });

  test('is not matched by position once an object has moved it', async () => {
    const records = spark.createDataFrame(await years.collect());
    await expect(years.union(records).count()).rejects.toThrow(/2031 is number 1 on one side.*unionByName/);
    expect(await years.unionByName(records).distinct().count()).toBe(1);
  });
});

test('a function as a condition is refused with the ways to use one', () => {
  expect(() => spark.range(1).filter((row) => row.id > 0n)).toThrow(/udf.*df\.rdd\.filter/);
});
