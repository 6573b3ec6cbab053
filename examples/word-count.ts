// Prints the commonest words of a text. Usage: brazier run word-count.ts PATH [HOW_MANY]
import { SparkContext } from 'brazier';

const [path, howMany = '10'] = process.argv.slice(2);
if (!path) throw new Error('Usage: brazier run word-count.ts PATH [HOW_MANY]');
await using sc = await SparkContext.create({ appName: 'word-count' });

const commonest = await sc
  .textFile(path)
  .flatMap(
    (line) =>
      line
        .toLowerCase()
        .normalize()
        .match(/\p{L}[\p{L}\p{M}]*/gu) ?? [],
  )
  .map((word) => [word, 1])
  .reduceByKey((a, b) => a + b)
  .takeOrdered(Number(howMany), ([word, count]) => [-count, word]);

for (const [word, count] of commonest) console.log(`${word} ${count}`);
