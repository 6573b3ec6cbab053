import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SparkSession } from 'brazier/sql';
import { folderOf } from '../../support/command.js';

test("a DataFrame's checkpoint of version 1 opens whole, and never under other columns", async () => {
  const folder = folderOf();
  cpSync(join(import.meta.dirname, 'fixtures/checkpoint-1'), folder, { recursive: true });
  const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off', 'spark.checkpoint.dir': folder };
  // A program may use a checkpoint's name only once, so each query gets a session of its own.
  const restored = async (sql) => {
    await using spark = await SparkSession.create({ appName: 'fixture', master: 'local[1]', conf });
    return await spark.sql(sql).checkpoint({ name: 'table', version: '1' }).collect();
  };

  expect(await restored('SELECT 0 AS id, NULL::HUGEINT AS huge, NULL::TEXT[] AS tags')).toEqual([
    { id: 1, huge: 2n ** 100n, tags: ['a', null] },
    { id: 2, huge: 5n, tags: null },
  ]);
  await expect(restored('SELECT 0 AS code, NULL::HUGEINT AS huge, NULL::TEXT[] AS tags')).rejects.toThrow(
    /holds the columns id INTEGER.*has the columns code INTEGER.*new version/,
  );
});
