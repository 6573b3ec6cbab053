import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from 'vitest';
import { contextForTest, filesIn, scratch, startContext, watchLog } from './support.js';

const sc = await startContext();
afterAll(() => sc.stop());
const { write, tree, fresh } = scratch();
const read = (content, options = {}, name = 'a.csv') => sc.csvFile(write(name, content), options).collect();

const CLEAN = 'id,name,price\n1,Zoë,2.5\n2,"李, ""Li""\nWei",\n';
const columns = { id: 'bigint', name: 'string', price: 'number' };
const TYPED = [
  { id: 1n, name: 'Zoë', price: 2.5 },
  { id: 2n, name: '李, "Li"\nWei', price: null },
];

describe('reads like the clean file', () => {
  const forms = {
    'the clean file': CLEAN,
    'a BOM': `\ufeff${CLEAN}`,
    CRLF: 'id,name,price\r\n1,Zoë,2.5\r\n2,"李, ""Li""\nWei",\r\n',
    'CR, and no last line end': 'id,name,price\r1,Zoë,"2.5"\r2,"李, ""Li""\nWei",',
    semicolons: 'id;name;price\n1;Zoë;2.5\n2;"李, ""Li""\nWei";\n',
    tabs: 'id\tname\tprice\n1\tZoë\t2.5\n2\t"李, ""Li""\nWei"\t\n',
    "Excel's sep line": 'sep=|\nid|name|price\n1|Zoë|2.5\n2|"李, ""Li""\nWei"|\n',
    'empty rows': '\n,,\nid,name,price\n\n1,Zoë,2.5\n,,\n2,"李, ""Li""\nWei",\n\n',
    'very many empty rows': ',,\n'.repeat(30_000) + CLEAN,
    'another order': 'price,id,name\n2.5,1,Zoë\n,2,"李, ""Li""\nWei"\n',
  };

  test.each(Object.entries(forms))('%s', async (_name, content) => {
    expect(await read(content, { columns })).toEqual(TYPED);
    expect(await read(content)).toEqual([
      { id: '1', name: 'Zoë', price: '2.5' },
      { id: '2', name: '李, "Li"\nWei', price: '' },
    ]);
  });

  test.each([
    ['a header in another case', CLEAN.replace('id,name,price', ' ID ,Name,PRICE'), {}],
    ['a title', `Sales, by name\n\n${CLEAN}`, {}],
    ['no header', CLEAN.replace('id,name,price\n', ''), { header: false }],
    ['decimal commas', CLEAN.replace('2.5', '"2,5"'), { decimal: ',' }],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), { encoding: 'utf-16le' }],
  ])('with columns: %s', async (_name, content, options) => {
    expect(await read(content, { columns, ...options })).toEqual(TYPED);
  });

  test('gzip', async () => expect(await read(gzipSync(CLEAN), { columns }, 'a.csv.gz')).toEqual(TYPED));
});

test.each([
  ['number', '1.234,5', { decimal: ',' }, 1234.5],
  ['number', '1,234.5', { decimal: '.' }, 1234.5],
  ['number', '−1 234', { decimal: ',' }, -1234],
  ['number', '1e3', {}, 1000],
  ['bigint', '9007199254740993', {}, 9007199254740993n],
  ['decimal', '-012.50', {}, '-12.5'],
  ['decimal', '0.10000000000000000000001', {}, '0.10000000000000000000001'],
  ['boolean', 'YES', {}, true],
  ['date', '2031-04-03', {}, new Date('2031-04-03')],
  ['date', '2031-04-03 10:00:00.5+02:00', {}, new Date('2031-04-03T08:00:00.500Z')],
  ['number', '-inf', {}, -Infinity],
  ['number', ' NA ', { nullValue: 'NA' }, null],
  ['string', '\\N', { nullValue: ['NA', '\\N'] }, null],
  ['date', '14 Mar 2024', {}, new Date('2024-03-14')],
  ['date', '14-MAR-2024', {}, new Date('2024-03-14')],
  ['date', 'September 3rd, 2024 1:05 PM', {}, new Date('2024-09-03T13:05Z')],
  ['date', 'Thu, 14 Mar 2024 10:00:00 GMT', {}, new Date('2024-03-14T10:00Z')],
  ['date', '1890-01-01 00:00:00+00:53:28', {}, new Date('1889-12-31T23:06:32Z')],
  ['date', '0001-01-01', {}, new Date('0001-01-01')],
  ['date', '03/04/2031', { dateFormat: 'dd/MM/yyyy' }, new Date('2031-04-03')],
  ['date', 'Apr 3, 31 12:05 AM', { dateFormat: 'MMM d, yy h:mm a' }, new Date('2031-04-03T00:05Z')],
])('the %s %s with %j', async (type, cell, options, value) => {
  expect(await read(`a,b\n"${cell}",x\n`, { columns: { a: type }, ...options })).toEqual([{ a: value }]);
});

