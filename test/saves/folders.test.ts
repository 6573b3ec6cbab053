// What a save does with the folder that it finds.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { contextForTest, filesIn, scratch, watchLog } from '../files/support.js';
import { BRAZIER, brazier, folderOf, linesOf, OBEYING_FILE_MODES, start } from '../support/command.js';
import { duckdb } from '../support/duckdb.js';

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off', 'spark.files.lockTimeout': '200ms' };
const spark = await SparkSession.create({ master: 'local[2]', conf });
const sc = spark.sparkContext;
afterAll(() => spark.stop());
const { fresh, tree } = scratch();
const sorted = async (rdd) => (await rdd.collect()).map((row) => JSON.stringify(row)).sort();
const contentsOf = (folder) =>
  filesIn(folder)
    .filter((name) => name.startsWith('part-'))
    .map((name) => readFileSync(join(folder, name), 'utf8'));

describe('partitions', () => {
  test.each(['append', 'overwritePartitions'])('%s refuses another layout, in every format', async (mode) => {
    for (const format of ['Json', 'Csv', 'Parquet', 'Object']) {
      const out = fresh();
      const rows = sc.parallelize([{ a: 1, b: 2, n: 3 }], 1);
      await rows[`saveAs${format}File`](out, { partitionBy: ['a', 'b'] });
      const before = filesIn(out);
      for (const partitionBy of [['b', 'a'], ['a'], ['n']]) {
        const refusal = `is partitioned by a, b, as ${out}/a=1/b=2/part-00000`;
        await expect(rows[`saveAs${format}File`](out, { mode, partitionBy })).rejects.toThrow(refusal);
      }
      expect(filesIn(out)).toEqual(before);
    }
  });

  test('append does not mix partitioned files with others, and passes over a README', async () => {
    const append = (out, partitionBy) =>
      sc.parallelize([{ a: 1, n: 2 }]).saveAsJsonFile(out, { mode: 'append', partitionBy });
    await expect(append(tree({ 'rows.json': '{}' }), 'a')).rejects.toThrow(/is not partitioned/);
    const partitioned = tree({ 'a=2/rows.json': '{}', README: 'Sales' });
    await expect(append(partitioned, [])).rejects.toThrow(/this save is not partitioned/);
    await append(partitioned, 'a');
    expect(readdirSync(partitioned).sort()).toEqual(['README', '_SUCCESS', 'a=1', 'a=2']);
  });

  test('overwritePartitions replaces every spelling of a value, and no other value', async () => {
    const spellings = ['Paris, TX', 'Paris%2c%20TX', 'S%C3%A3o Paulo', 'Paris+TX'];
    const out = tree(Object.fromEntries(spellings.map((city) => [`the%20city=${city}/old.json`, '{"n":1}\n'])));
    const rows = ['Paris, TX', 'São Paulo'].map((city) => ({ 'the city': city, n: 2 }));
    await sc.parallelize(rows).saveAsJsonFile(out, { mode: 'overwritePartitions', partitionBy: 'the city' });
    const saved = sc.jsonFile(out).map((row) => `${row['the city']} ${row.n}`);
    expect((await saved.collect()).sort()).toEqual(['Paris+TX 1', 'Paris, TX 2', 'São Paulo 2']);
  });
});

