import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROWS, SCHEMA } from '../../files/parquet-rows.js';
import { filesIn, scratch, watchLog } from '../../files/support.js';
import { sharedSession } from './support.js';

const { fresh } = scratch();
const spark = sharedSession();

const contentOf = (folder) =>
  filesIn(folder)
    .map((name) => readFileSync(`${folder}/${name}`, 'utf8'))
    .join('');

test.each([
  ['parquet', {}],
  ['parquet', { compression: 'zstd' }],
  ['json', {}],
  ['json', { compression: 'gzip' }],
])('every type comes back from %s with %j', async (format, options) => {
  const folder = fresh();
  await spark().createDataFrame(ROWS, SCHEMA).write[format](folder, options);
  expect(await spark().read[format](folder, { schema: SCHEMA }).collect()).toEqual(ROWS);
  if (format === 'parquet') expect(await spark().sparkContext.parquetFile(folder).collect()).toEqual(ROWS);
});

test('CSV comes back too, with a row of nulls, and with values that need quotes', async () => {
  const schema = { s: 'string', x: 'number', d: 'decimal(9,2)', day: 'date', at: 'timestamp', bytes: 'binary' };
  const nulls = Object.fromEntries(Object.keys(schema).map((name) => [name, null]));
  const at = new Date('2031-04-03T10:00:00.120Z');
  const rows = [
    { s: 'a,"b"\r\n; é', x: -Infinity, d: '-12.5', day: new Date('1969-12-31'), at, bytes: new Uint8Array([0, 255]) },
    nulls,
    { ...nulls, s: ' ', x: NaN },
  ];
  for (const options of [{}, { delimiter: '\t', header: false }]) {
    const folder = fresh();
    await spark().createDataFrame(rows, schema).write.csv(folder, options);
    expect(
      await spark()
        .read.csv(folder, { ...options, schema })
        .collect(),
    ).toEqual(rows);
  }
  const single = fresh();
  await spark()
    .createDataFrame(rows, schema)
    .write.csv(single, { columns: ['s'] });
  expect(await spark().read.csv(single).collect()).toEqual(rows.map(({ s }) => ({ s })));
});

test('a sum of integers keeps all its digits in Parquet, and an interval is refused', async () => {
  const folder = fresh();
  await spark().sql('SELECT sum(9007199254740993) AS total FROM range(3)').write.parquet(folder);
  expect(await spark().read.parquet(folder).collect()).toEqual([{ total: '27021597764222979' }]);
  await expect(spark().sql('SELECT [INTERVAL 1 DAY] AS wait').write.parquet(fresh())).rejects.toThrow(/Column wait/);
});

