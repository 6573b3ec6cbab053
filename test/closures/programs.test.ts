// These tests run whole programs, because what they check depends on how the program was loaded.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packProgram } from '../../dist/cli/program/pack.js';
import { BRAZIER, folderOf, linesOf, ROOT } from '../support/command.js';
import { MODULES_PROGRAM_RESULT, modulesProgram, resultIn } from '../support/modules-program.js';
import { bothMasters, brazierRun, node, projectOf } from './support.js';

const masters = await bothMasters();
const TSX = ['--import', join(ROOT, 'node_modules/tsx/dist/loader.mjs')];
const START = `import { SparkContext } from 'brazier';
  await using sc = await SparkContext.create({ master: 'local[1,1]', conf: { 'spark.ui.enabled': false } });`;

describe.each(masters)('on $master', ({ master, args }) => {
  test('modules are loaded, `this` travels, and tsconfig.json and sc.setup count', async () => {
    const folder = modulesProgram();
    // The cluster runs the archive of `brazier submit`, which has none of the files that tsconfig.json extends.
    const program = master === 'local[2]' ? 'src/main.ts' : join(folderOf(), 'program.tgz');
    if (program.endsWith('.tgz')) writeFileSync(program, await packProgram(join(folder, 'src/main.ts')));
    const { stdout, stderr } = await brazierRun(folder, ...args, program);
    expect(resultIn(stdout + stderr)).toEqual(MODULES_PROGRAM_RESULT);
    const loads = stderr.match(/A slot loaded \S+/g);
    expect(loads).toEqual(loads.map(() => expect.stringMatching(/lib\/services\.ts$/)));
    expect(loads.length).toBeLessThanOrEqual(2);
    expect(stderr).not.toContain('on the driver only');
  });
});

test('what must not be loaded is refused with the reason, and lost set-up gets a warning with its line', async () => {
  const folder = projectOf(
    {
      'package.json': '{ "type": "module" }',
      'circular.ts': `import { Socket } from 'node:net'; import './between.js'; export const reachesMain = new Socket();`,
      'between.ts': `import './main.js';`,
      'context.ts': `import { SparkContext } from 'brazier';
        export const sc = await SparkContext.create({ master: 'local[1,1]', conf: { 'spark.ui.enabled': false } });
        export const besideContext = new WeakMap();`,
      'indirect.ts': `import { SparkContext } from 'brazier';
        const open = () => SparkContext.getOrCreate(); await open(); export const hidesContext = new WeakMap();`,
      'state.ts': `export const holder = { inner: new WeakMap() }; export const client = Object.assign(new WeakMap(), { url: '' });
        let total = 0; export const count = () => ++total;
        export let late; export const open = () => { late = new WeakMap(); };
        export class Tally { total = 0; adder() { return (n) => (this.total += n); } }`,
      'node_modules/awaits/package.json': '{ "name": "awaits", "version": "1.0.0", "type": "module" }',
      'node_modules/awaits/index.js': 'await null; export const double = (n) => 2 * n;',
      'main.ts': `import { sc, besideContext } from './context.js';
        import dayjs from 'dayjs'; import { double } from 'awaits';
        import customParseFormat from 'dayjs/plugin/customParseFormat.js';
        import { reachesMain } from './circular.js';
        import { hidesContext } from './indirect.js';
        import { client, count, holder, late, open, Tally } from './state.js';
        dayjs.extend(customParseFormat);
        client.url = 'changed';
        open();
        const { inner } = holder;
        const iterator = [1].values();
        export const ofMain = new WeakMap();
        const cases = {
          reachesMain: () => !reachesMain, besideContext: () => !besideContext, hidesContext: () => !hidesContext,
          inner: () => !inner, ofMain: () => !ofMain, count, late: () => !late, tally: new Tally().adder(),
          dayjs: () => dayjs(0).year(), again: () => dayjs(0).month(),
          double: (n) => double(n), iterator: () => iterator.next(),
        };
        const outcomes = {};
        for (const [name, f] of Object.entries(cases)) {
          try { outcomes[name] = await sc.range(1).map(f).count(); } catch (error) { outcomes[name] = error.message; }
        }
        console.log('RESULT', JSON.stringify(outcomes));
        await sc.stop();`,
    },
    ['dayjs'],
  );
  const { stdout, stderr } = await brazierRun(folder, 'main.ts');
  expect(resultIn(stdout + stderr)).toEqual({
    reachesMain: expect.stringMatching(/cannot load circular\.ts .* imports the main program, main\.ts/),
    besideContext: expect.stringMatching(/cannot load context\.ts .* creates a context/),
    hidesContext: expect.stringMatching(/could not load .*indirect\.ts.* cannot create a SparkContext/),
    inner: expect.stringMatching(/uses inner, a WeakMap.* export it from a module/),
    ofMain: expect.stringMatching(/uses ofMain, a WeakMap/),
    count: expect.stringMatching(/assigns to the outer variable `total`.*accumulator/),
    late: expect.stringMatching(/state\.ts exports no value as late.*sc\.setup/),
    tally: expect.stringMatching(/assigns to a member of `this`.*accumulator/),
    double: expect.stringMatching(/of awaits, which has a top-level await.*await import/),
    iterator: expect.stringMatching(/uses iterator, an Array Iterator/),
    dayjs: 1,
    again: 1,
  });
  expect(stderr.match(/main\.ts:\d+ .* on the driver only/g).sort()).toEqual([
    'main.ts:7 calls dayjs.extend on the driver only',
    'main.ts:8 sets client.url on the driver only',
  ]);
});

