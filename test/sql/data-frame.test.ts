// What Spark's recorded answers cannot show: SQL text, errors, TypeScript in the middle, and long chains.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  col,
  count,
  desc,
  expr,
  hour,
  lit,
  rand,
  rowNumber,
  SparkSession,
  struct,
  sum,
  udf,
  when,
  Window,
} from 'brazier/sql';
import { afterAll, describe, expect, test } from 'vitest';
import { watchLog } from '../files/support.js';
import { folderOf } from '../support/command.js';

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off' };
const spark = await SparkSession.create({ master: 'local[2]', conf });
afterAll(() => spark.stop());

const sales = spark.createDataFrame(
  [
    [1, 'bolt', 3],
    [1, 'nut', 10],
    [2, 'bolt', null],
  ],
  'shop int, item string, units int',
);
sales.createOrReplaceTempView('Sales');

const firstValue = async (frame) => Object.values(await frame.first())[0];

describe('spark.sql', () => {
  test('binds values by name, by place and in a template, and never takes one for SQL', async () => {
    const text = "'); drop view sales; -- $a ? \\";
    expect(await spark.sql("select $a as a, '$a ?' as b /* $c /* ? */ */", { a: text }).first()).toEqual({
      a: text,
      b: '$a ?',
    });
    expect(await spark.sql('select 1 -? as a, ? as b', [-1, [1n]]).first()).toEqual({ a: 2, b: [1n] });
    expect(await spark.sql`from ${sales} where item in ${['nut', text]}`.count()).toBe(1);
    expect(() => spark.sql`select '${text}'`).toThrow('cannot stand within quotes');
    expect(() => spark.sql('select $missing')).toThrow('$missing, which has no value');
  });

  test.each([
    ['list_transform([1], lambda item: struct_pack(c := item))', [{ c: 1 }]],
    ["list_transform([5], lambda \"Item\", i: {'c': (item), 'd': i::int, 'e': t.item::int})", [{ c: 5, d: 1, e: 100 }]],
    ['list_transform([1], lambda item: struct_insert(struct_pack(item), b := item))', [{ item: 1, b: 1 }]],
    ["list_transform([{'a': 1}], lambda item: struct_insert(item, b := item.a.abs()))", [{ a: 1, b: 1 }]],
    ['list_transform([-1], lambda item: item.abs().add(item))', [0]],
    ["list_transform([{'item': 1}], lambda t: t.item)", [1]],
    ["list_transform([item::int], lambda item: list_transform([item + 1], lambda item: {'c': item}))", [[{ c: 101 }]]],
    ['list_transform([1], lambda item: struct_pack((item)))', [{ item: 1 }]],
    ['[item for item in [1, 2] if item > 1]', [2]],
    ["[{'c': elem} for elem, i in [1, 2] if i > 1]", [{ c: 2 }]],
  ])("a lambda's parameter hides a column or a table in %s", async (text, expected) => {
    expect(await firstValue(spark.sql(`select ${text} from range(100, 101) t(item)`))).toEqual(expected);
    expect(await firstValue(spark.range(100, 101).toDF('item').alias('t').selectExpr(text))).toEqual(expected);
  });

  test("a lambda's parameter keeps its name in a result's name", async () => {
    expect(await spark.sql('select apply([1], lambda x: x)').columns()).toEqual([
      'apply(list_value(1), (lambda x: x))',
    ]);
  });

  test('a CTE hides a view, but not within its own body', async () => {
    const query = "with sales as (select 'é' as e, * from sales where shop = 2) select count(*) from sales a, SALES b;";
    expect(await firstValue(spark.sql(query))).toBe(1n);
    const recursive =
      'with recursive n(i) as (select 1 union all select i + 1 from n where i < 4) select max(i) from n';
    expect(await firstValue(spark.sql(recursive))).toBe(4);
  });

  test('a query keeps the view that it saw', async () => {
    spark.sql('create temp view changing as select * from range(2)');
    const before = spark.sql('table changing');
    spark.sql('create or replace temporary view changing as from changing union all from changing');
    expect([await before.count(), await spark.table('changing').count()]).toEqual([2, 4]);
    expect(await spark.sql('show tables').collect()).toEqual([{ name: 'changing' }, { name: 'sales' }]);
    spark.sql('drop view changing');
    await expect(spark.sql('from sale').count()).rejects.toThrow('There is no view named sale. Did you mean sales?');
  });

  test('its order and its repeated names last through later steps', async () => {
    const sorted = spark.sql`select id, id from ${spark.range(0, 9, 1, 3)} order by 1 desc`;
    expect(await sorted.where('id < 8').select('id_1').take(2)).toEqual([{ id_1: 7n }, { id_1: 6n }]);
  });

  test('PIVOT finds its values, and DESCRIBE and SUMMARIZE give the columns', async () => {
    const pivoted = spark.sql('with s as (from sales) pivot s on item using sum(units) order by shop');
    expect(await pivoted.first()).toEqual({ shop: 1, bolt: 3n, nut: 10n });
    expect(await spark.sql('describe sales').first()).toEqual({ column_name: 'shop', column_type: 'int' });
    expect(await spark.sql('summarize sales').select('column_name', 'max').first()).toEqual({
      column_name: 'shop',
      max: '2',
    });
  });

  test('a quoted path and a file function are tables', async () => {
    const path = join(folderOf({}), 'towns.csv');
    writeFileSync(path, 'shop;town\n1;Lima\n');
    expect(await spark.sql(`select towns.town from '${path}'`).collect()).toEqual([{ town: 'Lima' }]);
    expect(await spark.sql`from read_csv(${path}, delim = ';', all_varchar := true)`.first()).toEqual({
      shop: '1',
      town: 'Lima',
    });
  });

  test.each([
    ['install httpfs', /INSTALL is refused.*s3:/],
    ["/* first */ attach 'other.db'", /ATTACH is refused/],
    ["copy sales to 'out.csv'", /df\.write/],
    ['select 1; set threads = 1', /SET is refused.*conf/],
    ["explain analyze copy sales to 'out.csv'", /refused/],
    ["with a as (select 1) insert into sales select 1, 'a', 1", /SELECT/],
    ["select (select count(*) from glob('*'))", /glob\(\) is not available/],
    ["from query('select 1')", /query\(\) is not available/],
    ['select setseed(0.5)', /refused/],
  ])('%s is refused', async (text, message) => {
    await expect(async () => spark.sql(text).collect()).rejects.toThrow(message);
  });

  test.each(["n > '1.5'", "d IN ('2', '1.104')", "coalesce(n, '15e-1') > 0", 'n BETWEEN $$0.5$$ AND 9'])(
    'text is not rounded to the type beside it, in %s',
    async (condition) => {
      const frame = spark.createDataFrame([{ n: 2, d: '1.10' }], 'n int, d decimal(5,2)');
      await expect(frame.where(condition).count()).rejects.toThrow(/would be rounded to (INTEGER|DECIMAL\(5,2\))/);
    },
  );

  test('text that fits the type beside it, or that has a cast, is taken', async () => {
    const sql =
      "select 2 = '2.0' as a, 1.10 = '1.100' as b, 2 > '1.5'::double as c, '1.5'::int = 2 as d, 1e0 < '1.5' as e";
    expect(await spark.sql(sql).first()).toEqual({ a: true, b: true, c: true, d: true, e: true });
  });

  test('an expression is refused the same things', async () => {
    await expect(sales.select(expr("(from glob('*'))")).count()).rejects.toThrow('not available');
    await expect(sales.where('true from sales').count()).rejects.toThrow('Expected one expression');
    expect(await sales.where('shop in (select max(shop) from sales) -- the last').count()).toBe(1);
  });
});

