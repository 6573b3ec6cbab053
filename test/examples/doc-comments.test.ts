// `EXAMPLES=RDD.map npx vitest run test/examples/doc-comments.test.ts` checks only the names that match that pattern.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { entryPoints, readPublicApi } from '../../scripts/reference/typedoc.mjs';
import { brazier, folderOf, linesOf, ROOT, start } from '../support/command.js';
import { startPostgres } from '../support/postgres.js';
import { declarationsOf, moduleOf } from './doc-comments.js';

const project = await readPublicApi();
const declarations = declarationsOf(project).filter(({ name }) => new RegExp(process.env.EXAMPLES ?? '').test(name));

const scope = { './context.js': ['sc', 'spark'] };
for (const { name } of entryPoints()) scope[name] = Object.keys(await import(name));

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const CONTEXT = `
import { SparkContext } from 'brazier';
import { SparkSession } from 'brazier/sql';
export const sc = await SparkContext.create({ master: 'local[2]', conf: { 'spark.ui.enabled': false } });
export const spark = await SparkSession.create({ sparkContext: sc });
`;

const MAIN = `
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sc } from './context.js';
import { counts } from './doc-check.js';

const home = process.cwd();
const failures = [];
for (const { file, checks } of JSON.parse(readFileSync('modules.json', 'utf8'))) {
  process.chdir(mkdtempSync(join(home, 'run-')));
  counts.held = 0;
  try {
    await import(join(home, file));
    if (counts.held < checks) throw new Error('A stated result was never reached.');
  } catch (error) {
    failures.push(file + ': ' + error);
  }
}
writeFileSync(join(home, 'failures.json'), JSON.stringify(failures));
await sc.stop();
`;

/** Writes a program with one module for each example, and returns its folder. */
function programOf(declarations) {
  const files = {
    'package.json': '{ "type": "module" }',
    'main.ts': MAIN,
    'context.ts': CONTEXT,
    'doc-check.ts': readFileSync(new URL('doc-check.ts', import.meta.url)),
  };
  const modules = [];
  const malformed = [];
  for (const { name, examples } of declarations) {
    for (const example of examples) {
      const file = `${name.replace(/[^\w.]/g, '')}-${modules.length}.ts`;
      try {
        const { text, checks } = moduleOf(example, scope);
        files[file] = text;
        modules.push({ file, checks });
      } catch (error) {
        malformed.push(`${name}: ${error.message}`);
      }
    }
  }
  const cwd = folderOf({ ...files, 'modules.json': JSON.stringify(modules), 'tsconfig.json': tsconfig() });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/brazier'));
  symlinkSync(join(ROOT, 'node_modules/@types'), join(cwd, 'node_modules/@types'));
  return { cwd, malformed };
}

function tsconfig() {
  return readFileSync(join(ROOT, 'examples/tsconfig.json'));
}

async function failuresOf(declarations) {
  const { cwd, malformed } = programOf(declarations);
  await linesOf(brazier(['run', 'main.ts'], { cwd, env: { DATABASE_URL: postgres.url } }));
  return [...malformed, ...JSON.parse(readFileSync(join(cwd, 'failures.json'), 'utf8'))];
}

test('every public method and function has a description and an example', () => {
  const callables = declarations.filter(({ needsDocs }) => needsDocs);
  expect(callables).not.toEqual([]);
  const lacking = callables.filter(({ description, examples }) => description === '' || examples.length === 0);
  expect(lacking.map(({ name }) => name)).toEqual([]);
});

// Hundreds of examples run in this one test, so it has a longer limit than others.
test('every example gives the results that it states', { timeout: 480_000 }, async () => {
  expect(await failuresOf(declarations)).toEqual([]);
});

test('every example type-checks', async () => {
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { code, stdout } = await start(process.execPath, [tsc], { cwd: programOf(declarations).cwd }).ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: '' });
});

test('an example fails if its result is wrong, missing or never reached', async () => {
  const planted = {
    right: '[1, 2]; // => in any order: [2, 1]',
    missing: 'await sc.range(3).count();',
    misplaced: '1; // => 1\nconst two = 2; // => 2',
    value: '1 + 1; // => 3',
    order: '[1, 1]; // => in any order: [1, 2]',
    error: '1; // throws EMPTY_RDD',
    output: "console.log('a'); // prints: b",
    unreached: 'if (Math.PI < 3) 1; // => 1',
  };
  const failures = await failuresOf(Object.entries(planted).map(([name, code]) => ({ name, examples: [code] })));
  const failed = failures.map((failure) => /^\w+/.exec(failure)[0]);
  expect(failed).toEqual(['missing', 'misplaced', 'value', 'order', 'error', 'output', 'unreached']);
});
