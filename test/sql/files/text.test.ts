import { expect, test } from 'vitest';
import { scratch, watchLog } from '../../files/support.js';
import { ENOUGH_FOR_DUCKDB, sessionForTest, sharedSession } from './support.js';

const { tree, write } = scratch();
const spark = sharedSession();

test('without a schema, every column of CSV is text, and the columns of all files are merged', async () => {
  const folder = tree({ 'a.csv': 'id,name\n1,\n', 'b.csv': 'ID;city\n2;Oslo\n', 'empty.csv': '' });
  expect(await spark().read.csv(folder).collect()).toEqual([
    { id: '1', name: null, city: null },
    { id: '2', name: null, city: 'Oslo' },
  ]);
});

test('inferSchema gives a type only where it is certain', async () => {
  const columns = {
    int: ['1', '-2', 'int'],
    long: ['1', '9007199254740993', 'bigint'],
    fraction: ['1', '2.50', 'number'],
    truth: ['true', 'FALSE', 'boolean'],
    day: ['2031-04-03', '', 'date'],
    instant: ['2031-04-03', '2031-04-03 10:00:00', 'timestamp'],
    code: ['7', '007', 'string'],
    phone: ['1', '+4712345678', 'string'],
    slashes: ['03/04/2031', '13/04/2031', 'string'],
    grouped: ['1', '"1,234"', 'string'],
    huge: ['1', '123456789012345678901', 'string'],
    lossy: ['0.5', '9007199254740993', 'string'],
    gene: ['1', '12E3', 'string'],
    noDay: ['2031-04-03', '2031-02-30', 'string'],
    empty: ['', '', 'string'],
  };
  const lines = [Object.keys(columns), ...[0, 1].map((row) => Object.values(columns).map((cells) => cells[row]))];
  const frame = spark().read.csv(write('a.csv', lines.join('\n')), { inferSchema: true });
  expect(await frame.schema()).toEqual(
    Object.fromEntries(Object.entries(columns).map(([name, [, , type]]) => [name, type])),
  );
  expect((await frame.collect())[1]).toMatchObject({ int: -2, long: 9007199254740993n, fraction: 2.5, code: '007' });
});

test('options settle what inferSchema would leave as text', async () => {
  const path = write('a.csv', 'total;count;day\n1.234,50;1.234;03.04.2031\nNA;2;04.04.2031\n');
  const read = (options) => spark().read.csv(path, { inferSchema: true, ...options });
  expect(await read({}).first()).toEqual({ total: '1.234,50', count: '1.234', day: '03.04.2031' });
  expect(await read({ decimal: ',', dateFormat: 'dd.MM.yyyy', nullValue: 'NA' }).first()).toEqual({
    total: 1234.5,
    count: 1234,
    day: new Date('2031-04-03'),
  });
});

test.each([
  ['csv', 'n\n', '1234567\n', '007\n', /line 40002: In column n, "007" begins with a zero/],
  ['csv', 'n\n', '1234567\n', '1.5\n', /line 40002: In column n, "1.5" is no integer/],
  ['json', '', '{"n":1}\n', '{"n":1.5}\n', /line 40001: In column n, 1.5 is no integer/],
  ['json', '', '{"n":1}\n', '{"n":1,"m":2}\n', /line 40001: The field m is new/],
])(
  'in %s, a value after the sample that does not fit is an error with its line',
  async (format, header, line, last, error) => {
    const path = write(`a.${format}`, header + line.repeat(40_000) + last);
    const read = (sampleBytes) =>
      spark().read[format](path, { sampleBytes, ...(format === 'csv' && { inferSchema: true }) });
    await expect(read(100).collect()).rejects.toThrow(error);
    expect(await read(Infinity).collect()).toHaveLength(40_001);
  },
);

