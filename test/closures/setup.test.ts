import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { TaskContext } from 'brazier';
import { contextForTest, scratch, watchLog } from '../files/support.js';
import { folderOf, linesOf } from '../support/command.js';
import { bothMasters, brazierRun } from './support.js';

const masters = await bothMasters();
const { fresh } = scratch();

describe.each(masters)('on $master', ({ master, conf }) => {
  test('each set-up runs once in every slot, in order, also in a slot that starts later', async () => {
    const sc = await contextForTest({ ...conf, 'spark.task.maxFailures': 2 }, master);
    const seen = () =>
      sc
        .range(0, 4, 1, 4)
        .map(() => globalThis.setups)
        .collect();
    expect(await seen()).toEqual(Array(4).fill(undefined));

    globalThis.setups = '';
    expect(sc.setup(() => (globalThis.setups = `${globalThis.setups ?? ''}a`))).toBe('a');
    expect(await seen()).toEqual(Array(4).fill('a'));
    await sc.setup(async () => (globalThis.setups += await Promise.resolve('b')));
    expect([globalThis.setups, ...(await seen())]).toEqual(Array(5).fill('ab'));

    // The first attempt of each task ends its slot's thread, so new slots run the second ones.
    const inNewSlot = () => (TaskContext.get().attemptNumber() === 0 ? process.exit(1) : globalThis.setups);
    expect(await sc.range(0, 2, 1, 2).map(inNewSlot).collect()).toEqual(['ab', 'ab']);
  });
});

test('a set-up that fails on an executor fails the job, with its line', async () => {
  const sc = await contextForTest({}, 'local[1]');
  sc.setup(() => TaskContext.get() && JSON.parse('{'));
  await expect(sc.range(1).count()).rejects.toThrow(/sc\.setup at setup\.test\.ts:\d+ failed on an executor/);
});

test("a set-up is part of a checkpoint's fingerprint", async () => {
  const conf = { 'spark.checkpoint.dir': fresh(), 'spark.log.level': 'info' };
  const logged = watchLog();
  const runWith = async (unit) => {
    const sc = await contextForTest(conf, 'local[1]');
    sc.setup(() => (globalThis.unit = unit));
    const units = sc.range(1).map(() => globalThis.unit);
    return units
      .checkpoint({ name: 'units' })
      .first()
      .finally(() => sc.stop());
  };
  expect([await runWith('m'), await runWith('m'), await runWith('ft')]).toEqual(['m', 'm', 'ft']);
  expect(logged().match(/Computing|Reusing/g)).toEqual(['Computing', 'Reusing', 'Computing']);
});

test("the code of a loaded module, and of what it imports, is part of a checkpoint's fingerprint", async () => {
  const folder = folderOf({
    'cache.ts': `import { unit } from './unit.js'; export const cache = new WeakMap([[Object, unit]]);`,
    'main.ts': `import { SparkContext } from 'brazier';
      import { cache } from './cache.js';
      await using sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
      sc.setCheckpointDir('checkpoints');
      console.log(await sc.range(1).map(() => cache.get(Object) + ' ' + Math.random()).checkpoint({ name: 'units' }).first());`,
  });
  const runWith = async (source) => {
    writeFileSync(join(folder, 'unit.ts'), source);
    const [line] = await linesOf(brazierRun(folder, 'main.ts'));
    return line;
  };
  const first = await runWith(`export const unit = 'm';`);
  expect(await runWith(`// A comment changes nothing.\nexport const unit: string = 'm';`)).toBe(first);
  expect(await runWith(`export const unit = 'ft';`)).toMatch(/^ft /);
});