describe('Parquet schemas', () => {
  const save = (out, rows, options) => sc.parallelize(rows, 1).saveAsParquetFile(out, { mode: 'append', ...options });

  test.each([
    [{ v: 1 }, { v: 'one' }, 'v has the type floating-point number in .*, and string in this save'],
    [{ v: 1n }, { v: 1.5 }, 'v has the type integer'],
    [{ v: { w: [true] } }, { v: { w: [1] } }, 'v.w\\[\\] has the type boolean'],
    [{ v: [1] }, { v: 1 }, 'v has the type list'],
  ])('%o conflicts with %o', async (first, second, problem) => {
    const out = fresh();
    await save(out, [first]);
    await expect(save(out, [second])).rejects.toThrow(new RegExp(`schemas conflict. Column ${problem}`));
    expect(await sc.parquetFile(out).collect()).toEqual([first]);
  });

  test('a column may be added, widened or all null, and is then held to its type', async () => {
    const out = fresh();
    await save(out, [{ id: 1, note: null }], { schema: { id: 'int', note: 'string' } });
    await save(out, [{ id: 2n, note: 1.5, added: true }]);
    await save(out, [{ id: null, note: null }]);
    await expect(save(out, [{ added: 'yes' }])).rejects.toThrow(/Column added/);
  });

  test('overwritePartitions compares only with the partitions that stay', async () => {
    const out = fresh();
    const options = { mode: 'overwritePartitions', partitionBy: 'day' };
    await save(out, [{ day: 1, v: 1 }], options);
    await save(out, [{ day: 1, v: 'one' }], options);
    await expect(save(out, [{ day: 2, v: 2 }], options)).rejects.toThrow(/schemas conflict/);
  });

  test('Parquet is not added to a damaged Parquet file', async () => {
    await expect(save(tree({ 'part-00000.parquet': 'a\n1\n' }), [{ a: 1 }])).rejects.toThrow(
      /no readable Parquet file/,
    );
  });

  test('a conflict in a file that the save does not look at is refused by the readers', async () => {
    const [out, odd] = [fresh(), fresh()];
    await save(out, [{ v: 1 }]);
    await save(odd, [{ v: '1.5' }]);
    const fileIn = (folder) =>
      join(
        folder,
        filesIn(folder).find((name) => name.endsWith('.parquet')),
      );
    const original = fileIn(out);
    for (let copy = 0; copy < 70; copy++) cpSync(original, join(out, `part-${10_000 + copy}.parquet`));
    cpSync(fileIn(odd), join(out, 'imported'));
    await save(out, [{ v: 2 }]);
    await expect(sc.parquetFile(out).collect()).rejects.toThrow(/Column v has the type .* string in \S+imported/);
    await expect(spark.read.parquet(out).collect()).rejects.toThrow(/imported/);
    await expect(spark.read.parquet(out, { schema: { v: 'number' } }).collect()).rejects.toThrow(/imported/);
  });

  test("DuckDB's files are compared too, and DuckDB reads the folder afterwards", async () => {
    const out = fresh();
    mkdirSync(out, { recursive: true });
    const row = `1 AS day, 1::INT AS id, ['a'] AS tags, 1.5::DECIMAL(9,2) AS price`;
    await duckdb(`COPY (SELECT ${row}) TO '${out}' (FORMAT parquet, PARTITION_BY (day))`);
    const schema = { day: 'int', id: 'int', tags: ['string'], price: 'decimal(9,2)' };
    const rows = [{ day: 2, id: 2, tags: ['b'], price: '2.5' }];
    const otherScale = { schema: { ...schema, price: 'decimal(9,3)' }, partitionBy: 'day' };
    await expect(save(out, rows, otherScale)).rejects.toThrow(/price has the type decimal of scale 2/);
    await save(out, rows, { schema, partitionBy: 'day', commitId: 'a' });
    expect(await duckdb(`SELECT id FROM read_parquet('${out}/*/*') ORDER BY id`)).toEqual([{ id: 1 }, { id: 2 }]);
  });
});

describe('a folder of two formats', () => {
  const FORMATS = ['Csv', 'Json', 'Parquet'];
  const pairs = FORMATS.flatMap((first) => FORMATS.filter((other) => other !== first).map((other) => [first, other]));

  test.each(pairs)('%s and then %s is refused as a whole, and read apart by globs', async (...formats) => {
    const out = fresh();
    for (const format of formats) {
      await sc.parallelize([{ format }], 1)[`saveAs${format}File`](out, { mode: 'append', compression: 'gzip' });
    }
    for (const format of formats) {
      const name = format.toLowerCase();
      await expect(sc[`${name}File`](out).collect()).rejects.toMatchObject({ code: 'BAD_FILE' });
      await expect(spark.read[name](out).collect()).rejects.toThrow(/part-00000/);
      expect(await sc[`${name}File`](`${out}/*.${name}*`).collect()).toEqual([{ format }]);
    }
  });

  test('gets a warning from the save that mixes them', async () => {
    const rows = (await contextForTest()).parallelize([{ day: 1, n: 2 }], 1);
    const [out, logged] = [fresh(), watchLog()];
    await rows.saveAsParquetFile(out, { partitionBy: 'day' });
    await rows.saveAsJsonFile(out, { partitionBy: 'day', mode: 'overwritePartitions' });
    expect(logged()).toBe('');
    await rows.saveAsCsvFile(out, { partitionBy: 'day', mode: 'append' });
    expect(logged()).toMatch(/adds .csv files beside \S+.json, so no reader can read the whole folder/);
  });
});