test.each([
  ['node', [], 'mjs'],
  ['node, as CommonJS', [], 'cjs'],
  ['tsx', TSX, 'ts'],
])('a module is loaded under %s', async (_runner, args, ending) => {
  const isModule = ending === 'mjs';
  const declaration = 'const cache = new WeakMap([[Object, 7]]);';
  const imports = `import { SparkContext } from 'brazier'; import * as lib from './lib.${ending}';`;
  const requires = `const { SparkContext } = require('brazier'); const lib = require('./lib.cjs');`;
  const folder = projectOf({
    'package.json': isModule ? '{ "type": "module" }' : '{}',
    [`lib.${ending}`]: ending === 'cjs' ? `${declaration} module.exports = { cache };` : `export ${declaration}`,
    [`main.${ending}`]: `${ending === 'cjs' ? requires : imports}
      SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } })
        .then((sc) => sc.range(1).map(() => lib.cache.get(Object)).first()).then(console.log);`,
  });
  expect(await linesOf(node([...args, `main.${ending}`], { cwd: folder }))).toEqual(['7']);
});

test('a package travels when a loader such as tsx has already loaded esbuild', async () => {
  const main = `import 'esbuild'; import dayjs from 'dayjs'; import { SparkContext } from 'brazier';
    const sc = await SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } });
    console.log(await sc.range(1).map(() => dayjs('2031-04-03').format('YYYY')).first());
    console.log(process.env.ESBUILD_WORKER_THREADS);
    await sc.stop();`;
  const folder = projectOf({ 'main.mts': main }, ['dayjs', 'esbuild']);
  expect(await linesOf(node([...TSX, 'main.mts'], { cwd: folder }))).toEqual(['2031', 'undefined']);
});

test.each([
  [
    'with a byte order mark, CRLF and a trailing comma',
    '\ufeff{\r\n"compilerOptions": { "baseUrl": "lib", },\r\n}',
    'seven',
    /^$/,
  ],
  ['that is empty', '', './lib/seven', /^$/],
  [
    'that lacks a comma',
    '{ // A comment is allowed.\n"compilerOptions": { "strict": true "baseUrl": "lib" } }',
    'seven',
    /tsconfig\.json is not valid JSON.*CommaExpected on line 2/,
  ],
  [
    'that extends what is not installed',
    '{ "extends": "@tsconfig/absent" }',
    './lib/seven',
    /tsconfig\.json is ignored/,
  ],
])('a program runs beside a tsconfig.json %s', async (_kind, tsconfig, specifier, warning) => {
  const main = `import seven from '${specifier}'; console.log(seven);`;
  const folder = folderOf({ 'tsconfig.json': tsconfig, 'lib/seven.ts': 'export default 7;', 'main.ts': main });
  expect(await brazierRun(folder, 'main.ts')).toEqual({
    code: 0,
    stdout: '7\n',
    stderr: expect.stringMatching(warning),
  });
});

test('in the shell, an arrow may use `this`, and imports follow tsconfig.json', async () => {
  const cwd = folderOf({
    'tsconfig.json': '{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } }',
    'lib/cache.ts': 'export const cache = new WeakMap([[Object, 7]]);',
  });
  const input = `import { cache } from '~/cache';
    class Job { factor = 3; run() { return sc.range(1).map(() => cache.get(Object) * this.factor).first(); } }
    await new Job().run()`;
  expect(await linesOf(node([BRAZIER, 'shell', '--master', 'local[1]'], { cwd, input }))).toEqual(['21']);
});

describe('a stack names the line that threw', () => {
  const program = `${START}
    const fail = (n: number, at: number) => { if (n === at) throw new Error('boom'); return n; };
    for (const n of [1, 2, 3, 4]) {
      await sc.parallelize([n], 1)
        .map((n) => fail(n, 1))
        .map((n) => fail(n, 2))
        .map((n) => [n]
          .map((each) => fail(each, 3))
          .map((each) => fail(each, 4)))
        .count()
        .catch((error) => console.log(/at fail .*\\n.*?(\\/\\S+:\\d+):\\d+/.exec(error.stack + error.cause?.stack)[1]));
    }`;
  const linesIn = (file) => [6, 7, 9, 10].map((line) => `${file}:${line}`);

  test.each(masters)('on $master, with no folder of a mounted ConfigMap', async ({ args }) => {
    const folder = folderOf();
    const mounted = '..2026_01_02_03_04_05.123456789';
    mkdirSync(join(folder, mounted));
    writeFileSync(join(folder, mounted, 'main.ts'), program);
    symlinkSync(mounted, join(folder, '..data'));
    symlinkSync('..data/main.ts', join(folder, 'main.ts'));
    const ended = brazierRun(folder, ...args, '--conf', 'spark.task.maxFailures=1', 'main.ts');
    expect(await linesOf(ended)).toEqual(linesIn(join(folder, 'main.ts')));
  });

  test('under tsx, which puts a whole file on one line', async () => {
    const folder = projectOf({ 'main.mts': program });
    expect(await linesOf(node([...TSX, 'main.mts'], { cwd: folder }))).toEqual(linesIn(join(folder, 'main.mts')));
  });
});

test('the advice for import.meta is not rewritten by the build', async () => {
  const main = `${START} try { sc.range(1).map(() => import.meta.url); } catch (error) { console.log(error.message); }`;
  const { stdout } = await brazierRun(projectOf({ 'main.mjs': main }), 'main.mjs');
  expect(stdout).toContain('first: const { url } = import.meta.\n');
});
