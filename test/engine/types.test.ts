import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { linesOf, ROOT, start } from '../support/command.js';

test('a chain needs no annotation, and pair operators exist only on pairs', async () => {
  const options = [
    '--ignoreConfig',
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
  ];
  const { ended } = start(process.execPath, [
    'node_modules/typescript/bin/tsc',
    ...options,
    'test/engine/fixtures/types.ts',
  ]);
  expect(await linesOf(ended)).toEqual([]);
});

// The one alias of `any` lets a Column of unknown names fit every DataFrame.
const FILE_WITH_ANY = /sql\/columns\/column-types\.d\.ts$/;

test("no other declaration of the runtime's has `any`", () => {
  const files = globSync('dist/runtime/**/*.d.ts', { cwd: ROOT, absolute: true });
  const code = (file) => readFileSync(file, 'utf8').replace(/\/\*[^]*?\*\/|\/\/.*|"[^"]*"|'[^']*'/g, '');
  expect(files).not.toEqual([]);
  expect(files.filter((file) => !FILE_WITH_ANY.test(file) && /\bany\b/.test(code(file)))).toEqual([]);
});
