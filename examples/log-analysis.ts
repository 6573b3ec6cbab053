// Summarises a web server's access log. Usage: brazier run log-analysis.ts data/access.log
import { SparkContext } from 'brazier';

const COMMON_LOG_FORMAT = /^(\S+) \S+ \S+ \[[^\]]+\] "\S+ ([^\s?]+)[^"]*" (\d{3}) (\d+|-)/;

function parseRequest(line: string) {
  const match = COMMON_LOG_FORMAT.exec(line);
  if (!match) return undefined;
  const [, client, path, status, bytes] = match;
  return { client, path, status: Number(status), bytes: bytes === '-' ? 0 : Number(bytes) };
}

const [path] = process.argv.slice(2);
if (!path) throw new Error('Usage: brazier run log-analysis.ts PATH');
await using sc = await SparkContext.create({ appName: 'log-analysis' });
const malformed = sc.longAccumulator('malformed lines');

// Four actions read the requests, and the cache lets them share one pass over the file.
const requests = sc
  .textFile(path)
  .filter((line) => line.trim() !== '')
  .flatMap((line) => {
    const request = parseRequest(line);
    if (!request) malformed.add(1);
    return request ? [request] : [];
  })
  .cache();

console.log(`Requests: ${await requests.count()}`);
console.log(`Malformed lines: ${malformed.value}`);

const clients = requests.map(({ client }) => client).distinct();
console.log(`Clients: ${await clients.count()}`);
console.log(`Bytes sent: ${await requests.map(({ bytes }) => bytes).sum()}`);

const failing = await requests
  .filter(({ status }) => status >= 500)
  .map(({ path }) => [path, 1])
  .reduceByKey((a, b) => a + b)
  .takeOrdered(3, ([path, failures]) => [-failures, path]);
for (const [path, failures] of failing) console.log(`Server errors at ${path}: ${failures}`);