test.each([
  ['a,b\n03/04/2031,x', { columns: { a: 'date' } }, /a\.csv, line 2: In column a, "03\/04\/2031" .*dateFormat/],
  ['a,b\n2031-02-30,x', { columns: { a: 'date' } }, /does not exist/],
  ['a,b\n1,x\n"1,234",x', { columns: { a: 'number' } }, /line 3: In column a, "1,234" .*Set decimal/],
  ['a;b\n1.234;x', { columns: { a: 'number' } }, /"1\.234" .*Set decimal/],
  ['a;b\n1.5;x', { columns: { a: 'number' }, decimal: ',' }, /is no number with decimal ','/],
  ['a,b\n2031-02-03 10:00+99:00,x', { columns: { a: 'date' } }, /does not exist/],
  ['a,b\n14 Mai 2024,x', { columns: { a: 'date' } }, /does not exist/],
  ['a,b\n14-Mar-24,x', { columns: { a: 'date' } }, /Set dateFormat/],
  ['a,b\nNA,x', { columns: { a: 'number' } }, /set nullValue/],
  ['a,b\n1', {}, /The row has 1 cell, not 2.*allowMissingColumns/],
  ['a,b\n1,2,3', { allowMissingColumns: true }, /The row has 3 cells, not 2/],
  ['a,b\n1,"5\\" nail"', {}, /set escape/],
  ['a,b\n1,"open\\"', { escape: '\\' }, /never closed/],
  [Buffer.from('\ufeffa,b', 'utf16le').swap16(), { encoding: 'utf-16le' }, /Set encoding: 'utf-16be'/],
  ['a,b\n0x10,x', { columns: { a: 'number' } }, /is no number/],
  ['a,b\n9007199254740993,x', { columns: { a: 'number' } }, /more digits than a number holds.*'bigint'/],
  ['a,b\n1.23E+17,x', { columns: { a: 'bigint' } }, /spreadsheet may have cut/],
  ['a,b\n"x\ny",2\n1,2,3', {}, /line 4: The row has 3 cells, not 2/],
  ['a,b,a\n1,2,3', {}, /line 1: Column 3 repeats the name "a"/],
  ['a,b\n1,2', { columns: { c: 'string' } }, /no column c\. It has "a", "b"/],
  ['Sales\na;b\n1;2', {}, /skipRows/],
  ['Who,,What,\na,b,c,d\n1,2,3,4', {}, /Column 2 of the header has no name.*skipRows/],
  ['a,b\n1,"open\n2,x\n3,"z"\n', { onBadRecord: 'skip' }, /line 2: A quote is never closed/],
  ['Sales,,\na,b,c\n1,2,3', {}, /skipRows/],
  ['a;b,c\n1;2,5', {}, /could be "," or ";"\. Set delimiter/],
  ['a,b\n1,"open\n2,3', { onBadRecord: 'skip' }, /line 2: A quote is never closed/],
  [Buffer.from('a,b\n1,Zoë', 'latin1'), {}, /line 2: .*not utf-8.*encoding/],
  [Buffer.from('\ufeffa,b', 'utf16le'), {}, /is UTF-16\. Set encoding/],
])('%j with %j is an error', async (content, options, message) => {
  await expect(read(content, options)).rejects.toThrow(message);
});

test('a space after each delimiter is no part of the cell', async () => {
  expect(await read('"a", "b"\n1, "x y"\n')).toEqual([{ a: '1', b: 'x y' }]);
  expect(await read('"a", "b, c"\n1, 2\n', { columns: { 'b, c': 'number' } })).toEqual([{ 'b, c': 2 }]);
  expect(await read('a, b\n1, "x\\", y"\n', { escape: '\\' })).toEqual([{ a: '1', b: 'x", y' }]);
});

test('a quoted name after a space may hold a delimiter, and spaces may end the file', async () => {
  expect(await read('id, "lat,lon"\n1, "59.9,10.7" ')).toEqual([{ id: '1', 'lat,lon': '59.9,10.7' }]);
});

