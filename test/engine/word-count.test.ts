import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SparkContext } from 'brazier';
import { startRedis } from '../support/redis.js';

let redis;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis.stop());

test.each(['local[2]', 'local-cluster[2,1,512]'])('word count on %s', async (master) => {
  const conf = { 'spark.redis.url': master === 'local[2]' ? undefined : redis.url };
  const sc = await SparkContext.create({ master, conf });
  const wordsOf = (text) => text.toLowerCase().match(/[a-z]+/g) ?? [];
  const counts = await sc
    .textFile('package-lock.json', 5)
    .flatMap((line) => wordsOf(line))
    .map((word) => [word, 1])
    .reduceByKey((a, b) => a + b)
    .collect();
  await sc.stop();
  const expected = new Map();
  for (const word of wordsOf(readFileSync('package-lock.json', 'utf8')))
    expected.set(word, (expected.get(word) ?? 0) + 1);
  expect(new Map(counts)).toEqual(expected);
});
