import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll, onTestFinished, vi } from 'vitest';
import { SparkContext } from 'brazier';

/** Makes a folder for one test file. `write` puts a file in it, and returns the file's path. */
export function scratch() {
  const root = mkdtempSync(join(tmpdir(), 'brazier-files-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  let count = 0;
  const fresh = (name = 'out') => join(root, String(count++), name);
  const put = (path, content) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
  const tree = (files) => {
    const folder = fresh('in');
    for (const [name, content] of Object.entries(files)) put(join(folder, name), content);
    return folder;
  };
  return { fresh, tree, write: (name, content) => put(fresh(name), content) };
}

export async function startContext(conf = {}, master = 'local[2]') {
  return SparkContext.create({ master, conf: { 'spark.ui.enabled': false, 'spark.log.level': 'warn', ...conf } });
}

export async function contextForTest(conf = {}, master = undefined) {
  const sc = await startContext(conf, master);
  onTestFinished(() => sc.stop());
  return sc;
}

/** Lists every file below a folder, hidden ones too. */
export function filesIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => relative(folder, join(file.parentPath, file.name))).sort();
}

/** Gives a function that returns what the driver has logged since. */
export function watchLog() {
  const write = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => String(text)).join('');
}

/** Gives a file that Spark wrote, whose `id` counts from 0 to 999 and whose `v` is 7 times that. One bit of `id` is wrong. */
export function damagedParquet() {
  const bytes = readFileSync(new URL('./fixtures/spark-checksums.parquet', import.meta.url));
  bytes[2000] ^= 1;
  return bytes;
}