test('a quote after a space that does not close on its line is text, with a warning', async () => {
  const logged = watchLog();
  const notes = ['"Stay hungry', 'plain', 'pipe 5"', '"', '"', 'end'];
  const path = write('ditto.csv', `a, b\n${notes.map((note) => `1, ${note}\n`).join('')}`);
  for (const minPartitions of [1, 7, 100]) {
    expect(await sc.csvFile(path, { minPartitions }).collect()).toEqual(notes.map((b) => ({ a: '1', b })));
  }
  expect(logged()).toMatch(/ditto\.csv has a quote that is not closed on its line/);
});

test('a quoted cell after a space may hold delimiters, wherever the file is split', async () => {
  const cells = [
    ['"x, y"', 'x, y'],
    ['"x," ', 'x,'],
    ['" x, ""y"", "', ' x, "y", '],
    ['"Yes" she said', '"Yes" she said'],
    [' x', ' x'],
  ];
  const path = write('spaced.csv', `a, b\r\n${cells.map(([text]) => `"1, 2", ${text}\r\n`).join('')}`);
  for (const minPartitions of [1, 7, 100]) {
    expect(await sc.csvFile(path, { minPartitions }).collect()).toEqual(cells.map(([, b]) => ({ a: '1, 2', b })));
  }
});

test('bad records are skipped, counted and limited', async () => {
  const log = watchLog();
  const content = 'a,b\n1,x\nno,x\n2,"x"y\n3,x\n';
  const options = { columns: { a: 'number' }, onBadRecord: 'skip' };
  expect(await read(content, options)).toEqual([{ a: 1 }, { a: 3 }]);
  expect(log()).toMatch(/2 bad records[^]*line 3/);
  await expect(read(content, { ...options, maxBadRecords: 1 })).rejects.toThrow(/more than maxBadRecords \(1\)/);
});

test('a record past the limit is refused', async () => {
  const limited = await contextForTest({ 'spark.files.maxRecordBytes': '1k' });
  const rows = limited.csvFile(write('a.csv', `a,b\n1,"${'x\n'.repeat(5000)}"\n`));
  await expect(rows.count()).rejects.toThrow(/line 2 is longer than spark\.files\.maxRecordBytes/);
});

test('key=value folders become columns, and no name is special', async () => {
  const folder = tree({ 'year=2031/city=S%C3%A3o/a.csv': '__proto__,n\nx,1\n' });
  const [row] = await sc.csvFile(folder).collect();
  expect(Object.entries(row)).toEqual(Object.entries({ ['__proto__']: 'x', n: '1', year: '2031', city: 'São' }));
  expect(await sc.csvFile(folder, { columns: { year: 'number', n: 'number' } }).collect()).toEqual([
    { year: 2031, n: 1 },
  ]);
});

test('written text stays text in a spreadsheet', async () => {
  const written = async (options) => {
    const out = fresh();
    await sc
      .parallelize([{ '=a': '=1+1', b: -2, c: '-2.5', d: '@x', e: new Date(0), f: [1, 2] }], 1)
      .saveAsCsvFile(out, options);
    return readFileSync(join(out, filesIn(out).at(-1)), 'utf8');
  };
  expect(await written({})).toBe(`'=a,b,c,d,e,f\n'=1+1,-2,-2.5,'@x,1970-01-01T00:00:00.000Z,"[1,2]"\n`);
  expect(await written({ escapeFormulas: false, columns: ['=a'], header: false })).toBe('=1+1\n');
});

test('rows that partitionBy leaves without a cell are refused', async () => {
  const saving = sc.parallelize([{ day: 1 }, { day: 1 }], 1).saveAsCsvFile(fresh(), { partitionBy: 'day' });
  await expect(saving).rejects.toThrow('needs a field beside those of partitionBy');
});

test('a quoted name that begins with a space takes no space from the cells', async () => {
  const [out, rows] = [fresh(), [{ a: '1', ' b': ' x' }]];
  await sc.parallelize(rows, 1).saveAsCsvFile(out);
  expect(await sc.csvFile(out).collect()).toEqual(rows);
});

test('a column to write that no record has is warned of', async () => {
  const log = watchLog();
  await sc.parallelize([{ price: 1 }], 1).saveAsCsvFile(fresh(), { columns: ['prise'] });
  expect(log()).toMatch(/has the field prise/);
});

