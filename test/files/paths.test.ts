import { relative } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { listInputs } from '../../dist/runtime/shared/file-systems/list-inputs.js';
import { duckdb } from '../support/duckdb.js';
import { scratch, startContext } from './support.js';

const sc = await startContext({ 'spark.log.level': 'off' });
afterAll(() => sc.stop());
const { tree } = scratch();

/** Makes empty files, and gives those that the paths name from within the folder `from`. */
async function listed(names, list, from = '') {
  const root = tree(Object.fromEntries(names.map((name) => [name, ''])));
  const files = await listInputs({ list, base: from ? `${root}/${from}` : root, recursive: true }, sc.engine.settings);
  return files.map(({ path }) => relative(root, path));
}

describe('only what the user wrote as a pattern is one', () => {
  const folders = [
    'Hill, Vale',
    'a,b,c',
    'data [old]',
    '[2031-01]',
    '{old}',
    'x {1,2}',
    'half{',
    'what?',
    'a*',
    'a\\b',
  ];
  const lookalikes = ['Hill', 'a', 'data o', 'old', 'x 1', 'whats', 'ab'];
  const names = [...folders, ...lookalikes].map((folder) => `in/${folder}/1.csv`);

  test.each(folders)('a folder named %s', async (folder) => {
    const file = `in/${folder}/1.csv`;
    expect(await listed(names, `in/${folder}/*.csv`)).toEqual([file]);
    expect(await listed(names, [`*/${folder}/?.csv`])).toEqual([file]);
    expect(await listed(names, '*.csv', `in/${folder}`)).toEqual([file]);
    expect(await listed(names, `in/${folder}/*.csv,in/ab`)).toEqual([file, 'in/ab/1.csv']);
  });

  test.each([
    ['a,1*', ['a,1.txt']],
    ['*/Hill, Vale/*', ['x/Hill, Vale/c.txt']],
    [
      ['a,1.txt', 'b.*'],
      ['a,1.txt', 'b.txt'],
    ],
    ['{b.txt,x/*/c.txt}', ['b.txt', 'x/Hill, Vale/c.txt']],
    ['**/*.txt', ['*.txt', 'a,1.txt', 'b.txt', 'x/Hill, Vale/c.txt']],
    ['b.txt,,b.txt,', ['b.txt', 'b.txt']],
  ])('%j', async (list, files) => {
    expect(await listed(['*.txt', 'a,1.txt', 'b.txt', 'x/Hill, Vale/c.txt'], list)).toEqual(files);
  });

  test('a missing path among several, and an empty array, are errors', async () => {
    await expect(listed(['a'], 'a,b')).rejects.toThrow(/does not exist: .*\/b$/);
    await expect(listed(['a'], [])).rejects.toThrow(/array of paths is empty/);
  });
});

test("Hadoop's folder markers are no files", async () => {
  const names = ['t/day=1_$folder$', 't/day=1/a.csv'];
  for (const list of ['t', 't/*', 't/**']) expect(await listed(names, list)).toEqual(['t/day=1/a.csv']);
});

test.each([
  ['Delta', 'lake/t/_delta_log/0.json', 'lake/t/day=1'],
  ['Iceberg', 'lake/t/metadata/v1.metadata.json', 'lake/t/data/day=1'],
  ['Hudi', 'lake/t/2031/.hoodie_partition_metadata', 'lake/t/2031'],
])('a %s table is refused, and a glob of its files is read', async (format, marker, partition) => {
  const names = [marker, `${partition}/a.parquet`];
  for (const list of ['lake/t', 'lake', 'lake/*', partition]) await expect(listed(names, list)).rejects.toThrow(format);
  expect(await listed(names, 'lake/t/**/*.parquet')).toEqual([`${partition}/a.parquet`]);
});

describe.each(['csv', 'json', 'parquet'])('key=value folders of %s files', (format) => {
  const read = (path, options = {}) => sc[`${format}File`](path, options).collect();
  async function folderWith(...folders) {
    const root = tree(Object.fromEntries(folders.map((folder) => [`${folder}/.keep`, ''])));
    for (const folder of folders) {
      await duckdb(`COPY (SELECT 'own' id) TO '${root}/${folder}/a.${format}' (FORMAT ${format})`);
    }
    return root;
  }

  test("replace a file's column only if they are below the given path", async () => {
    const root = await folderWith('id=7/run=1');
    for (const path of ['id=7', 'id=7/run=1', 'id=7/*/a.*', `id=7/run=1/a.${format}`]) {
      expect(await read(`${root}/${path}`)).toEqual([{ id: 'own', run: '1' }]);
    }
    expect(await read(root)).toEqual([{ id: '7', run: '1' }]);
  });

  test('have the types of partitionColumns', async () => {
    const root = await folderWith('n=2/day=2031-04-03', 'n=__HIVE_DEFAULT_PARTITION__');
    expect(await read(root, { partitionColumns: { n: 'bigint', day: 'date' } })).toEqual([
      { id: 'own', n: 2n, day: new Date('2031-04-03') },
      { id: 'own', n: null, day: null },
    ]);
    await expect(read(root, { partitionColumns: { day: 'number' } })).rejects.toThrow(/folder of day, "2031-04-03"/);
    await expect(read(root, { partitionColumns: { dya: 'date' } })).rejects.toThrow(/no file is in a folder dya=/);
  });
});

test('a typed CSV column comes from the file, or from an outer folder if the file lacks it', async () => {
  const folder = `${tree({ 'id=7/a.csv': 'ID,n\n1,2\n', 'id=7/b.csv': 'n\n3\n' })}/id=7`;
  const columns = { id: 'number', n: 'number' };
  const rows = [
    { id: 1, n: 2 },
    { id: 7, n: 3 },
  ];
  expect(await sc.csvFile(folder, { columns }).collect()).toEqual(rows);
  expect(await sc.csvFile(folder, { columns, header: false, skipRows: 1 }).collect()).toEqual(rows);
});
