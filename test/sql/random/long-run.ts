// Compares queries until COUNT of them have run. Usage: long-run.ts COUNT FIRST_SEED on|off
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findDifferences } from './compare.js';

const SEEDS_PER_SESSION = 500;

const [count, firstSeed] = process.argv.slice(2, 4).map(Number);
const broadcast = process.argv[4] === 'on';
const totals = { passed: 0, failed: 0 };
// The runs with and without broadcast take turns at the seeds, so that no query is counted twice.
let nextSeed = firstSeed + Number(broadcast);
while (totals.passed + totals.failed < count) {
  const length = Math.min(SEEDS_PER_SESSION, count - totals.passed - totals.failed);
  const seeds = Array.from({ length }, (_, index) => nextSeed + 2 * index);
  nextSeed += 2 * length;
  const folder = mkdtempSync(join(tmpdir(), 'brazier-random-queries-'));
  const { compared, differences } = await findDifferences(seeds, { folder, broadcast });
  rmSync(folder, { recursive: true });
  for (const difference of differences) console.log(JSON.stringify(difference));
  totals.passed += compared - differences.length;
  totals.failed += differences.length;
  console.log(`Broadcast ${process.argv[4]}, up to seed ${nextSeed}: ${totals.passed} passed, ${totals.failed} failed`);
}
process.exitCode = totals.failed > 0 ? 1 : 0;
