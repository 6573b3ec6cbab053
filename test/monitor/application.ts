import { TaskContext } from 'brazier';

/** Runs four jobs. It returns the cached RDD, since its blocks last only while the caller holds it. */
export async function runQuickStart(sc, path) {
  const lines = sc.textFile(path, 2);
  await lines.count();
  await lines.first();
  const sparks = lines
    .filter((line) => line.includes('Spark'))
    .setName('sparks')
    .cache();
  await sparks.count();
  await sparks.count();
  return sparks;
}

export const TEXT = 'Spark one\nother\nSpark two\nlast line\n';

export async function runShuffle(sc) {
  const seen = sc.longAccumulator('seen');
  await sc
    .range(0, 100, 1, 4)
    .map((n) => {
      seen.add(1);
      return [n % 10, n];
    })
    .reduceByKey((a, b) => a + b, 2)
    .count();
}

export async function runFailingAndSkewedJobs(sc) {
  const fail = () => {
    throw new Error(`<img src=x> in attempt ${TaskContext.get().attemptNumber()}`);
  };
  await sc.withJobOptions({ description: '<script>' }, () => sc.range(0, 2).map(fail).count()).catch(() => {});
  const skewed = sc.range(0, 3_000_000, 1, 4).map((n) => [n % 20 ? 'whale' : `minnow ${n % 1000}`, n]);
  await sc.withJobOptions({ description: 'skewed' }, () =>
    skewed
      .groupByKey(8)
      .mapValues((all) => [...all].sort().length)
      .count(),
  );
}