test('CSV keeps a spreadsheet from running text, and says so', async () => {
  const logged = watchLog();
  const frame = spark().sql("SELECT '=1+1' AS formula, '-5' AS text, -5 AS number");
  const [escaped, unchanged] = [fresh(), fresh()];
  await frame.write.csv(escaped);
  expect(contentOf(escaped)).toBe("formula,text,number\n'=1+1,-5,-5\n");
  expect(logged()).toMatch(/puts ' before cells such as "=1\+1"/);
  await frame.write.csv(unchanged, { escapeFormulas: false });
  expect(contentOf(unchanged)).toBe('formula,text,number\n=1+1,-5,-5\n');
});

test('text is one column of strings', async () => {
  const folder = fresh();
  await spark().sql(`SELECT unnest(['a,"b"', NULL, 'é']) AS line`).write.text(folder);
  expect(contentOf(folder)).toBe('a,"b"\n\né\n');
  await expect(spark().sql('SELECT 1 AS n').write.text(fresh())).rejects.toThrow(/one column of strings/);
});

test('partitionBy makes folders that read back with their types, and keeps the order of the rows', async () => {
  const folder = fresh();
  const frame = spark().sql(`
    SELECT n, ['a/b=%', '日本', NULL][n % 3 + 1] AS city, DATE '2031-04-03' AS day FROM range(30000) t(n) ORDER BY n DESC`);
  await frame.coalesce(1).write.parquet(folder, { partitionBy: ['city', 'day'] });
  expect(filesIn(folder)).toEqual([
    '_SUCCESS',
    ...['__HIVE_DEFAULT_PARTITION__', 'a%2Fb%3D%25', '日本'].map(
      (city) => `city=${city}/day=2031-04-03/part-00000.parquet`,
    ),
  ]);
  expect(await spark().read.parquet(folder).where("city = 'a/b=%'").collect()).toEqual(
    Array.from({ length: 10_000 }, (_, i) => ({
      n: BigInt(29_997 - 3 * i),
      city: 'a/b=%',
      day: new Date('2031-04-03'),
    })),
  );
});

test('the modes, commitId and refusals of every save hold', async () => {
  const folder = fresh();
  const save = (select, options) =>
    spark()
      .sql(select)
      .write.parquet(folder, { partitionBy: 'k', ...options });
  const saved = async () => (await spark().read.parquet(folder).orderBy('v').collect()).map(({ k, v }) => `${k}${v}`);
  await save("SELECT unnest([1, 2]) AS k, unnest(['a', 'b']) AS v");
  await expect(save("SELECT 1 AS k, 'x' AS v")).rejects.toMatchObject({ code: 'OUTPUT_EXISTS' });
  await save("SELECT 1 AS k, 'c' AS v", { mode: 'append', commitId: 'once' });
  await save("SELECT 1 AS k, 'c' AS v", { mode: 'append', commitId: 'once' });
  expect(await saved()).toEqual(['1a', '2b', '1c']);
  await save("SELECT 1 AS k, 'd' AS v", { mode: 'overwritePartitions' });
  await expect(save('SELECT 1 AS k, 5 AS v', { mode: 'append' })).rejects.toThrow(/string/);
  await expect(save("SELECT 1 AS k, error('stop')::VARCHAR AS v", { mode: 'overwrite' })).rejects.toThrow(/stop/);
  const own = spark().read.parquet(folder);
  for (const frame of [own, own.repartition(2), own.map((row) => row, { k: 'int', v: 'string' })]) {
    await expect(frame.write.parquet(folder, { mode: 'overwrite' })).rejects.toMatchObject({ code: 'OUTPUT_IS_INPUT' });
  }
  expect(await saved()).toEqual(['2b', '1d']);
  await expect(save('SELECT 1 AS kk, 2 AS v', { mode: 'overwrite' })).rejects.toThrow(/partitionBy names k/);
});

test.each(['parquet', 'csv'])('an empty table keeps its columns in %s', async (format) => {
  const folder = fresh();
  await spark().sql("SELECT 'a' AS name WHERE false").write[format](folder);
  const frame = spark().read[format](folder);
  expect([await frame.columns(), await frame.count()]).toEqual([['name'], 0]);
});

test('NaN and the infinities are strings in JSON, at any depth, and read back as numbers', async () => {
  const schema = { x: 'number', f: 'float', list: ['number'], point: { y: 'number' }, name: 'string' };
  const rowOf = (x) => ({ x, f: x, list: [x], point: { y: x }, name: 'NaN' });
  const rows = [NaN, 1.5, Infinity, -Infinity, -0, null].map(rowOf);
  const folder = fresh();
  await spark().createDataFrame(rows, schema).write.json(folder);
  const lines = contentOf(folder).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(['NaN', 1.5, 'Infinity', '-Infinity', -0, null].map(rowOf));
  expect(await spark().read.json(folder, { schema }).collect()).toEqual(rows);
  expect(await spark().read.json(folder).collect()).toEqual(rows);
});

test('the keys of a map of numbers are quoted once in JSON', async () => {
  const folder = fresh();
  const table = spark().sql(`SELECT MAP {'NaN'::DOUBLE: '-inf'::DOUBLE, 0.5: 2} AS m`);
  await table.write.json(folder);
  expect(contentOf(folder)).toBe('{"m":{"NaN":"-Infinity","0.5":2.0}}\n');
});