describe('the columns of CSV parts', () => {
  const reordered = sc.parallelize(
    [
      { a: 1, b: 2 },
      { b: 4, a: 3 },
    ],
    2,
  );
  const different = sc.parallelize(
    [
      { a: 1, b: 2 },
      { a: 3, c: 4 },
    ],
    2,
  );

  test.each([
    [true, ['a,b\n1,2\n', 'a,b\n3,4\n']],
    [false, ['1,2\n', '3,4\n']],
  ])('have one order, with header %s', async (header, contents) => {
    const out = fresh();
    await reordered.saveAsCsvFile(out, { header });
    expect(contentsOf(out)).toEqual(contents);
    expect(readdirSync(out)).toHaveLength(3);
  });

  test('may differ only under a header', async () => {
    const out = fresh();
    await expect(different.saveAsCsvFile(out, { header: false })).rejects.toThrow(/With no header.*Set columns/);
    await different.saveAsCsvFile(out);
    expect(contentsOf(out)).toEqual(['a,b\n1,2\n', 'a,c\n3,4\n']);
  });
});

test('a save whose commitId is committed runs no job, also after an overwrite', async () => {
  const out = fresh();
  const calls = sc.longAccumulator();
  const save = (line, options) => {
    const counted = sc.parallelize([line], 1).map((text) => {
      calls.add(1);
      return text;
    });
    return counted.saveAsTextFile(out, options);
  };
  await save('a', { commitId: '../a=1' });
  await save('again', { commitId: '../a=1' });
  await expect(save('b', { commitId: 2 })).rejects.toThrow(/already exists/);
  await save('c', { mode: 'overwrite' });
  await save('again', { mode: 'append', commitId: '../a=1' });
  await save('d', { mode: 'append', commitId: 0 });
  await save('again', { mode: 'append', commitId: '0' });
  expect((await sc.textFile(out).collect()).sort()).toEqual(['c', 'd']);
  expect(calls.value).toBe(3);
  await expect(save('e', { commitId: '' })).rejects.toThrow(/commitId/);
});

test.each(['none', 'gzip'])(
  'a folder that is overwritten after it was listed is an error (%s)',
  async (compression) => {
    const out = fresh();
    await sc.parallelize(['old', 'old'], 2).saveAsTextFile(out, { compression });
    const listed = sc.textFile(out);
    await listed.getNumPartitions();
    await sc.parallelize(['newer', 'newer', 'newer'], 3).saveAsTextFile(out, { mode: 'overwrite', compression });
    await expect(listed.collect()).rejects.toThrow(/was changed after it was listed/);
  },
);

test("an empty folder is still refused in mode 'error', and a failed job leaves none", async () => {
  const out = fresh();
  await expect(
    sc
      .range(0, 1)
      .map(() => JSON.parse('no'))
      .saveAsTextFile(out),
  ).rejects.toThrow(/JSON/);
  mkdirSync(out);
  await expect(sc.range(0, 1).saveAsTextFile(out)).rejects.toThrow(/already exists/);
});

test('brazier recover removes the empty folder that a killed recovery has left', async () => {
  const out = fresh();
  mkdirSync(out, { recursive: true });
  await expect(sc.range(0, 1).saveAsTextFile(out)).rejects.toThrow(`brazier recover ${out}`);
  expect(await brazier(['recover', out])).toMatchObject({ code: 0 });
  await sc.range(0, 1).saveAsTextFile(out);
  expect(await sc.textFile(out).collect()).toEqual(['0']);
});

test('a folder that cannot hold a lock is an error, and no endless wait', async () => {
  const out = tree({ _brazier: 'a file' });
  await expect(sc.range(0, 1).saveAsTextFile(out, { mode: 'append' })).rejects.toThrow(`${out}/_brazier`);
});

