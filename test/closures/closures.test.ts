import { mkdirSync, symlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import lodash from 'lodash';
import pg from 'pg';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contextForTest, startContext } from '../files/support.js';
import { BRAZIER, folderOf, linesOf, ROOT, start } from '../support/command.js';
import { cases as ownCases } from './fixtures/cases.mjs';
import { unsendable } from './fixtures/helpers.mjs';
import { libraryCases } from './fixtures/library-cases.mjs';
import { bothMasters, node } from './support.js';

const cases = { ...ownCases, ...libraryCases };
const [local, cluster] = await bothMasters();

const sc = await startContext();
afterAll(() => sc.stop());
const five = sc.parallelize([5]);

describe('a task gets what the driver gets', () => {
  test.each(Object.keys(cases))('under vitest: %s', async (name) => {
    const f = cases[name]();
    expect(await five.map(f).first()).toEqual(f(5));
  });

  test.each([
    ['node', []],
    ['tsx', ['--import', 'tsx']],
    [`brazier run, on ${local.master}`, [BRAZIER, 'run', ...local.args]],
    [`brazier run, on ${cluster.master}`, [BRAZIER, 'run', ...cluster.args]],
  ])('under %s', async (_runner, args) => {
    const passed = await linesOf(node([...args, 'test/closures/fixtures/run-cases.mjs']));
    expect(passed).toEqual(expect.arrayContaining(Object.keys(cases)));
    expect(passed.join('\n')).not.toContain('FAILED');
  });

  test('under vitest, from a module that executors load', async () => {
    expect(await five.map(() => unsendable instanceof WeakMap).first()).toBe(true);
  });

  test.each([[[]], [['--import', join(ROOT, 'node_modules/tsx/dist/loader.mjs')]]])(
    'from a linked package, a native addon and `require`, with %j',
    async (args) => {
      const folder = folderOf({
        'shared/package.json': '{"name": "shared", "version": "1.0.0"}',
        'shared/index.js': 'let calls = 0; exports.next = () => ++calls; exports.adder = (a) => (b) => a + b;',
        'app/package.json': '{"name": "app"}',
        'app/main.cjs': `
          const { SparkContext } = require('brazier');
          const { next, adder } = require('shared');
          const duckdb = require('@duckdb/node-bindings');
          const addTwo = adder(2);
          SparkContext.create({ master: 'local[1]', conf: { 'spark.ui.enabled': false } }).then(async (sc) => {
            const f = (n) => [next(), addTwo(n), duckdb.vector_size(), require('node:path').sep];
            console.log((await sc.parallelize([5], 1).map(f).first()).join());
          });`,
      });
      const modules = join(folder, 'app/node_modules');
      mkdirSync(modules);
      symlinkSync(join(folder, 'shared'), join(modules, 'shared'));
      symlinkSync(ROOT, join(modules, 'brazier'));
      symlinkSync(join(ROOT, 'node_modules/@duckdb'), join(modules, '@duckdb'));
      const { ended } = start(process.execPath, [...args, 'main.cjs'], { cwd: join(folder, 'app') });
      expect(await linesOf(ended)).toEqual(['1,7,2048,/']);
    },
  );
});

test('a function keeps the values that it saw at the transformation', async () => {
  const settings = { factor: 2 };
  const doubled = five.map((n) => n * settings.factor);
  settings.factor = 100;
  expect(await doubled.collect()).toEqual([10]);
});

test.each([local, cluster])('a schema parses the lines of jsonFile, on $master', async ({ master, conf }) => {
  const context = master === local.master ? sc : await contextForTest(conf, master);
  const schema = z.object({ id: z.number().refine((id) => id > 0) }).transform(({ id }) => id * 2);
  const path = join(folderOf({ 'rows.jsonl': '{"id": 1}\n{"id": 2}\n' }), 'rows.jsonl');
  expect(await context.jsonFile(path, { parse: schema.parse }).collect()).toEqual([2, 4]);
});

test("under vitest, a task's stack has the line of the test file", async () => {
  const lineOf = (stack) => /closures\.test\.ts:(\d+)/.exec(stack)[1];
  const [inTask, onDriver] = [await five.map(() => new Error().stack).first(), new Error().stack];
  expect(lineOf(inTask)).toBe(lineOf(onDriver));
});

describe('instances as records', () => {
  let unit = 'm';
  class Length {
    constructor(amount) {
      this.amount = amount;
    }
    toString() {
      return `${this.amount} ${unit}`;
    }
  }

  test('keep their class through a shuffle and back to the driver', async () => {
    const lengths = sc.parallelize([1, 2, 3], 3).map((n) => new Length(n));
    const kept = lengths.repartition(2).filter((length) => length instanceof Length);
    const collected = await kept.sortBy((length) => length.amount).collect();
    expect(collected).toStrictEqual([1, 2, 3].map((n) => new Length(n)));
  });

  test('are still instances after what the class captures has changed', async () => {
    const cached = sc.parallelize([new Length(1)], 1).cache();
    expect(await cached.map(String).collect()).toEqual(['1 m']);
    unit = 'ft';
    expect(await cached.map((old) => [old instanceof Length, `${new Length(2)}`]).first()).toEqual([true, '2 ft']);
  });

  test('cannot be functions', async () => {
    const records = five.map((n) => ({ get: () => n }));
    await expect(records.collect()).rejects.toThrow(/\.get is a function/);
  });
});

describe('what cannot travel is refused at the line, with its path and the way out', () => {
  const db = { pool: { socket: new Socket() } };
  const decoder = new TextDecoder();
  const { format } = new Intl.NumberFormat();
  const client = new pg.Client();
  const mock = vi.fn();
  const memoized = lodash.memoize((n) => n);
  const pending = Promise.resolve(1);
  const helper = () => db;
  let total = 0;

  class Account {
    #balance = 1;
    limit = 2;
    balance() {
      return this.#balance;
    }
    overLimit() {
      return (n) => n > this.limit;
    }
  }
  const account = new Account();

  test.each([
    [() => db.pool, /uses db\.pool\.socket, a Socket, .*executorLocal/],
    [() => helper(), /uses helper → db\.pool\.socket, a Socket/],
    [() => account.balance(), /uses account, an Account with private #members/],
    [account.overLimit(), /is an arrow function that uses `this`.*into a local/],
    [(n) => decoder.decode(n), /uses decoder, a TextDecoder.*executorLocal\(\(\) => new TextDecoder\(…\)\)/],
    [(n) => format(n), /uses format, a function that Node made.*call it from an arrow function/],
    [() => client.query(''), /uses client, a Client.*executorLocal\(\(\) => connect/],
    [(n) => mock(n), /uses mock, a mock/],
    [(n) => memoized(n), /uses memoized, a function that lodash made/],
    [() => pending, /uses pending, a Promise.*Await it/],
    [(n) => (total += n), /assigns to the outer variable `total`.*accumulator/],
    [() => five.count(), /uses five, an RDD.*join the two/],
    [() => sc.parallelize([]), /uses sc, a SparkContext/],
  ])('%s', (f, message) => {
    expect(() => five.map(f)).toThrow(/^The function at closures\.test\.ts:\d+ /);
    expect(() => five.map(f)).toThrow(message);
  });

  test('through an operator that wraps the function', () => {
    expect(() => five.keyBy(() => db)).toThrow(/\d uses db\.pool\.socket/);
  });
});
