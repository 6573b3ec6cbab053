import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCrossings } from '../../scripts/lint/boundaries.mjs';
import { findCircles } from '../../scripts/lint/circles.mjs';
import { readImports } from '../../scripts/lint/imports.mjs';
import { folderOf, ROOT, start } from '../support/command.js';

const importsOf = (files) => readImports(folderOf(files));
const circlesOf = (files) => findCircles(importsOf(files)).map((message) => message.split('\n')[0].split(': ')[1]);

test.each([
  ['a value', "import { a } from '../a/a.js';"],
  ['a type', "import type { A } from '../a/a.js';"],
  ['an inline type', "type B = import('../a/a.js').A;"],
  ['a dynamic import', "const load = () => import('../a/a.js');"],
  ['an export', "export * from '../a/a.js';"],
])('finds a circle that is closed by %s', (_kind, code) => {
  const files = { 'cli/a/a.ts': "import '../b/b.js';", 'cli/b/b.ts': code };
  expect(circlesOf(files)).toEqual(['cli/a -> cli/b -> cli/a']);
});

test('finds a circle of three folders', () => {
  const files = {
    'operator/a/a.ts': "import '../b/b.js';",
    'operator/b/b.ts': "import '../c/c.js';",
    'operator/c/c.ts': "import '../a/other.js';",
  };
  expect(circlesOf(files)).toEqual(['operator/a -> operator/b -> operator/c -> operator/a']);
});

test('finds a circle between a folder and its subfolder', () => {
  const files = { 'cli/main.ts': "import './a/deep/a.js';", 'cli/a/other.ts': "import '../options.js';" };
  expect(circlesOf(files)).toEqual(['cli/* -> cli/a -> cli/*']);
});

test('finds a circle that shows only between the parents of the folders that import', () => {
  const files = { 'cli/a/x/x.ts': "import '../../b/x/x.js';", 'cli/b/y/y.ts': "import '../../a/y/y.js';" };
  expect(circlesOf(files)).toEqual(['cli/a -> cli/b -> cli/a']);
});

test('accepts imports that go one way, and files of one folder that import each other', () => {
  const files = { 'cli/a/a.ts': "import './b.js'; import '../c/c.js';", 'cli/a/b.ts': "import './a.js';" };
  expect(circlesOf(files)).toEqual([]);
});

test.each([
  ['runtime/driver/a.ts', '../executor/b.js'],
  ['runtime/executor/a.ts', '../driver/b.js'],
  ['runtime/shared/a.ts', '../driver/b.js'],
  ['runtime/shared/a.ts', '../executor/b.js'],
  ['runtime/index.ts', '../cli/b.js'],
  ['operator/a.ts', '../runtime/driver/b.js'],
])('%s may not import %s', (file, imported) => {
  const crossings = findCrossings(importsOf({ [file]: `await import('${imported}');` }));
  expect(crossings).toEqual([expect.stringContaining(`${file} must not import`)]);
});

test('the command fails, and names the imports at fault', async () => {
  const root = folderOf({
    'runtime/driver/a.ts': "import '../shared/b.js';",
    'runtime/shared/b.ts': "import '../driver/a.js';",
  });
  const { code, stderr } = await start(process.execPath, [join(ROOT, 'scripts/check-imports.mjs'), root]).ended;
  expect(code).toBe(1);
  expect(stderr).toContain('runtime/shared/b.ts must not import runtime/driver/a.ts.');
  expect(stderr).toContain('Folders import each other: runtime/driver -> runtime/shared -> runtime/driver');
});