test('an error names the step that is wrong, its line, and the nearest name', async () => {
  const line = Number(/test\.ts:(\d+)/.exec(new Error().stack)[1]) + 1;
  const misspelt = sales.withColumn('more', col('unit').add(1));
  const message = `In withColumn at data-frame.test.ts:${line}: There is no column named unit. Did you mean units?`;
  await expect(misspelt.groupBy('shop').count().collect()).rejects.toThrow(message);
  await expect(spark.sql('select 1\nfrom where').count()).rejects.toThrow(/In sql at data-frame.*Line 2 of the SQL/);
  await expect(spark.sql('select unit from sales').count()).rejects.toThrow(/In sql at data-frame.*units/s);
  expect(() => col('units') > 1).toThrow('Use its methods');
});

test("a DataFrame's own column tells the sides of a self-join apart", async () => {
  const bolts = sales.where("item = 'bolt'");
  const joined = sales.join(bolts, sales.col('shop').lt(bolts.col('shop'))).drop(bolts.col('item'));
  expect(await joined.orderBy('item').select('item', bolts.col('shop')).first()).toEqual({ item: 'bolt', shop: 2 });
  await expect(sales.join(sales, sales.col('shop').eq(sales.col('shop'))).count()).rejects.toThrow('ambiguous');
});

test('a random column has one value in a row, however often it is used', async () => {
  const draws = spark.range(200).withColumn('a', rand()).withColumn('b', col('a'));
  expect(await draws.where(col('a').neq(col('b'))).count()).toBe(0);
  expect(await draws.exceptAll(draws).count()).toBe(0);
});

