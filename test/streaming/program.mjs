// Usage: INPUT LOG SINK. Streams one file in each batch to a folder, or to the table that SINK names if DATABASE_URL is
// set. With SIGNAL set, it sends itself that signal before its STEPth change whose description matches STEP_PATTERN.
// CONF holds the settings, as JSON.
import { SparkSession } from 'brazier/sql';
import { signalBeforeStep } from '../saves/signal-before-step.mjs';

const [input, checkpointLocation, sink] = process.argv.slice(2);
const { DATABASE_URL: url, CONF = '{}' } = process.env;
const beforeChange = signalBeforeStep([checkpointLocation, sink]);
if (url) {
  const { prototype } = (await import('pg')).default.Client;
  const { query } = prototype;
  prototype.query = function (statement, ...rest) {
    beforeChange(`SQL ${statement.text ?? statement}`);
    return query.call(this, statement, ...rest);
  };
}

const conf = { 'spark.ui.enabled': false, 'spark.log.level': 'off', ...JSON.parse(CONF) };
const spark = await SparkSession.create({ master: 'local[1]', conf });
const { writeStream } = spark.readStream.json(input, { schema: { id: 'int', day: 'string' }, maxFilesPerTrigger: 1 });
const options = { checkpointLocation, trigger: 'availableNow' };
const query = await (url
  ? writeStream.postgres({ ...options, url, table: sink })
  : writeStream.json(sink, { ...options, partitionBy: 'day' }));
await query.awaitTermination();
console.log('The query has ended.');
await spark.stop();
