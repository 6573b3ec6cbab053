import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf, linesOf, start } from '../support/command.js';

test('a program loads DuckDB only when it uses DataFrames', async () => {
  const program = join(import.meta.dirname, 'fixtures/loaded-libraries.mjs');
  const lines = await linesOf(start(process.execPath, [program, folderOf()]).ended);
  expect(lines).toEqual(['RDDs: false', 'DataFrames: true']);
});
