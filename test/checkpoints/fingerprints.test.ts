import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import importedProcess from 'node:process';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { executorLocal } from 'brazier';
import { processReadsIn } from '../../runtime/shared/program/process-reads.js';
import { startContext, watchLog } from '../files/support.js';
import { folderOf } from '../support/command.js';

afterEach(() => vi.unstubAllEnvs());

/** Gives a function that checkpoints some named lineages in a new context, as a new run of a program would. */
function program(folder = folderOf()) {
  return async (lineagesOf) => {
    const conf = { 'spark.checkpoint.dir': folder, 'spark.app.name': 'app', 'spark.log.level': 'info' };
    await using sc = await startContext(conf, 'local[1]');
    const firsts = {};
    for (const [name, rdd] of Object.entries(lineagesOf(sc))) firsts[name] = await rdd.checkpoint({ name }).first();
    return firsts;
  };
}

test('options count with any field names, and in their order', async () => {
  watchLog();
  const run = program();
  const path = join(folderOf({ 'a.csv': 'parent,site,shuffleId,codeId,bytes\n01,02,03,04,05\n' }), 'a.csv');
  const read = (type, order) => (sc) => ({
    parent: sc.csvFile(path, { columns: { parent: type } }),
    site: sc.csvFile(path, { columns: { site: type } }),
    shuffleId: sc.csvFile(path, { columns: { shuffleId: type } }),
    bytes: sc.csvFile(path, { columns: { codeId: 'string', bytes: type } }),
    order: sc.csvFile(path, { columns: order }).map(Object.keys),
  });
  await run(read('string', { parent: 'string', bytes: 'string' }));
  expect(await run(read('number', { bytes: 'string', parent: 'string' }))).toEqual({
    parent: { parent: 1 },
    site: { site: 2 },
    shuffleId: { shuffleId: 3 },
    bytes: { codeId: '04', bytes: 5 },
    order: ['bytes', 'parent'],
  });
});

test('a variable counts wherever a function of the lineage reads it', async () => {
  watchLog();
  const run = program();
  const variable = (name) => process.env[name];
  const lineages = (sc) => {
    const local = executorLocal(() => process.env.MODEL);
    const broadcast = sc.broadcast({ model: () => process.env.MODEL });
    const one = sc.range(1);
    return {
      direct: one.map(() => process.env.MODEL).repartition(1),
      imported: one.map(() => importedProcess.env.MODEL),
      computed: one.map(() => variable('MODEL')),
      local: one.map(() => local.value),
      broadcast: one.map(() => broadcast.value.model()),
      afterCheckpoint: one
        .map(() => process.env.MODEL)
        .checkpoint()
        .map(String),
    };
  };
  vi.stubEnv('MODEL', 'small');
  expect(Object.values(await run(lineages))).toEqual(Array(6).fill('small'));
  vi.stubEnv('MODEL', 'large');
  expect(Object.values(await run(lineages))).toEqual(Array(6).fill('large'));
});

test('a secret or an unread variable discards no work, and the secret is logged by its name alone', async () => {
  const logged = watchLog();
  const run = program();
  const secrets = ['AWS_SECRET_ACCESS_KEY', 'CLIENT_SECRET', 'HF_TOKEN', 'OPENAI_API_KEY', 'PGPASSWORD'];
  const lineages = (sc) => ({
    paid: sc.range(1).map(() => {
      const { AWS_SECRET_ACCESS_KEY, CLIENT_SECRET, HF_TOKEN, OPENAI_API_KEY, PGPASSWORD } = process.env;
      return [...new Set([AWS_SECRET_ACCESS_KEY, CLIENT_SECRET, HF_TOKEN, OPENAI_API_KEY, PGPASSWORD])];
    }),
    limit: sc.range(1).map(() => process.env.MAX_TOKENS),
  });
  for (const name of [...secrets, 'UNREAD', 'MAX_TOKENS']) vi.stubEnv(name, 'first value');
  await run(lineages);
  for (const name of [...secrets, 'UNREAD', 'MAX_TOKENS']) vi.stubEnv(name, 'second value');
  expect(await run(lineages)).toEqual({ paid: ['first value'], limit: 'second value' });
  expect(logged()).toContain(`"paid" leaves out these secret variables: ${secrets.join(', ')}.`);
  expect(logged()).not.toContain('first value');
});

test('the arguments that functions read count, and so do the functions of sc.setup', async () => {
  watchLog();
  const run = program();
  const { argv } = process;
  const runWith = (args, setupValue) => {
    process.argv = [...argv.slice(0, 2), ...args];
    const running = run((sc) => {
      sc.setup(() => Reflect.set(globalThis, 'setupValue', setupValue));
      return {
        first: sc.range(1).map(() => [process.argv[2], globalThis.setupValue, Math.random()]),
        all: sc.range(1).map(() => process.argv.slice(2)),
      };
    });
    return running.finally(() => Object.assign(process, { argv }));
  };
  const { first } = await runWith(['a', 'b'], 1);
  expect(await runWith(['a', 'c'], 1)).toEqual({ first, all: ['a', 'c'] });
  expect((await runWith(['d', 'c'], 1)).first.slice(0, 2)).toEqual(['d', 1]);
  expect((await runWith(['d', 'c'], 2)).first.slice(0, 2)).toEqual(['d', 2]);
});

test('a fingerprint of a later release is refused, and not replaced', async () => {
  watchLog();
  const folder = folderOf();
  const run = () => program(folder)((sc) => ({ numbers: sc.range(1) }));
  await run();
  const file = join(folder, 'app/numbers/manifest.json');
  const later = readFileSync(file, 'utf8').replace('"version":2', '"version":3');
  writeFileSync(file, later);
  await expect(run()).rejects.toMatchObject({ code: 'CHECKPOINT_TOO_NEW' });
  expect(readFileSync(file, 'utf8')).toBe(later);
});

describe('what code reads of the process', () => {
  test.each([
    [`process.env.A + process.env['B'] + process.env?.C.length`, ['env.A', 'env.B', 'env.C']],
    [`const { env: { A, B: b = 1 }, pid } = globalThis.process`, ['env.A', 'env.B']],
    [`'A' in process.env && require('node:process').argv[3]`, ['env.A', 'argv.3']],
    [`import p, { env as e } from 'node:process'; e.A + p.env.B`, ['env.A', 'env.B']],
    [`const { A, ...others } = process.env`, ['env.A', 'env']],
    [`process.env['MODEL_' + language]`, ['env']],
    [`process.env.hasOwnProperty('A')`, ['env']],
    [`process.argv.at(-1) + parseArgs({ options })`, ['argv']],
    [`configure({ process })`, ['env', 'argv']],
    [`process.pid + process.cwd() + typeof process + row.process.env.A + { process: 1 }`, []],
    [`rows.map((process) => process); function f(process) { return process.env.A }`, []],
  ])('%s', (code, reads) => {
    expect(processReadsIn(code)).toEqual(reads);
  });

  test("the user's own function called process is not Node's", () => {
    expect(processReadsIn('rows.map(process)', new Map([['process', String]]))).toEqual([]);
  });
});