test('a seeded sample is the same however the rows are partitioned, and takes equal rows one by one', async () => {
  const sampleOf = (partitions) => spark.range(0, 1000, 1, partitions).sample(0.2, 7).orderBy('id').collect();
  expect(await sampleOf(1)).toEqual(await sampleOf(3));
  const same = spark.range(2000).select({ one: lit(1) });
  expect((await same.sample(0.25, 1).count()) / 2000).toBeCloseTo(0.25, 1);
  expect((await same.sample(true, 1.5, 1).count()) / 20_000).toBeCloseTo(0.15, 1);
});

test('a step that uses the seed of an earlier step draws other numbers', async () => {
  const numbers = spark.range(10_000);
  const countsOfSecondSplit = (frame) => Promise.all(frame.randomSplit([4, 1], 42).map((part) => part.count()));
  const firstParts = [
    numbers.randomSplit([4, 1], 42)[0],
    numbers.sample(0.8, 42).cache(),
    spark.sql`from ${numbers.sample(0.8, 42)}`,
    numbers.where(rand(42).lt(0.8)),
  ];
  const counts = [];
  for (const part of firstParts) counts.push(await countsOfSecondSplit(part));
  const [training, validation] = counts[0];
  expect(training + validation).toBe(await firstParts[0].count());
  expect(validation / (training + validation)).toBeCloseTo(0.2, 1);
  expect(counts).toEqual(firstParts.map(() => counts[0]));
});

test('an order lasts through a cache, a checkpoint and coalesce, for the steps that follow it', async () => {
  const smallTasks = { ...conf, 'spark.sql.adaptive.advisoryPartitionSizeInBytes': '16k' };
  await using session = await SparkSession.create({ master: 'local[2]', conf: smallTasks });
  const rows = session.range(0, 4000, 1, 2).withColumn('key', col('id').mod(1000));
  const steps = [(frame) => frame.cache(), (frame) => frame.localCheckpoint(), (frame) => frame.coalesce(2)];
  for (const step of steps) {
    // The first key is a column, and the second is not.
    for (const key of [desc('id'), col('id').mul(-1)]) {
      const kept = step(rows.orderBy(key));
      expect(await kept.take(1)).toEqual([{ id: 3999n, key: 999n }]);
      expect(await kept.dropDuplicates('key').where('id >= 3000').count()).toBe(1000);
    }
  }
});

test('a direction that would be lost within another expression is an error', async () => {
  for (const key of [desc('units').cast('bigint'), col('units').desc().alias('n'), desc('units').add(1)]) {
    await expect(sales.orderBy(key).collect()).rejects.toThrow('units DESC NULLS LAST can only be sorted by');
  }
  expect(await sales.orderBy(col('units').asc().desc()).first()).toMatchObject({ units: 10 });
});

test("a window's key keeps its direction after a key that stands for several columns", async () => {
  const numbers = spark.range(3).withColumn('same', struct(lit(1), lit(2)));
  const placed = numbers.withColumn('place', rowNumber().over(Window.orderBy('same.*', desc('id'))));
  expect(await placed.where('place = 1').first()).toMatchObject({ id: 2n });
});

test('an aggregate is still one when it is looked for among no values', async () => {
  expect(await sales.select({ found: count().isin([]) }).collect()).toEqual([{ found: false }]);
});

test.each([
  "from (with sales as (select 'pin' as item, 2 as n) pivot sales on item using max(n))",
  "with wide as (with sales as (select 'pin' as item, 2 as n) pivot sales on item using max(n)) from wide",
  "with two as (select 2 as n) from (with sales as (select 'pin' as item, n from two) pivot sales on item using max(n))",
  "with a as (with pins as (select 1) from pins), pins as (select 'pin' as item, 2 as n) pivot pins on item using max(n)",
])('a PIVOT takes its columns from the nearest table of that name in: %s', async (text) => {
  expect(await spark.sql(text).collect()).toEqual([{ pin: 2 }]);
});

