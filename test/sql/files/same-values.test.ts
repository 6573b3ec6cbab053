// With the same schema and options, a file gives the same values, or an error, as a table and as an RDD.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../files/support.js';
import { seededRandom } from '../../support/random.js';
import { ENOUGH_FOR_DUCKDB, sharedSession } from './support.js';

const { write } = scratch();
const spark = sharedSession({ 'spark.log.level': 'error' });

const INTEGERS = ['0', '-0', '7', '-12', '+5', '007', '1.0', '1.5', '1e3', '0x10', '0b11', '1_000', ' 12', '12 ', '-'];
const LIMITS = ['9223372036854775807', '-9223372036854775807', '9007199254740993', '1,234', '1.234', '1 234', 'NA'];
const FRACTIONS = [
  '.5',
  '5.',
  '0.10',
  '-0.0',
  '12,5',
  '1e-7',
  '1E+22',
  '1e999',
  'NaN',
  'nan',
  'inf',
  '-Infinity',
  'INF',
];
const DAYS = [
  '2031-04-03',
  '2024-02-29',
  '2031-02-29',
  '1900-02-29',
  '2031-04-31',
  '2031-4-3',
  '2031/04/03',
  '0001-01-01',
];
const TIMES = ['10:00:00', '10:00:00.5', '10:00:00Z', '10:00:00+02', '10:00:00-0230', '10:00', '24:00:00', '10:00:60'];

/** For each type of the RDD reader, these are the table's type, an ordinary cell, and the cells to compare. */
const CSV_TYPES = {
  string: [
    'string',
    'x',
    ['a b', ' a', 'é李😀', 'a"b', 'a,b', 'a;b', 'a\nb', 'a\r\nb', 'NA', '\\N', '\ufeffa', '#a', "'a'", 'a\\'],
  ],
  bigint: ['bigint', '1', [...INTEGERS, ...LIMITS]],
  number: ['number', '1', [...INTEGERS, ...LIMITS, ...FRACTIONS, '0.30000000000000004']],
  decimal: ['decimal(38,10)', '1', [...INTEGERS, ...LIMITS, ...FRACTIONS.filter((cell) => cell !== '1e999')]],
  boolean: ['boolean', 'true', ['false', 'TRUE', 'tRuE', 't', 'yes', 'N', '1', '0', '2', 'on', ' true']],
  date: [
    'timestamp',
    '2031-01-01',
    [...DAYS, ...TIMES.map((time) => `2031-04-03T${time}`), '03/04/2031', '3 Apr 2031', 'epoch'],
  ],
};

const CSV_FORMS = [
  { name: 'commas', delimiter: ',' },
  { name: 'CRLF and quotes everywhere', delimiter: ',', lineEnd: '\r\n', quotesAll: true },
  { name: 'semicolons', delimiter: ';' },
  { name: 'a decimal comma', delimiter: ';', options: { decimal: ',' } },
  { name: 'marks for null', delimiter: '\t', options: { nullValue: ['NA', '\\N', '7'] } },
  { name: 'no quoting', delimiter: '|', options: { quote: '' } },
  { name: 'an escape', delimiter: ',', options: { escape: '\\' } },
  { name: 'a date format', delimiter: ',', options: { dateFormat: 'dd/MM/yyyy' } },
];

/** A reader takes 64 KiB at a time. So with this between them, each cell decides alone how its block is read. */
const PADDING = 'p'.repeat(66 * 1024);