test('JSON has its types inferred, however deep, and values of mixed kinds are JSON text', async () => {
  const lines = [
    '{"id":9007199254740993,"price":2.0,"when":"2031-04-03","tags":[],"user":{"name":"a"},"mixed":1.10}',
    '{"id":2,"price":3,"tags":["x"],"user":{"age":7},"mixed":{"a":[1]},"empty":{}}',
  ];
  for (const path of [write('a.jsonl', lines.join('\n')), write('a.json', `[\n${lines.join(',\n')}\n]`)]) {
    expect(await spark().read.json(path).collect()).toEqual([
      {
        id: 9007199254740993n,
        price: 2,
        when: '2031-04-03',
        tags: [],
        user: { name: 'a', age: null },
        mixed: '1.10',
        empty: null,
      },
      { id: 2n, price: 3, when: null, tags: ['x'], user: { name: null, age: 7n }, mixed: '{"a":[1]}', empty: '{}' },
    ]);
  }
});

test('decimals and microseconds keep every digit, whichever reader takes their block', async () => {
  const schema = { wide: 'decimal(38,18)', money: 'decimal(12,2)', at: 'timestamp' };
  const plain = '{"money":1234567890.12,"at":"2031-04-03T10:00:00.123456Z"}\n'.repeat(ENOUGH_FOR_DUCKDB / 50);
  const other = '{"wide":123456789012.34,"money":1234567890.12,"at":"3 Apr 2031 12:00:00.123456+02"}\n';
  const frame = spark().read.json(write('a.jsonl', plain + other), { schema });
  const values = frame.selectExpr('wide', 'money', 'microsecond("at") AS micros', 'hour("at") AS hour').distinct();
  const shared = { money: '1234567890.12', micros: 123456n, hour: 10n };
  expect(await values.orderBy('wide').collect()).toEqual([
    { wide: null, ...shared },
    { wide: '123456789012.34', ...shared },
  ]);
});

test.each([
  ['int', '2147483648', /out of the range of int/],
  ['decimal(5,2)', '1.234', /more digits than decimal\(5,2\) holds/],
  ['date', '2031-04-03 10:00:00', /has a time of day/],
  ['float', '1e39', /too large for a float/],
])('a cell that %s cannot hold is an error', async (type, cell, error) => {
  const frame = spark().read.csv(write('a.csv', `v\n${cell}\n`), { schema: { v: type } });
  await expect(frame.collect()).rejects.toThrow(error);
});

test("a time with no zone is one of the session's zone", async () => {
  const berlin = await sessionForTest({ 'spark.sql.session.timeZone': 'Europe/Berlin' });
  const schema = { at: 'timestamp' };
  const times = ['2031-01-01 11:00:00', '2031-01-01T10:00:00Z'];
  for (const count of [1, ENOUGH_FOR_DUCKDB / 20]) {
    const csv = write('a.csv', `at\n${`${times.join('\n')}\n`.repeat(count)}`);
    const json = write(
      'a.jsonl',
      times
        .map((at) => `{"at":"${at}"}\n`)
        .join('')
        .repeat(count),
    );
    const both = berlin.read.csv(csv, { schema }).union(berlin.read.json(json, { schema }));
    expect(await both.distinct().collect()).toEqual([{ at: new Date('2031-01-01T10:00:00Z') }]);
  }
});

test('skipped records are logged, limited, and the same for every query', async () => {
  const logged = watchLog();
  const path = write('a.csv', 'a,b\n1,x\n2,2\n3\n');
  const read = (options) => spark().read.csv(path, { schema: { a: 'int', b: 'int' }, onBadRecord: 'skip', ...options });
  expect(await read({}).select('a').collect()).toEqual([{ a: 2 }]);
  expect(await read({}).count()).toBe(1);
  expect(logged()).toMatch(/skipped 2 bad records[^]*line 2[^]*line 4/);
  await expect(read({ maxBadRecords: 1 }).count()).rejects.toThrow(/more than maxBadRecords/);
});

test('one large file is shared among tasks, in order', async () => {
  const numbers = Array.from({ length: 400_000 }, (_, i) => i);
  const frame = spark().read.csv(write('a.csv', `n\n${numbers.join('\n')}\n`), { schema: { n: 'int' } });
  const partitions = await frame.rdd
    .map(({ n }) => n)
    .glom()
    .collect();
  expect(partitions).toHaveLength(2);
  expect(partitions.flat().every((n, i) => n === i) && partitions.flat().length).toBe(numbers.length);
});

