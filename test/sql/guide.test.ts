import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brazier, folderOf, linesOf, ROOT, start } from '../support/command.js';

const page = readFileSync(join(ROOT, 'docs/dataframes.md'), 'utf8');
const program = Array.from(page.matchAll(/^```ts\n(.*?)^```/gms), ([, code]) => code).join('');

test('the chapter on DataFrames prints what its comments say', async () => {
  const promised = Array.from(program.matchAll(/console\.log\(.*; \/\/ (.*)/g), ([, text]) => text);
  expect(await linesOf(brazier(['run', 'sales.ts'], { cwd: folderOf({ 'sales.ts': program }) }))).toEqual(promised);
});

test('the chapter type-checks, and the compiler follows columns through each method', async () => {
  const { compilerOptions } = JSON.parse(readFileSync(join(ROOT, 'examples/tsconfig.json'), 'utf8'));
  const cwd = folderOf({
    'sales.ts': program,
    'types.ts': readFileSync(new URL('fixtures/types.ts', import.meta.url), 'utf8'),
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, noUncheckedIndexedAccess: true } }),
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/brazier'));
  symlinkSync(join(ROOT, 'node_modules/@types'), join(cwd, 'node_modules/@types'));
  const tsc = start(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
  expect(await tsc.ended).toMatchObject({ code: 0, stdout: '' });
});