describe('TypeScript in the middle', () => {
  test('a udf sees nulls and closures, in Columns and in SQL', async () => {
    const offset = 100;
    const shifted = spark.udf.register('Shifted', (units) => (units ?? 0) + offset, 'int');
    expect(await firstValue(sales.agg(sum(shifted('units'))))).toBe(313n);
    expect(await spark.sql('select shifted(units) from sales order by 1').first()).toEqual({ 'shifted(units)': 100 });
    expect(await sales.where('shifted(units) > 105').count()).toBe(1);
    await expect(sales.select(udf(() => 1.5, 'int')('shop')).collect()).rejects.toThrow('cannot hold the number 1.5');
  });

  test('without a schema, the function still runs once for each row', async () => {
    const calls = spark.sparkContext.longAccumulator();
    const mapped = sales.mapAsync(async ({ item, units }) => {
      calls.add(1);
      return units === null ? { item } : { item, half: units / 2 };
    });
    expect(await mapped.orderBy('half').take(2)).toEqual([
      { item: 'bolt', half: null },
      { item: 'bolt', half: 1.5 },
    ]);
    expect(calls.value).toBe(3);
  });

  test('a cached DataFrame is computed once, for its view too', async () => {
    const calls = spark.sparkContext.longAccumulator();
    const counted = sales.map(({ shop }) => (calls.add(1), { shop }), { shop: 'int' });
    counted.createTempView('counted');
    counted.cache();
    expect([await counted.count(), await spark.sql('from counted where shop = 1').count(), calls.value]).toEqual([
      3, 2, 3,
    ]);
    spark.dropTempView('counted');
  });

  test('a record that does not fit is refused at the call', () => {
    expect(() => spark.createDataFrame([{ id: 1.5 }], { id: 'int' })).toThrow('Column id has the type int');
    expect(() => spark.createDataFrame([])).toThrow('Give a schema');
  });
});

test.each([
  ['a row', (frame) => frame.selectExpr('[t]')],
  ["a udf's argument", (frame) => frame.select(udf((time) => time.toISOString())('t'))],
])('a timestamp that loses digits in %s is warned of once', async (_, use) => {
  const log = watchLog();
  await using own = await SparkSession.create({ master: 'local[1]', conf: { ...conf, 'spark.log.level': 'warn' } });
  const timeOf = (fraction) => own.sql(`select timestamptz '2031-04-03 10:00:00.${fraction}' as t`);
  await use(timeOf('123')).collect();
  await timeOf('123456').showString();
  expect(log()).not.toMatch(/cut to milliseconds/);
  await use(timeOf('123456')).collect();
  await use(timeOf('654321')).collect();
  expect(log().match(/cut to milliseconds/g)).toHaveLength(1);
});

test("Spark's name for the delimiter leads to ours", () => {
  expect(() => spark.read.csv('a.csv', { sep: ';' })).toThrow('Did you mean delimiter?');
});

describe('a long chain', () => {
  const steps = Array.from({ length: 200 }, (_, index) => index);
  const nestingOf = async (frame) => (await frame.toQuery()).sql.match(/SELECT/g).length;

  test('of repartitions finds its columns without asking each step many times', async () => {
    const frame = steps.slice(0, 40).reduce((chain) => chain.repartition(2), spark.range(3));
    expect(await frame.columns()).toEqual(['id']);
  });

  test('of new columns stays a few SELECTs', async () => {
    const chained = steps.reduce(
      (frame, n) => frame.withColumn(`c${n + 1}`, col(`c${n}`).add(1)),
      spark.range(1).toDF('c0'),
    );
    expect((await chained.first()).c200).toBe(200n);
    expect(await nestingOf(chained)).toBeLessThan(30);
  });

  test('that uses its last value twice does not double', async () => {
    const next = when(col('id').gt(5), col('id').sub(5)).otherwise(col('id').add(1));
    const chained = steps.slice(0, 50).reduce((frame) => frame.withColumn('id', next).where('id >= 0'), spark.range(1));
    expect(await chained.collect()).toEqual([{ id: 2n }]);
  });

  test('of unions, or of conditions, is flat', async () => {
    const united = steps.map((n) => spark.sql`select ${n} as n`).reduce((all, each) => all.union(each));
    const isEven = steps.map((n) => col('n').eq(2 * n)).reduce((any, each) => any.or(each));
    expect(await united.where(isEven).agg({ n: count() }).first()).toEqual({ n: 100n });
  });
});

test('show lays rows out as Spark does, and escapes control characters', async () => {
  const frame = spark.createDataFrame([
    { text: '日本\n\x1b', list: [1e7, null] },
    { text: 'x'.repeat(30), list: null },
    {},
  ]);
  expect((await frame.orderBy(col('text').desc()).showString(2)).split('\n')).toEqual([
    '+--------------------+-------------+',
    '|                text|         list|',
    '+--------------------+-------------+',
    '|        日本\\n\\u001b|[1.0E7, NULL]|',
    '|xxxxxxxxxxxxxxxxx...|         NULL|',
    '+--------------------+-------------+',
    'only showing top 2 rows',
  ]);
});