test('partition folders have types, and a pruned one is not read', async () => {
  const folder = tree({
    'day=2031-04-03/shop=7/code=007/open=true/a.csv': 'n\n1\n',
    'day=2031-04-04/shop=__HIVE_DEFAULT_PARTITION__/code=1/open=false/a.csv': 'n\n2\n',
    'day=2031-04-05/shop=9/code=1/open=false/a.csv': 'n\nnot a number\n',
  });
  const frame = spark().read.csv(folder, { schema: { n: 'int' } });
  expect(await frame.where("day IN ('2031-04-03', '2031-04-04')").collect()).toEqual([
    { n: 1, day: new Date('2031-04-03'), shop: 7, code: '007', open: true },
    { n: 2, day: new Date('2031-04-04'), shop: null, code: '1', open: false },
  ]);
  const typed = spark().read.csv(folder, { partitionColumns: { shop: 'string', code: 'bigint' } });
  expect(await typed.select('shop', 'code').first()).toEqual({ shop: '7', code: 7n });
});

test.each([
  ['csv', 'id\n1\n', { schema: { id: 'string' } }, '1'],
  ['csv', 'id\n1\n', {}, '1'],
  ['json', '{"id":1}\n', {}, 1n],
])('in %s, a folder above the path does not replace a column', async (format, content, options, id) => {
  const folder = tree({ [`id=7/year=2031/a.${format}`]: content });
  expect(await spark().read[format](`${folder}/id=7/year=2031`, options).where('id = 1').collect()).toEqual([
    { id, year: 2031 },
  ]);
});

test('a mistake in the options, or a table with no columns, is a clear error', async () => {
  const path = write('empty.json', '');
  expect(() => spark().read.csv(path, { infer_schema: true })).toThrow(/Did you mean inferSchema/);
  expect(() => spark().read.csv(path, { schema: { a: ['int'] } })).toThrow(/cannot be read as array<int>/);
  await expect(spark().read.json(path).collect()).rejects.toThrow(/give a schema/);
  expect(
    await spark()
      .read.json(path, { schema: { a: 'int' } })
      .count(),
  ).toBe(0);
  await expect(spark().read.csv(write('a.csv', 'a,A\n1,2\n')).collect()).rejects.toThrow(/only by case/);
});

test.each(['lines', 'array'])('a misspelt field of a schema gets a warning, in JSON %s', async (form) => {
  const log = watchLog();
  const records = [{ user_id: 1, name: 'a', items: [{ price: 2 }], note: 'b' }, { notes: 'c' }].map(JSON.stringify);
  const path = write('in.json', form === 'lines' ? records.join('\n') : `[${records}]`);
  const schema = 'userId int, nmae string, items array<struct<prise: int>>, note string, optional string';
  const own = await sessionForTest();
  await own.read.json(path, { schema }).collect();
  const warnings = [...log().matchAll(/has the field (\S+), .*in\.json have (\S+) instead/g)];
  expect(warnings.map(([, field, key]) => `${field} ${key}`)).toEqual([
    'userId user_id',
    'nmae name',
    'items.prise items.price',
  ]);
});

test.each(['lines', 'array'])(
  'a field that no record has gets a warning, and a rare one none, in JSON %s',
  async (form) => {
    const log = watchLog();
    const usual = { id: 1, total: 2, address: { city: 'Oslo' }, empty: null };
    const records = [...Array(300).fill(usual), { ...usual, rare: 3 }].map((record) => JSON.stringify(record));
    const path = write('in.json', form === 'lines' ? records.join('\n') : `[${records}]`);
    const schema = 'id int, amount int, city string, address struct<zip: int>, empty struct<a: int>, rare int';
    const own = await sessionForTest();
    const rows = await own.read.json(path, { schema }).collect();
    expect(rows.at(-1)).toEqual({ id: 1, amount: null, city: null, address: { zip: null }, empty: null, rare: 3 });
    const warnings = [...log().matchAll(/has the field (\S+), .*in\.json lack it\. Their other keys include (\S+)\./g)];
    expect(warnings.map(([, field, key]) => `${field} ${key}`)).toEqual([
      'amount total',
      'city total',
      'address.zip address.city',
    ]);
  },
);