test('escaping formulas is warned of once, with the line of the save, unless the user chose it', async () => {
  const log = watchLog();
  const phones = sc.parallelize([{ phone: '+47 1' }, { phone: '+47 2' }], 2);
  await phones.saveAsCsvFile(fresh(), { escapeFormulas: true });
  expect(log()).toBe('');
  await phones.saveAsCsvFile(fresh());
  expect(log().match(/csv\.test\.ts:\d+ .*"\+47 \d".*escapeFormulas: false/g)).toHaveLength(1);
});

test.each([
  [
    'no quoting',
    'a\tb\n1\t"x\n2\t5"\n',
    { quote: '' },
    [
      { a: '1', b: '"x' },
      { a: '2', b: '5"' },
    ],
  ],
  ['escapes', 'a,b\n"5\\" C:\\\\","\\n""x"\n', { escape: '\\' }, [{ a: '5" C:\\', b: '\\n"x' }]],
  ['marks for null', 'a,b\nNA,\n', { nullValue: 'NA' }, [{ a: null, b: '' }]],
  ['a short row', 'a,b\n1\n', { allowMissingColumns: true }, [{ a: '1', b: null }]],
  [
    'a column that the header lacks',
    'Title\na;b\n1;2\n',
    { columns: { a: 'number', c: 'date' }, allowMissingColumns: true },
    [{ a: 1, c: null }],
  ],
  ['quoted empty cells', 'a\n""\n\n" "\r\n""', {}, [{ a: '' }, { a: ' ' }, { a: '' }]],
  ['a row of quoted empty cells', 'a,b\n"",\n,\n', {}, [{ a: '', b: '' }]],
  ['only quoted empty cells', '""\n""\n', { header: false }, [{ _c0: '' }, { _c0: '' }]],
])('a file with %s', async (_name, content, options, rows) => {
  expect(await read(content, options)).toEqual(rows);
});

test('a byte of a Shift JIS character is no escape', async () => {
  const endsWithBackslashByte = Buffer.from([0x95, 0x5c]);
  const content = Buffer.concat([Buffer.from('a,b\n"'), endsWithBackslashByte, Buffer.from('",1\nx,2\n')]);
  expect(await read(content, { encoding: 'shift_jis', escape: '\\', minPartitions: 9 })).toEqual([
    { a: '表', b: '1' },
    { a: 'x', b: '2' },
  ]);
});

test('a saved row of nulls comes back', async () => {
  for (const columns of [{ a: 'number' }, { a: 'number', b: 'number' }]) {
    const rows = [null, 1, null].map((value) => Object.fromEntries(Object.keys(columns).map((name) => [name, value])));
    const out = fresh();
    await sc.parallelize(rows, 1).saveAsCsvFile(out);
    expect(await sc.csvFile(out, { columns }).collect()).toEqual(rows);
  }
});

test('a column that a header lacks is warned of once, and a short row is not', async () => {
  const log = watchLog();
  const own = await contextForTest({}, 'local[1]');
  const folder = tree({ 'a.csv': 'ID,total\n1\n', 'b.csv': 'ID,total\n2,3\n' });
  const readAs = (columns) => own.csvFile(folder, { columns, allowMissingColumns: true }).collect();
  await readAs({ id: 'number', total: 'number' });
  expect(log()).not.toMatch(/has no column/);
  await readAs({ id: 'number', totl: 'number' });
  expect(log().match(/has no column totl, .* It has "ID", "total"/g)).toHaveLength(1);
});

test('what a reader cuts or passes over is warned of', async () => {
  const log = watchLog();
  const own = await contextForTest({}, 'local[1]');
  const path = write('a.csv', 't,n\n2024-03-01 10:00:00.123456+00,1\n,\n');
  const times = own.csvFile(path, { columns: { t: 'date' } });
  expect(await times.collect()).toEqual([{ t: new Date('2024-03-01T10:00:00.123Z') }]);
  expect(log()).toMatch(/cut to milliseconds/);
  expect(log()).toContain(`${path} has lines that hold only delimiters`);
  expect(await own.csvFile(write('b.csv', 'a,b\n,\n1,2\n')).count()).toBe(1);
  expect(log().match(/only delimiters/g)).toHaveLength(1);
  expect(await own.csvFile(write('a.tsv', 'a\tb\n1\t"x\n2\t5"\n')).count()).toBe(1);
  expect(log()).toMatch(/looks like several rows.*quote: ''/);
});
