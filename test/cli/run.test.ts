import { expect, test } from 'vitest';
import { splitArguments } from '../../cli/command/launch-options.js';
import { brazier, folderOf, linesOf } from '../support/command.js';

const run = (files, ...args) => brazier(['run', ...args], { cwd: folderOf(files) });

test('a program of several files runs with nothing installed beside it', async () => {
  const files = {
    'main.ts': `
      import { SparkContext } from 'brazier';
      import { scale, Unit } from './lib/scale.js';
      import offset from './offset.cjs';
      import settings from './settings.json';
      await using sc = await SparkContext.create({ master: 'local[3]' });
      const scaled = await sc.parallelize(settings.numbers).map((n) => scale(n, Unit.Ten) + offset).collect();
      console.log(JSON.stringify([scaled, process.argv.slice(2), sc.master, sc.defaultParallelism]));`,
    'lib/scale.ts': 'export enum Unit { Ten = 10 }\nexport const scale = (n: number, unit: Unit): number => n * unit;',
    'offset.cjs': 'module.exports = 1;',
    'settings.json': '{ "numbers": [1, 2] }',
  };
  const options = ['--master', 'local[1]', 'main.ts', 'a b', '--conf', 'spark.default.parallelism=5', '--verbose'];
  const [line] = await linesOf(run(files, ...options));
  expect(JSON.parse(line)).toEqual([[11, 21], ['a b', '--verbose'], 'local[1]', 5]);
});

test('a program in the place of a command points to run', async () => {
  const stderr = expect.stringMatching(/unknown command 'main\.ts'\n.*brazier run FILE/);
  expect(await brazier(['main.ts'])).toEqual({ code: 1, stdout: '', stderr });
});

test('a CommonJS program runs, and its exit code is kept', async () => {
  const program = "console.log(typeof require('brazier').SparkContext); process.exitCode = 7;";
  expect(await run({ 'main.js': program }, 'main.js')).toMatchObject({ code: 7, stdout: 'function\n' });
});

const withContext = (line) => `import { SparkContext } from 'brazier';
  interface Dropped {
    byTheCompiler: true;
  }
  const sc = await SparkContext.create({ master: 'local[1]' });
  ${line}`;

test.each([
  ['a missing program', '', ['nothing.ts'], /no file nothing\.ts/],
  ['a syntax error', 'const a = ;', ['main.ts'], /Unexpected ";", at .*main\.ts:1:11/],
  ['a setting without a value', '', ['--conf', 'spark.ui.enabled', 'main.ts'], /--conf takes NAME=VALUE/],
  ['a mistyped setting', withContext(''), ['--conf', 'spark.ui.enable=false', 'main.ts'], /mean spark\.ui\.enabled/],
  ['a mistyped master', withContext(''), ['--master', 'locl[2]', 'main.ts'], /locl\[2\]/],
  ['a missing input', withContext("await sc.textFile('absent.txt').count();"), ['main.ts'], /absent\.txt/],
  [
    'a function that throws',
    withContext('await sc.parallelize([1]).map((n) => { throw new RangeError(`bad ${n}`); }).count();'),
    ['main.ts'],
    /bad 1[^]*main\.ts:6/,
  ],
])('%s fails with its cause, and without the frames of Brazier', async (_, program, args, cause) => {
  const { code, stderr } = await run({ 'main.ts': program }, ...args);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toContain('/dist/cli/');
  expect(code).toBe(1);
});

test('a file that cannot be a program is refused by its name', async () => {
  const { code, stderr } = await run({ 'main.tsx': '' }, 'main.tsx');
  expect([code, stderr]).toEqual([1, expect.stringContaining('main.tsx is no program: its name must end in')]);
});

test("after --, even --master is the program's", () => {
  expect(splitArguments(['a', '--conf=x=1', '--', '--master', 'mine', '--'], { conf: ['y=2'] })).toEqual({
    options: { master: undefined, conf: ['y=2', 'x=1'] },
    args: ['a', '--master', 'mine', '--'],
  });
});

test("a task's stack has the lines of the user's file, and what a slot prints as it closes is shown", async () => {
  const program = `import { executorLocal, SparkContext } from 'brazier';
    interface Dropped {
      line: number;
    }
    const local = executorLocal(() => 1, () => console.log('closed'));
    const check = (n: number) => { if (n > 0) throw new Error('boom'); };
    await using sc = await SparkContext.create({ master: 'local[1,1]' });
    await sc.range(0, 2).foreach((n) => {
      // A comment,

      // and a blank line.
      check(n * local.value);
    });`;
  const { stdout, stderr } = await brazier(['run', 'job.ts'], { cwd: folderOf({ 'job.ts': program }) });
  expect(stderr).toMatch(/boom\n +at check \(.*job\.ts:6:\d+\)\n +at .*job\.ts:12:/);
  expect(stdout).toContain('closed');
});
