import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brazier, folderOf, linesOf, ROOT, start } from '../support/command.js';
import { filesOfGuide } from './guide-files.js';

const files = filesOfGuide();

test('the guide prints what its comments say', async () => {
  const promised = [...files['guide.ts'].matchAll(/console\.log\(.*; \/\/ (.*)/g)].map(([, text]) => text);
  expect(await linesOf(brazier(['run', 'guide.ts'], { cwd: folderOf(files) }))).toEqual(promised);
});

test("the guide's test of a job passes", async () => {
  const report = await linesOf(brazier(['run', 'totals.test.ts'], { cwd: folderOf(files) }));
  expect(report.join('\n')).toMatch(/ pass 1$/m);
});

test('the guide and the examples type-check', async () => {
  const { compilerOptions } = JSON.parse(readFileSync(join(ROOT, 'examples/tsconfig.json'), 'utf8'));
  // `tsc --init` turns these on, so a new project has them.
  const initial = { noUncheckedIndexedAccess: true, exactOptionalPropertyTypes: true, verbatimModuleSyntax: true };
  const config = {
    compilerOptions: { ...compilerOptions, ...initial },
    include: ['*.ts', join(ROOT, 'examples/*.ts')],
  };
  const cwd = folderOf({ ...files, 'package.json': '{ "type": "module" }', 'tsconfig.json': JSON.stringify(config) });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/brazier'));
  symlinkSync(join(ROOT, 'node_modules/@types'), join(cwd, 'node_modules/@types'));
  const tsc = start(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
  expect(await tsc.ended).toMatchObject({ code: 0, stdout: '' });
});
