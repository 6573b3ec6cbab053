import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brazier, folderOf, linesOf } from '../support/command.js';
import { endOf, openTerminal, PATIENCE } from '../support/terminal.js';

function openShell(folder) {
  const { close, screen, shows, press, resize } = openTerminal(folder, 'shell', '--master', 'local[1]');
  /** Types a line, and gives what the shell answers before its next prompt. */
  const enter = async (line) => {
    await shows(/(brazier>|\.\.\.)$/);
    const before = screen();
    const after = () => screen().slice(before.length).split('\n');
    press('-l', `${line}\r`);
    await expect.poll(() => after().slice(1).at(-1), PATIENCE).toMatch(/^(brazier>| +\.\.\.)$/);
    return after().slice(1, -1).join('\n');
  };
  return { close, enter, press, resize, shows };
}

test('at a terminal: read, count, take the first, filter by an earlier variable, cache, and count twice', async () => {
  const folder = folderOf({ 'poem.txt': 'the fire\nthe coal\nand fire again\nash\n' });
  const { enter, press, shows } = openShell(folder);

  expect(await enter('.help')).toContain('Ctrl-D or .exit leaves');
  await enter("const lines = sc.textFile('poem.txt')");
  expect(await enter('await lines.count()')).toBe('4');
  expect(await enter('await lines.first()')).toBe("'the fire'");
  await enter("const wanted: string = 'fire'");
  await enter("const seen = sc.longAccumulator('seen')");
  await enter('const matching = lines.filter((line) => {');
  await enter('seen.add(1); return line.includes(wanted) }).cache()');
  expect(await enter('await matching.count()')).toBe('2');
  expect(await enter('await matching.count()')).toBe('2');
  expect(await enter('seen.value'), 'the second count reads the cache').toBe('4');

  expect(await enter('misspelt')).toContain('ReferenceError: misspelt is not defined');
  press('matching.cou', 'Tab');
  await shows(/matching\.count$/);
  press('C-c');

  await shows(/brazier>$/);
  press(
    '-l',
    "await lines.foreach(() => { process.getBuiltinModule('fs').writeFileSync('spin', 'yes'); for (;;); })\r",
  );
  await expect.poll(() => readFileSync(join(folder, 'spin'), 'utf8'), PATIENCE).toBe('yes');
  press('C-c');
  await shows(/Interrupted\.[^]*brazier>$/);
  expect(await enter('await lines.count()'), 'Ctrl-C has freed the only slot').toMatch(/^4$/m);

  press('C-d');
  await shows(/^exit code 0/m);
  expect(readFileSync(join(folder, '.brazier_history'), 'utf8')).toContain('await lines.first()');
});

test('during a job, a resized terminal gets its progress bar again, and a closed one ends the shell', async () => {
  const { close, enter, press, resize, shows } = openShell(folderOf());
  const pid = Number(await enter('process.pid'));
  await shows(/brazier>$/);
  press('-l', 'await sc.range(0, 1).foreach(() => { for (;;); })\r');
  await shows(/ ░{40} 0\/1/);
  resize(60);
  await shows(/ ░{10,39} 0\/1/);
  close();
  await endOf(pid);
});

const pipe = (input, files = {}) => brazier(['shell', '--master', 'local[1]'], { input, cwd: folderOf(files) });

test('piped lines may import, declare, declare again and continue a chain', async () => {
  const input = `
    import { basename } from 'node:path'
    import { twice } from './twice.ts'
    class Box { constructor(readonly size: number) {} }
    function sizeOf(path: string) { return twice(basename(path).length) + extra }
    const { extra } = { extra: 1 }
    export const extra = 100
    export interface Sized { size: number }
    await sc.parallelize(['/a/bc'])
      .map((path) => new Box(sizeOf(path)))
      .collect()
    \`two
lines\`.length
    { a: 1 }`;
  const lines = await linesOf(pipe(input, { 'twice.ts': 'export const twice = (n: number) => 2 * n;' }));
  expect(lines).toEqual(['[ Box { size: 104 } ]', '9', '{ a: 1 }']);
});

test('piped statements may span lines and comments, and a context shows no secret', async () => {
  const input = `
    { a: 1,
      b: { c: 2 }
    }
    await sc.range(0, 3)
      // doubled
      .map((n) => 2 * n)
      .sum()
    if (false) console.log('if')
    else console.log('else')
    { console.log('a block'); }
    sc
    sc.range(0, 3).setName('three')`;
  expect(await linesOf(pipe(input))).toEqual([
    '{ a: 1, b: { c: 2 } }',
    '6',
    'else',
    'a block',
    'SparkContext (shell on local[1])',
    expect.stringMatching(/^RDD \d+ \(three at /),
  ]);
});

test.each([
  ['1\nthrow new Error("stop here")\n2', /stop here/],
  ['1\nexport default 2', /nothing to export to/],
  ['1\n[2,', /ends in the middle of a statement/],
])('the piped script %j stops at its first failure', async (input, cause) => {
  expect(await pipe(input)).toEqual({ code: 1, stdout: '1\n', stderr: expect.stringMatching(cause) });
});

test('spark and the SQL functions are defined, and a DataFrame is printed as a table', async () => {
  const input = `
    const shops = spark.read.csv('shops.csv')
    shops.select(upper(col('city')).alias('city'))
    isNaN('x')`;
  const lines = await linesOf(pipe(input, { 'shops.csv': 'city\nOslo\n' }));
  expect(lines).toEqual(['+----+', '|city|', '+----+', '|OSLO|', '+----+', 'true']);
});
