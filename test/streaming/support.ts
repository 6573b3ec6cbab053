import { mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';

export const schema = { id: 'int' };
export const linesOfIds = (ids) => ids.map((id) => `${JSON.stringify({ id })}\n`).join('');
export const sorted = (numbers) => numbers.toSorted((a, b) => a - b);

/** Gives the paths of a query in a new folder, and a way to let files arrive in its source. */
export function pipeline() {
  const root = mkdtempSync(join(tmpdir(), 'brazier-streaming-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [input, output, log] = ['in', 'out', 'log'].map((name) => join(root, name));
  mkdirSync(input);
  function put(name, content) {
    const path = join(input, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(join(root, 'arriving'), Array.isArray(content) ? linesOfIds(content) : content);
    renameSync(join(root, 'arriving'), path);
    return path;
  }
  return { root, input, output, log, put, once: { checkpointLocation: log, trigger: 'availableNow' } };
}

export async function finish(starting) {
  const query = await starting;
  await query.awaitTermination();
  return query;
}

/** Runs a stream until it ends, and gives each batch's id and sorted values of the column `id`. */
export async function batchesOf(stream, options) {
  const batches = [];
  const collect = async (batch, batchId) =>
    batches.push([batchId, sorted((await batch.collect()).map(({ id }) => id))]);
  await finish(stream.writeStream.foreachBatch(collect, options));
  return batches;
}

/** Gives the list to which the driver's warnings go until the test ends. */
export function warningsOf(spark) {
  const warnings = [];
  const spy = vi.spyOn(spark.sparkContext.engine.driver.log, 'warn').mockImplementation((text) => warnings.push(text));
  onTestFinished(() => spy.mockRestore());
  return warnings;
}

/** Reads the ids in a folder of JSON Lines as another tool would, which knows nothing of saves. */
export function idsInFiles(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /^([^_.].*\/)?part-[^/]*$/.test(name));
  const lines = names.flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean));
  return sorted(lines.map((line) => JSON.parse(line).id));
}
