// These tests run programs under the tools that users put them through: Jest and a bundler.
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { linesOf, ROOT } from '../support/command.js';
import { bothMasters, node, projectOf } from '../closures/support.js';

const masters = await bothMasters();

describe('Jest', () => {
  const helpers = `export const cache = new WeakMap([[Object, 7]]);
    export const double = (n) => n * 2;
    export class Point { constructor(x) { Object.assign(this, { x }); } }`;
  const tests = `import { SparkContext, TaskContext } from 'brazier';
    import { SparkSession } from 'brazier/sql';
    import dayjs from 'dayjs';
    import { z } from 'zod';
    import { cache, double, Point } from './helpers.js';
    const schema = z.object({ n: z.number().refine((n) => n > 0) });
    const table = new Map([[1, { when: new Date(5), pattern: /a/ }]]);

    test.each(${JSON.stringify(masters)})('on $master', async ({ master, conf }) => {
      const sc = await SparkContext.create({ master, conf: { ...conf, 'spark.ui.enabled': false, 'spark.task.maxFailures': 1 } });
      try {
        const numbers = sc.parallelize([1, 2], 2);
        expect(await numbers.map((x) => x * 2).collect()).toEqual([2, 4]);
        expect(await numbers.map(String).collect()).toEqual(['1', '2']);
        const uses = (n) => [double(n), cache.get(Object), dayjs(0).add(n, 'year').valueOf() > 0, schema.parse({ n })];
        expect(await numbers.map(uses).first()).toEqual([2, 7, true, { n: 1 }]);
        expect(await numbers.map((n) => [table.get(n), TaskContext.getPartitionId()]).first()).toEqual([table.get(1), 0]);
        const pairs = sc.parallelize([[{ id: 1 }, new Point(1)], [{ id: 1 }, new Point(2)]], 2);
        const [[key, point]] = await pairs.reduceByKey((a, b) => new Point(a.x + b.x)).collect();
        expect([key, point instanceof Point, point.x]).toEqual([{ id: 1 }, true, 3]);
        expect(await numbers.countByValue()).toEqual(new Map([[1, 1], [2, 1]]));
        await expect(sc.textFile('absent.txt').count()).rejects.toThrow(/absent/);
        const error = await numbers.map((n) => n.a.b).count().catch((thrown) => thrown);
        expect(error.stack + error.cause?.stack).toMatch(/TypeError.*\\n.*test\\.[jt]s:23:/);
        const spark = await SparkSession.create({ sparkContext: sc });
        const rows = [{ id: 1, when: new Date(5) }];
        expect(await spark.createDataFrame(rows).collect()).toEqual(rows);
        const mock = jest.fn();
        expect(() => numbers.map((n) => mock(n))).toThrow(/a mock/);
      } finally {
        await sc.stop();
      }
    }, 100_000);`;

  async function runJest(nodeArgs, files, config) {
    const packageJson = JSON.stringify({ ...config, jest: { ...config.jest, cacheDirectory: '<rootDir>/cache' } });
    const cwd = projectOf({ ...files, 'package.json': packageJson }, ['dayjs', 'zod', 'ts-jest', 'typescript']);
    const args = [...nodeArgs, join(ROOT, 'node_modules/jest/bin/jest.js'), '--runInBand'];
    return (await node(args, { cwd })).stderr;
  }

  test('works with ts-jest, in one test file after another', async () => {
    const files = {
      'tsconfig.json': '{ "compilerOptions": { "target": "es2022", "module": "commonjs", "isolatedModules": true } }',
      'helpers.ts': helpers,
      'first.test.ts': tests,
      'second.test.ts': tests.replace(JSON.stringify(masters), JSON.stringify(masters.slice(0, 1))),
    };
    const jest = { preset: 'ts-jest', moduleNameMapper: { '^./helpers.js$': './helpers' } };
    expect(await runJest([], files, { jest })).toMatch(/Tests: +3 passed, 3 total/);
  });

  test('works with ES modules', async () => {
    const files = { 'helpers.js': helpers, 'first.test.js': `import { jest } from '@jest/globals'; ${tests}` };
    const output = await runJest(['--experimental-vm-modules'], files, { type: 'module', jest: { transform: {} } });
    expect(output).toMatch(/Tests: +2 passed, 2 total/);
  });
});

describe('a bundled program', () => {
  const program = `import { SparkContext } from 'brazier';
    import dayjs from 'dayjs';
    import { z } from 'zod';
    const schema = z.number();
    SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } })
      .then((sc) => sc.parallelize([2020]).map((n) => dayjs(String(schema.parse(n))).year() + 1).first())
      .then(console.log);`;

  async function bundleAndRun(options, main = program) {
    const cwd = projectOf({ 'main.ts': main }, ['dayjs', 'zod']);
    const outfile = join(cwd, options.format === 'cjs' ? 'bundle.cjs' : 'bundle.mjs');
    const common = { absWorkingDir: cwd, entryPoints: ['main.ts'], bundle: true, platform: 'node', logLevel: 'silent' };
    await build({ ...common, outfile, ...options });
    return node([outfile], { cwd });
  }

  test.each(['esm', 'cjs'])('works as %s with its packages external, even minified', async (format) => {
    expect(await linesOf(bundleAndRun({ format, packages: 'external', minify: true }))).toEqual(['2021']);
  });

  test.each([
    ['Brazier, as an ES module', { format: 'esm', external: ['@duckdb/*'] }],
    ['Brazier, as CommonJS', { format: 'cjs', external: ['@duckdb/*'] }],
    ['a library that cannot travel by its source', { format: 'esm', external: ['brazier'] }],
  ])('that holds %s says to keep packages external', async (_holds, options) => {
    expect(await bundleAndRun(options)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/keep packages external/i),
    });
  });

  test('that holds a package still says what to do about the code of its own', async () => {
    const main = program.replace('dayjs(String(schema.parse(n))).year() + 1', 'import.meta.url + n');
    const { stderr } = await bundleAndRun({ format: 'esm', external: ['brazier'] }, main);
    expect(stderr).toMatch(/keep packages external.*const \{ url \} = import\.meta/);
  });
});
