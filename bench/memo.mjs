// Times a run whose keys are all in a memo against a join of the same size, on two executors of 512 MB. It fails on a
// wrong answer, or if the memo takes over three times as long. Usage: npm run bench -- memo [KEYS]
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SparkContext } from 'brazier';
import { median } from './median.mjs';
import { startBenchRedis } from './redis.mjs';

const KEYS = Number(process.argv[2] ?? 5_000_000);
const PARTITIONS = 16;
const ROUNDS = 3;
const MAX_RATIO = 3;

const recordOf = (id) => ({ id, text: `chunk number ${id}` });
const resultOf = ({ id }) => ({ id, score: id % 10 });
const memo = { name: 'scores', key: ({ text }) => text };
const records = (sc) => sc.range(0, KEYS, 1, PARTITIONS).map(recordOf);

function fillMemo(sc) {
  return records(sc).mapBatchesAsync((batch) => batch.map(resultOf), { batchSize: 1000, memo });
}

function fromMemo(sc) {
  const neverCalled = () => {
    throw new Error('A key is missing from the memo.');
  };
  return records(sc).mapBatchesAsync(neverCalled, { memo });
}

function fromJoin(sc) {
  const results = records(sc).map((record) => [record.text, resultOf(record)]);
  return records(sc)
    .keyBy(memo.key)
    .join(results)
    .map(([, [, result]]) => result);
}

async function secondsOf(results) {
  const startedAt = performance.now();
  assert.equal(await results.map(({ id }) => id).sum(), (KEYS * (KEYS - 1)) / 2);
  return (performance.now() - startedAt) / 1000;
}

const folder = mkdtempSync(join(tmpdir(), 'brazier-memo-'));
const redis = await startBenchRedis();
const conf = {
  'spark.redis.url': redis.url,
  'spark.checkpoint.dir': folder,
  'spark.ui.enabled': false,
  'spark.log.level': 'warn',
};
const sc = await SparkContext.create({ master: 'local-cluster[2,1,512]', conf });
try {
  const filling = await secondsOf(fillMemo(sc));
  const times = { memo: [], join: [] };
  for (let round = 0; round < ROUNDS; round++) {
    times.join.push(await secondsOf(fromJoin(sc)));
    times.memo.push(await secondsOf(fromMemo(sc)));
  }
  const ratio = median(times.memo) / median(times.join);
  const figures = {
    'filling the memo, s': filling,
    'all in the memo, s': median(times.memo),
    'join, s': median(times.join),
    ratio,
  };
  console.table(Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(2))])));
  assert(ratio <= MAX_RATIO, `The memo took ${ratio.toFixed(1)} times as long as the join.`);
} finally {
  await sc.stop();
  await redis.stop();
  rmSync(folder, { recursive: true });
}
