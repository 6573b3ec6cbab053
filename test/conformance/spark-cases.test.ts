// The answers in cases.json were recorded from Apache Spark 4.1.2.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startContext } from '../files/support.js';
import { startRedis } from '../support/redis.js';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const cases = JSON.parse(readFileSync(here('cases.json'), 'utf8'));

// The cases are written to a file, so that their functions are captured as a user's are.
const folder = mkdtempSync(join(tmpdir(), 'brazier-cases-'));
const bodies = cases.map(({ js }) => `async (sc, files) => {\n${js}\n}`);
writeFileSync(join(folder, 'cases.cjs'), `module.exports = [${bodies.join(',\n')}];`);
const programs = createRequire(import.meta.url)(join(folder, 'cases.cjs'));
afterAll(() => rmSync(folder, { recursive: true }));

const sortedKeys = (value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
const asText = (value) => JSON.stringify(value, (_key, part) => sortedKeys(part));
const inAnyOrder = (items) => items.toSorted((a, b) => asText(a).localeCompare(asText(b)));

function nearly(expected) {
  if (typeof expected === 'number') return expect.closeTo(expected, 9 - Math.log10(Math.abs(expected) || 1));
  if (Array.isArray(expected)) return expected.map(nearly);
  if (expected?.constructor !== Object) return expected;
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, nearly(value)]));
}

describe.each(['local[2]', 'local-cluster[2,1,1024]'])('on %s', (master) => {
  let sc;
  beforeAll(async () => {
    const redis = master === 'local[2]' ? undefined : await startRedis();
    sc = await startContext({ 'spark.log.level': 'error', ...(redis && { 'spark.redis.url': redis.url }) }, master);
    return async () => {
      await sc.stop();
      await redis?.stop();
    };
  });

  test.for(cases.map((recorded, i) => ({ ...recorded, program: programs[i] })))('$name', async (recorded) => {
    const { program, compare, expected } = recorded;
    const result = program(sc, here('files'));
    if (compare === 'throws') await expect(result).rejects.toMatchObject({ name: 'BrazierError' });
    else if (compare === 'unordered') expect(inAnyOrder(await result)).toStrictEqual(inAnyOrder(expected));
    else expect(await result).toEqual(compare === 'approx' ? nearly(expected) : expected);
  });
});