test("times are in the session's zone, and a date is the same day in any", async () => {
  await using west = await SparkSession.create({
    master: 'local[1]',
    conf: { ...conf, 'spark.sql.session.timeZone': 'America/Lima' },
  });
  const day = new Date('2031-01-05');
  const frame = west.createDataFrame([{ day, time: day }], { day: 'date', time: 'timestamp' });
  expect(await frame.select({ same: col('day').eq(day), hour: hour('time') }).first()).toEqual({
    same: true,
    hour: 19,
  });
});

test.each([
  ['UTC+05:30', '05:30'],
  ['+0545', '05:45'],
  ['-3', '21:00'],
])('the session zone %s is that far from UTC', async (zone, clock) => {
  await using session = await SparkSession.create({
    master: 'local[1]',
    conf: { ...conf, 'spark.sql.session.timeZone': zone },
  });
  const frame = session.createDataFrame([{ time: new Date('2031-01-05') }], { time: 'timestamp' });
  expect(await frame.selectExpr("strftime(time, '%H:%M') AS clock").first()).toEqual({ clock });
});

test('a constant keeps its NUL characters when a query is cut into tasks', async () => {
  const texts = spark.createDataFrame([{ text: "it's" }, { text: "it's\0here" }]);
  const found = texts.where(col('text').eq("it's\0here")).selectExpr('text', "['a' || chr(0)] AS list");
  expect(await found.rdd.collect()).toEqual([{ text: "it's\0here", list: ['a\0'] }]);
});

describe('rows that go through TypeScript with no schema', () => {
  const schema = 'total decimal(4,2), day date, items array<struct<price: decimal(3,1)>>, code string';
  const day = new Date('2031-04-03');
  const rows = [
    ['10.5', day, [{ price: '1.5' }], '1.5'],
    ['9', null, null, '2'],
  ];
  const orders = spark.createDataFrame(rows, schema);

  test.each([
    ['map', (frame) => frame.map((row) => ({ ...row }))],
    ['toDF', (frame) => frame.rdd.union(frame.limit(0).rdd).repartition(2).toDF()],
  ])('keep their decimals and dates through %s', async (_, through) => {
    const result = through(orders);
    expect(await result.schema()).toEqual(await orders.schema());
    expect(await result.orderBy('total').collect()).toEqual((await orders.collect()).toReversed());
  });

  test('get a wider decimal or another type if their values need it', async () => {
    const schemaAfter = (change) => orders.map(change).schema();
    expect(await schemaAfter(({ total }) => ({ total: total === '9' ? '-123.456' : total }))).toEqual({
      total: 'decimal(6,3)',
    });
    expect(await schemaAfter(({ total }) => ({ total: `0${total}`, day: new Date(1) }))).toEqual({
      total: 'string',
      day: 'timestamp',
    });
  });

  test('keep the decimals of a map that is made a Map', async () => {
    const prices = spark.createDataFrame([[{ a: '1.5' }]], 'prices map<string,decimal(3,1)>');
    const result = prices.map((row) => ({ prices: new Map(Object.entries(row.prices)) }));
    expect(await result.schema()).toEqual(await prices.schema());
  });

  test.each([
    ['UTC', []],
    ['America/Lima', ['due timestamp']],
  ])('get a warning in %s for a decimal or a date whose new name may change a result', async (zone, ofDates) => {
    const log = watchLog();
    await using own = await SparkSession.create({
      master: 'local[1]',
      conf: { ...conf, 'spark.log.level': 'warn', 'spark.sql.session.timeZone': zone },
    });
    const renamed = own.createDataFrame(rows, schema).map((row) => ({
      amount: row.total,
      whole: row.total.split('.')[0],
      items: row.total,
      byName: new Map([['a', row.total]]),
      code: row.code,
      zip: '0123',
      nothing: null,
      due: row.day,
      instant: new Date(1),
    }));
    await renamed.count();
    const warned = [...log().matchAll(/The column (\w+) is a (\w+)/g)].map(([, name, type]) => `${name} ${type}`);
    expect(warned).toEqual(['amount string', 'whole string', 'items string', 'byName string', ...ofDates]);
  });
});

test('a failed cast names its column as the user does, and leaves the value as it is', async () => {
  const frame = spark.createDataFrame([{ item: 'no#1' }]).selectExpr('item::int');
  await expect(frame.collect()).rejects.toThrow(/'no#1' .* source column item\n/);
});

test('a column that was dropped before distinct cannot order its rows, and the error says why', async () => {
  const shops = sales.select('shop').distinct();
  for (const key of ['units', sales.col('units'), expr('units + 1')]) {
    await expect(shops.orderBy(key).collect()).rejects.toThrow('The column units was dropped before distinct');
  }
});
