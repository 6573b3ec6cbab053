// Ranks pages by their links, given as "FROM TO" lines. Usage: brazier run pagerank.ts data/links.txt [ROUNDS]
import { HashPartitioner, SparkContext } from 'brazier';

const DAMPING = 0.85;

const [path, rounds = '10'] = process.argv.slice(2);
if (!path || !(Number(rounds) >= 1)) throw new Error('Usage: brazier run pagerank.ts PATH [ROUNDS]');
await using sc = await SparkContext.create({ appName: 'pagerank' });

// With one partitioner throughout, each round's join needs no shuffle.
const partitioner = new HashPartitioner(sc.defaultParallelism);
const links = sc
  .textFile(path)
  .map((line) => line.trim().split(/\s+/))
  .filter((pages) => pages.length === 2)
  .map(([from, to]) => [from!, to!])
  .distinct()
  .groupByKey(partitioner)
  .mapValues((targets) => [...targets])
  .cache();

let ranks = links.mapValues(() => 1);
for (let round = 0; round < Number(rounds); round++) {
  ranks = links
    .join(ranks)
    .flatMap(([page, [targets, rank]]) => {
      const shares = targets.map((target): [string, number] => [target, rank / targets.length]);
      // A share of nothing keeps a page that nobody links to in the next round.
      return shares.concat([[page, 0]]);
    })
    .reduceByKey((a, b) => a + b, partitioner)
    .mapValues((received) => 1 - DAMPING + DAMPING * received);
}

for (const [page, rank] of await ranks.top(10, ([, rank]) => rank)) console.log(`${page} ${rank.toFixed(4)}`);
