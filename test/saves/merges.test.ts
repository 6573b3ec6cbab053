// A job reads a table, and replaces some of its partitions.
import { symlinkSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { col, SparkSession } from 'brazier/sql';
import { typedPartitionOf } from '../../dist/runtime/driver/commit/partition-layout.js';
import { bucket, disk } from './drivers.js';
import { forEachStep, nthStep } from './scenarios.js';

const places = { disk: disk(), S3: bucket() };
const quiet = { 'spark.ui.enabled': false, 'spark.log.level': 'off', 'spark.task.maxFailures': 1 };
const spark = await SparkSession.create({ master: 'local[2]', conf: { ...quiet, ...(await places.S3.s3.listen()) } });
const sc = spark.sparkContext;
afterAll(() => spark.stop());

const schema = { id: 'int', day: 'string' };
const inPlace = { mode: 'overwritePartitions', partitionBy: 'day' };
const rowsOf = (text) => text.split(' ').map(([day, id]) => ({ id: Number(id), day }));
const frameOf = (text) => spark.createDataFrame(rowsOf(text), schema);
const textOf = (rows) =>
  rows
    .map(({ day, id }) => day + id)
    .sort()
    .join(' ');
const contentOf = async (folder) => textOf(await sc.jsonFile(folder).collect());

/** Each way of reading gives a function that merges late rows into the table, as it was when it was listed. */
const readers = {
  async DataFrame(folder) {
    const table = spark.read.json(folder, { schema });
    await table.columns();
    return (late, options) => {
      const touched = table.where(col('day').isin(rowsOf(late).map(({ day }) => day)));
      return touched.unionByName(frameOf(late)).write.json(folder, { ...inPlace, ...options });
    };
  },
  async RDD(folder) {
    const table = sc.jsonFile(folder);
    await table.getNumPartitions();
    return (late, options) => {
      const days = rowsOf(late).map(({ day }) => day);
      const touched = table.filter(({ day }) => days.includes(day));
      return touched.union(sc.parallelize(rowsOf(late), 1)).saveAsJsonFile(folder, { ...inPlace, ...options });
    };
  },
};

function tableIn(place) {
  const folder = place.fresh();
  place.put(`${folder}/_SUCCESS`, '');
  for (const { id, day } of rowsOf('a1 a2 b3')) place.put(`${folder}/day=${day}/part-0000${id}.json`, `{"id":${id}}\n`);
  return folder;
}

describe.each(Object.keys(places))('on %s', (name) => {
  const place = places[name];

  describe.each(Object.keys(readers))('a merge of a %s', (kind) => {
    const read = readers[kind];

    test('replaces the partitions that it reads, while another save changes others', async () => {
      const folder = tableIn(place);
      const merge = await read(folder);
      place.put(`${folder}/day=b/part-00009.json`, '{"id":9}\n');
      await merge('a4 c5');
      expect(await contentOf(folder)).toBe('a1 a2 a4 b3 b9 c5');
      expect(place.leftovers(folder)).toEqual([]);
    });

    test.each([
      ['added to its partition', 'a', 'a1 a2 a9 b3'],
      ['made its partition', 'c', 'a1 a2 b3 c9'],
    ])('fails if another save has %s', async (_, day, expected) => {
      const folder = tableIn(place);
      const merge = await read(folder);
      place.put(`${folder}/day=${day}/part-00009.json`, '{"id":9}\n');
      await expect(merge(`${day}4`)).rejects.toMatchObject({ code: 'INPUT_CHANGED' });
      expect(await contentOf(folder)).toBe(expected);
      expect(place.leftovers(folder)).toEqual([]);
    });
  });

  test('after a kill at any step of the commit, the rerun reads the table and gives each row once', async () => {
    const merged = { 'day=a/': ['{"id":1}\n{"id":2}\n', '{"id":4}\n'], 'day=c/': ['{"id":5}\n'] };
    const steps = await forEachStep(async (step) => {
      const folder = tableIn(place);
      const victim = await place.driver();
      const save = () => victim.save(folder, 'overwritePartitions', merged, { commitId: 1 });
      if (!(await victim.haltAt(nthStep(step), save))) return false;
      place.markKilled(folder);
      const merge = await readers[step % 2 === 0 ? 'RDD' : 'DataFrame'](folder);
      await merge('a4 c5', { commitId: 1 });
      expect(await contentOf(folder), victim.steps.at(-1)).toBe('a1 a2 a4 b3 c5');
      expect(place.leftovers(folder)).toEqual([]);
      return true;
    });
    expect(steps).toBeGreaterThan(5);
  });
});

describe('a merge', () => {
  const place = places.disk;

  test('of Parquet works through a shuffle, and fails once its listing is out of date', async () => {
    const folder = place.fresh();
    await frameOf('a1 a2 b3').write.parquet(folder, { partitionBy: 'day' });
    const table = spark.read.parquet(folder);
    await table.unionByName(frameOf('a2 a4')).dropDuplicates(['id']).write.parquet(folder, inPlace);
    await expect(table.write.parquet(folder, inPlace)).rejects.toThrow(/replaced it since, read its folder again/);
    expect(textOf(await spark.read.parquet(folder).collect())).toBe('a1 a2 a4 b3');
  });

  test.each([
    ['a checkpoint', (folder) => spark.read.json(folder, { schema }).localCheckpoint()],
    ['a cached RDD', (folder) => sc.jsonFile(folder).cache().toDF(schema)],
    ['a glob', (folder) => spark.read.json(`${folder}/day=*/*.json`, { schema }).cache()],
    [
      'a link',
      (folder) => {
        symlinkSync(folder, `${folder}-link`);
        return spark.read.json(`${folder}-link`, { schema }).cache();
      },
    ],
  ])('that reads through %s notices that its partition was replaced', async (_, read) => {
    const folder = tableIn(place);
    const table = read(folder);
    await table.count();
    await frameOf('a9').write.json(folder, inPlace);
    await expect(table.write.json(folder, inPlace)).rejects.toMatchObject({ code: 'INPUT_CHANGED' });
    expect(await contentOf(folder)).toBe('a9 b3');
  });

  test('into a table that was empty notices its first rows', async () => {
    const folder = place.fresh();
    place.put(`${folder}/_SUCCESS`, '');
    const merge = await readers.DataFrame(folder);
    await merge('a1');
    await expect(merge('a2')).rejects.toMatchObject({ code: 'INPUT_CHANGED' });
  });

  test('does not bring back the rows of a table that was emptied meanwhile', async () => {
    const folder = tableIn(place);
    const table = spark.read.json(folder, { schema }).cache();
    await table.count();
    await sc.emptyRDD().saveAsJsonFile(folder, { mode: 'overwrite' });
    await expect(table.write.json(folder, inPlace)).rejects.toMatchObject({ code: 'INPUT_CHANGED' });
  });

  test('that would write a partition under another spelling is refused', async () => {
    const folder = place.fresh();
    place.put(`${folder}/day=01/part-00000.json`, '{"id":1}\n');
    const asNumber = spark.read.json(folder, { schema: { id: 'int', day: 'int' } });
    await expect(asNumber.write.json(folder, inPlace)).rejects.toThrow(/add .*day=1 beside .*day=01/);
    await spark.read.json(folder, { schema }).write.json(folder, inPlace);
    expect(await sc.jsonFile(folder).collect()).toEqual([{ id: 1, day: '01' }]);
  });

  test('by append reads its folder after a kill, too', async () => {
    const folder = tableIn(place);
    const victim = await place.driver();
    const isLastStep = (_, step) => /^rename .*_temporary.* .*_SUCCESS$/.test(step);
    await victim.haltAt(isLastStep, () => victim.save(folder, 'append', { 'day=a/': ['{"id":4}\n'] }));
    place.markKilled(folder);
    const unseen = frameOf('a1 a4').join(spark.read.json(folder, { schema }), 'id', 'anti');
    await unseen.write.json(folder, { mode: 'append', partitionBy: 'day' });
    expect(await contentOf(folder)).toBe('a1 a2 a4 b3');
  });
});

test.each([
  ['01', '1', true],
  ['1.50', '1.5', true],
  ['TRUE', 'true', true],
  ['2031-01-02', '2031-01-02T00%3A00%3A00.000Z', true],
  ['10', '1', false],
  ['-1', '1', false],
  ['9007199254740993', '9007199254740992', false],
  ['2031-01-02', '2031-01-02 00%3A01', false],
])('the partitions %s and %s have the same value: %s', (a, b, isSame) => {
  expect(typedPartitionOf('/t', `/t/k=${a}/part`) === typedPartitionOf('/t', `/t/k=${b}/part`)).toBe(isSame);
});