describe('what a killed save of the first release has left', () => {
  const staged = { '_temporary-0123456789ab/3-0': 'staged\n' };

  test('is no empty input, and does not stop the rerun', async () => {
    const out = tree(staged);
    await expect(sc.textFile(out).count()).rejects.toThrow(/unfinished/);
    await sc.parallelize(['a'], 1).saveAsTextFile(out);
    expect(filesIn(out)).toEqual(['_SUCCESS', 'part-00000']);
  });

  test('does not hide the earlier rows, and goes with the next save', async () => {
    const out = tree({ ...staged, 'part-00000': 'old\n', _SUCCESS: '' });
    expect(await sc.textFile(out).collect()).toEqual(['old']);
    await sc.parallelize(['new'], 1).saveAsTextFile(out, { mode: 'append' });
    expect(readdirSync(out)).toHaveLength(3);
  });
});

describe('saves of format 1', () => {
  function copyOf(name) {
    const out = fresh();
    cpSync(join(import.meta.dirname, 'fixtures/version-1', name), out, { recursive: true });
    return out;
  }
  const rowsOf = (tag, days) => days.map((day) => JSON.stringify({ tag, day }));
  const editIntent = (out, edit) => {
    const path = join(
      out,
      filesIn(out).find((name) => name.includes('intent-')),
    );
    writeFileSync(path, edit(readFileSync(path, 'utf8')));
  };

  test.each([
    ['append', 'Took back', rowsOf('old', ['a', 'b'])],
    ['overwrite', 'Finished', rowsOf('new', ['a', 'c'])],
  ])('brazier recover settles an %s that was cut short', async (mode, words, rows) => {
    const out = copyOf(mode);
    await expect(sc.jsonFile(out).count()).rejects.toThrow(`brazier recover ${out}`);
    expect(await brazier(['recover', out])).toMatchObject({ code: 0, stdout: expect.stringContaining(words) });
    expect(await sorted(sc.jsonFile(out))).toEqual(rows);
    expect(readdirSync(out).filter((name) => /^_(temporary|brazier$)/.test(name))).toEqual([]);
  });

  test('a commit id is remembered, and a rerun may read the folder that it recovers', async () => {
    const out = copyOf('append');
    const copyRows = (commitId) =>
      sc.jsonFile(out).saveAsJsonFile(out, { mode: 'append', partitionBy: 'day', commitId });
    await copyRows('old');
    expect(await sc.jsonFile(out).count()).toBe(2);
    await copyRows('new');
    expect(await sc.jsonFile(out).count()).toBe(4);
  });

  test.each([
    ['a later format', (text) => text.replace('"format":1', '"format":2'), /format 2/],
    ['a cut', (text) => text.slice(0, 99), /damaged/],
    ['a path outside the folder', (text) => text.replace('"path":"day=', '"path":"../day='), /damaged/],
  ])('an intent with %s is refused, and nothing is removed', async (_, edit, problem) => {
    const out = copyOf('append');
    editIntent(out, edit);
    const dataFiles = () => filesIn(out).filter((name) => !name.includes('lock-'));
    const before = dataFiles();
    await expect(sc.range(0, 1).saveAsTextFile(out, { mode: 'overwrite' })).rejects.toThrow(problem);
    expect(dataFiles()).toEqual(before);
  });
});

test('a save or a checkpoint in a folder that may not be written keeps the code, and says what to do', async () => {
  const main = `import { SparkContext } from 'brazier';
    await using sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
    const report = ({ code, message }) => console.log(code, message);
    await sc.range(1).saveAsTextFile('closed/out').catch(report);
    sc.setCheckpointDir('closed');
    await sc.range(1).checkpoint({ name: 'named' }).count().catch(report);`;
  const cwd = folderOf({ 'main.ts': main });
  mkdirSync(join(cwd, 'closed'), { mode: 0o555 });
  const [command, ...args] = [...OBEYING_FILE_MODES, process.execPath, BRAZIER, 'run', 'main.ts'];
  const explained = expect.stringMatching(/^EACCES .*closed.*Choose a folder that this user may write to/);
  expect(await linesOf(start(command, args, { cwd }).ended)).toEqual([explained, explained]);
});