describe.each(CSV_FORMS)('CSV with $name', ({ delimiter, lineEnd = '\n', quotesAll, options }) => {
  const quoted = (cell) => {
    const needsQuotes = quotesAll || cell.includes(delimiter) || /["\r\n]/.test(cell);
    if (!needsQuotes || options?.quote === '') return cell;
    return `"${options?.escape ? cell.replace(/["\\]/g, '\\$&') : cell.replaceAll('"', '""')}"`;
  };

  test('every spelling of every type gives the same value, or is skipped by both', async () => {
    const types = Object.entries(CSV_TYPES);
    const rows = [['id', ...types.map(([name]) => name), 'padding']];
    const rowWith = (changed, cell, padding) => [
      String(rows.length * 10),
      ...types.map(([name, [, ordinary]]) => (name === changed ? cell : ordinary)),
      padding,
    ];
    for (const [name, [, , cells]] of types) {
      for (const cell of ['', ...cells]) rows.push(rowWith(name, cell, ''), rowWith(undefined, '', PADDING));
    }
    const path = write('cells.csv', rows.map((cells) => cells.map(quoted).join(delimiter) + lineEnd).join(''));
    const shared = { ...options, onBadRecord: 'skip' };
    const columns = { id: 'number', ...Object.fromEntries(types.map(([name]) => [name, name])) };
    const schema = { id: 'int', ...Object.fromEntries(types.map(([name, [type]]) => [name, type])) };

    const records = await spark()
      .sparkContext.csvFile(path, { ...shared, columns })
      .collect();
    expect(records.length, 'more than the padding is read').toBeGreaterThan(rows.length * 0.7);
    expect(
      await spark()
        .read.csv(path, { ...shared, schema })
        .collect(),
    ).toEqual(records);
  });
});

test('random CSV structure reads alike, wherever the file is cut', async () => {
  const random = seededRandom(1);
  const pick = (choices) => choices[random(choices.length)];
  const oddLines = [
    '',
    '  ',
    ',,',
    '"",,',
    '1,a',
    '1,a,b,c',
    '1,"a"b,c',
    '1,a"b,c',
    '1, "a",c',
    '1,a,b\r',
    '1,"\n\n2,x,y\n",c',
  ];
  const lines = ['id,a,b'];
  for (let i = 0; i < 60_000; i++) {
    const cells = [pick([i, '']), pick(['text', '"a,""b"""', '"two\nlines"']), pick(['', 'z', '""'])];
    lines.push(random(4000) === 0 ? pick(oddLines) : cells.join(','));
  }
  const path = write('structure.csv', lines.join('\n'));
  const options = { onBadRecord: 'skip', minPartitions: 3 };
  const columns = { id: 'bigint', a: 'string', b: 'string' };
  const records = await spark()
    .sparkContext.csvFile(path, { ...options, columns })
    .collect();
  expect(records.length).toBeGreaterThan(59_900);
  expect(
    await spark()
      .read.csv(path, { ...options, schema: columns })
      .collect(),
  ).toEqual(records);
});

const manyRows = (line) => line.repeat(Math.ceil(ENOUGH_FOR_DUCKDB / line.length));

test.each([
  ['one column with blank lines', 'a.csv', `name\n${manyRows('Zoë\n')} \n\n""\nx\n`, {}],
  ['a title, a BOM and no last line end', 'a.csv', `\ufeffReport\n\n Name ,n\n${manyRows('Zoë,1\n')}x,2`, {}],
  ['no header', 'a.csv', manyRows('Zoë\n'), { header: false }],
  ['spaces after the delimiters', 'a.csv', `n, name\n${manyRows('1, Zoë\n')}`, {}],
  ['short rows', 'a.csv', `n,name\n${manyRows('1,Zoë\n')}2\n`, { allowMissingColumns: true }],
  ['Windows-1252', 'a.csv', Buffer.from(`name\n${manyRows('Zo\xeb \x80\n')}`, 'latin1'), { encoding: 'windows-1252' }],
  ['UTF-16', 'a.csv', Buffer.from(`\ufeffname\n${manyRows('Zoë\n')}`, 'utf16le'), { encoding: 'utf-16le' }],
  ['gzip', 'a.csv.gz', gzipSync(`name\n${Array.from({ length: 50_000 }, (_, i) => i).join('\n')}`), {}],
])('CSV with %s reads alike', async (_, name, content, options) => {
  const path = write(name, content);
  const columns = { name: 'string' };
  const records = await spark()
    .sparkContext.csvFile(path, { ...options, columns })
    .collect();
  expect(records.length).toBeGreaterThan(10_000);
  expect(
    await spark()
      .read.csv(path, { ...options, schema: columns })
      .collect(),
  ).toEqual(records);
});

test.each([
  ['a fraction for an integer', '1.5,a\n'],
  ['a hexadecimal integer', '0x10,a\n'],
  ['a short row', '1\n'],
  ['a quote that is never closed', '1,"a\n2,b\n'],
  ['bytes that are not UTF-8', '1,\xff\n'],
])('%s is the same error, with its line', async (_, line) => {
  const path = write('bad.csv', Buffer.from(`n,name\n${'1,abcdefg\n'.repeat(40_000)}${line}`, 'latin1'));
  const columns = { n: 'bigint', name: 'string' };
  const problemOf = (result) => result.catch(({ message }) => /line \d+: .*/.exec(message)[0]);
  const problem = await problemOf(spark().sparkContext.csvFile(path, { columns }).collect());
  expect(problem).toMatch(/^line 40002: /);
  expect(await problemOf(spark().read.csv(path, { schema: columns }).collect())).toBe(problem);
});

test('JSON values read alike, and a value of another kind is bad', async () => {
  const schema = { n: 'int', x: 'number', s: 'string', b: 'boolean', list: ['int'], inner: { s: 'string' } };
  const good = [
    ...['"n":-7', '"n":2147483647', '"n":1.0', '"n":null', '"N":1', '"\\u006e":5', '"n" : 5 ', '"n":\t5'],
    ...['"x":-0', '"x":-0.0', '"x":0.1', '"x":1E-300', '"x":0.30000000000000004', '"x":NaN', '"x":-Infinity'],
    ...[
      '"s":""',
      '"s":"é\\u00e9\\ud83d\\ude00\\n\\"\\/"',
      '"s":"a\\u0000b"',
      '"b":false',
      '"list":[]',
      '"list":[1, null]',
    ],
    ...['"inner":{"s":"a"}', '"inner":null', '"other":[[[[[[[{"n":1}]]]]]]]', '"other":{"n":"x"}'],
  ];
  const wrongKind = [
    '"n":1.5',
    '"n":1e3',
    '"n":"1"',
    '"n":true',
    '"n":2147483648',
    '"x":"1"',
    '"b":1',
    '"b":"true"',
    '"list":1',
  ];
  const notJson = ['"n":1,', '"n":01', '"n":+1', '"x":nan', '"x":.5', "'n':1", '"s":"\t"', '"list":[1,]', '"n":1}{'];
  const fileOf = (members) =>
    write('a.jsonl', members.map((member) => `{"padding":"${PADDING}"}\n{${member}}\n`).join(''));
  const nulls = Object.fromEntries(Object.keys(schema).map((name) => [name, null]));
  const asRow = (record) => Object.fromEntries(Object.keys(schema).map((name) => [name, record[name] ?? null]));

  const path = fileOf([...good, ...notJson]);
  const records = await spark().sparkContext.jsonFile(path, { onBadRecord: 'skip' }).collect();
  expect(records).toHaveLength(good.length * 2 + notJson.length);
  expect(await spark().read.json(path, { schema, onBadRecord: 'skip' }).collect()).toEqual(records.map(asRow));

  const rows = await spark().read.json(fileOf(wrongKind), { schema, onBadRecord: 'skip' }).collect();
  expect(rows, 'only the padding is left').toEqual(wrongKind.map(() => nulls));
});

describe('uniform JSON Lines', () => {
  /** For each type, these are the JSON of values that are copied to Parquet, and then of values that are not. */
  const VALUES = {
    int: [
      ['-7', '2147483647', '0'],
      ['1.5', '1e3', '"1"', '2147483648', '01', 'true'],
    ],
    bigint: [['9223372036854775807'], ['9223372036854775808']],
    double: [
      ['0.30000000000000004', '-0.0', '1E-30'],
      ['-0', '"NaN"', '.5', '1.'],
    ],
    float: [['0.1', '16777217', '1.00000005960464477539062500001'], ['1e10']],
    'decimal(20,2)': [
      ['1.5', '"123456789012345678.91"'],
      ['123456789012345678.91', '0.123'],
    ],
    'decimal(9,3)': [
      ['-0.05', '999999.999', '"-12"', '-0'],
      ['1000000', '0.0001'],
    ],
    boolean: [
      ['true', 'false'],
      ['1', '"true"', 'truer'],
    ],
    string: [
      ['""', '"null"', '" a, b "', '"é李😀"', '"#\ufeff"'],
      ['"a\\"b"', '"\\n"', '1.50', '"\t"', '{}'],
    ],
    date: [['"2024-02-29"'], ['"2031-02-29"', '""']],
    timestamp: [['"2031-04-03T10:00:00.5"', '"2031-04-03 10:00:00+02"', '"2031-04-03"'], ['"2031-04-03T24:00:00"']],
  };

  test.each(Object.entries(VALUES))('of %s give the rows that the parser gives', async (type, [uniform, others]) => {
    const options = { schema: { v: type, absent: 'int' }, onBadRecord: 'skip' };
    const rowsOf = (content) => spark().read.json(write('a.jsonl', content), options).collect();
    const linesOf = (values) => values.map((value) => `{"unread": "\\u00e9", "v": ${value}}\r\n`).join('');
    const usual = linesOf([...uniform, 'null']);
    const many = manyRows(usual);
    // A file this small goes through the parser alone.
    const usualRows = await rowsOf(usual);
    expect(usualRows).toHaveLength(uniform.length + 1);
    const manyUsualRows = Array.from({ length: many.length / usual.length }, () => usualRows).flat();
    expect(await rowsOf(many + linesOf(others) + usual)).toEqual([
      ...manyUsualRows,
      ...(await rowsOf(linesOf(others))),
      ...usualRows,
    ]);
  });

  test('name the line of a bad record', async () => {
    const path = write('a.jsonl', `${'{"a":1,"b":2}\n'.repeat(30_000)}{"a":1,"b":}\n`);
    await expect(spark().read.json(path, { schema: 'a int' }).count()).rejects.toThrow(/line 30001: /);
  });
});

test('text reads alike', async () => {
  const path = write('a.txt', Buffer.from('\xef\xbb\xbfa\r\n\r\n"b",\0\rZo\xeb\n%%last', 'latin1'));
  for (const options of [{}, { encoding: 'windows-1252' }, { lineSep: '%%' }]) {
    const lines = await spark().sparkContext.textFile(path, options).collect();
    expect(await spark().read.text(path, options).collect()).toEqual(lines.map((value) => ({ value })));
  }
});

test.each([
  ['csv', 'a,b,c\n', '1,"x,\n",\n,y,3\n'],
  ['csv', 'a\tb\tc\r\n', '1\tx\t\r\n\ty\t3\r\n'],
  ['json', '', '{"a":1,"b":"x","c":null}\n{"a":null,"b":"y","c":3}\n'],
  ['json', '', '{"a":1,"b":{"c":9}}\n{"b":"y", "c":3}\n'],
])('in %s, every row is there whichever columns a query reads', async (format, header, twoRows) => {
  const content = manyRows(twoRows);
  const pairs = content.length / twoRows.length;
  const frame = spark().read[format](write(`a.${format}`, header + content), { schema: 'a int, b string, c int' });
  expect(await frame.count()).toBe(2 * pairs);
  expect(await frame.groupBy('c').count().orderBy('c').collect()).toEqual([
    { c: null, count: BigInt(pairs) },
    { c: 3, count: BigInt(pairs) },
  ]);
});
