// Finds K centres among points, given as lines of numbers. Usage: brazier run k-means.ts data/points.txt K
import { SparkContext } from 'brazier';

const MAX_ROUNDS = 50;
const SETTLED = 1e-9;

type Point = number[];

const distance = (a: Point, b: Point) => Math.hypot(...a.map((value, axis) => value - b[axis]!));
const add = (a: Point, b: Point) => a.map((value, axis) => value + b[axis]!);

function nearest(centres: Point[], point: Point): number {
  const distances = centres.map((centre) => distance(centre, point));
  return distances.indexOf(Math.min(...distances));
}

const [path, k = '3'] = process.argv.slice(2);
if (!path || !(Number(k) >= 1)) throw new Error('Usage: brazier run k-means.ts PATH [K]');
await using sc = await SparkContext.create({ appName: 'k-means' });

const points = sc
  .textFile(path)
  .filter((line) => line.trim() !== '')
  .map((line) => line.trim().split(/\s+/).map(Number))
  .cache();

const centres = await points.take(Number(k));
for (let round = 0, moved = Infinity; round < MAX_ROUNDS && moved > SETTLED; round++) {
  // `map` takes a copy of `centres` as they are in this round.
  const clusters = await points
    .map((point) => [nearest(centres, point), { sum: point, size: 1 }])
    .reduceByKey((a, b) => ({ sum: add(a.sum, b.sum), size: a.size + b.size }))
    .collect();
  moved = 0;
  for (const [index, { sum, size }] of clusters) {
    const mean = sum.map((total) => total / size);
    moved += distance(centres[index]!, mean);
    centres[index] = mean;
  }
}

for (const centre of centres) console.log(centre.map((value) => value.toFixed(2)).join(' '));
