// Estimates pi by throwing darts at a square. Usage: brazier run pi.ts [PARTITIONS]
import { SparkContext } from 'brazier';

const DARTS_PER_PARTITION = 100_000;

const partitions = Number(process.argv[2] ?? 10);
const darts = partitions * DARTS_PER_PARTITION;
await using sc = await SparkContext.create({ appName: 'pi' });

const hits = await sc
  .range(0, darts, 1, partitions)
  .filter(() => Math.hypot(Math.random(), Math.random()) < 1)
  .count();

console.log(`Pi is roughly ${(4 * hits) / darts}`);
