/**
 * Each attempt of the first run halts before one step of a batch. A pattern is matched against all the attempt's changes
 * to S3, one on each line, since the recovery of the attempt before makes some of the same requests.
 */
export const STEPS = {
  'records the batch': /PUT \S+\/batch-1\.json$/,
  'locks the output': /PUT \S+\/out\/_brazier\/lock-\S+$/,
  'publishes its intent': /complete \S+\/intent-\S+$/,
  'publishes its second file': /(complete \S+\/part-[^]*){2}$/,
  'commits its files': /complete \S+\/intent-[^]*complete \S+\/_SUCCESS$/,
  'cleans up': /complete \S+\/intent-[^]*complete \S+\/_SUCCESS[^]*DELETE \S+\/intent-\S+$/,
  'notes the commit': /PUT \S+\/commit-\d+\.json$/,
  'compacts the log': /PUT \S+\/snapshot-\d+\.json$/,
};

/** A run first delivers three files of four rows, whose ids begin at 100 times the month for which it is scheduled. */
export const PROGRAM = `
  import http from 'node:http';
  import { syncBuiltinESMExports } from 'node:module';
  import { col, SparkSession } from 'brazier/sql';

  const attempt = Number(process.env.BRAZIER_ATTEMPT);
  const month = new Date(process.env.BRAZIER_SCHEDULED_TIME).getUTCMonth() + 1;
  const step = month === 1 ? [${Object.values(STEPS).join(', ')}][attempt - 1] : undefined;
  const changes = [];
  const { request } = http;
  http.request = (options, ...rest) => {
    const [path, query = ''] = options.path.split('?');
    const isCompletion = options.method === 'POST' && query.includes('uploadId');
    const isChange = isCompletion || (['PUT', 'DELETE'].includes(options.method) && !query.includes('uploadId'));
    if (isChange && !path.includes('/in/')) changes.push((isCompletion ? 'complete' : options.method) + ' ' + path);
    if (step?.test(changes.join('\\n'))) {
      console.log('halted before', changes.at(-1));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    }
    return request(options, ...rest);
  };
  syncBuiltinESMExports();

  await using spark = await SparkSession.create();
  const delivered = spark.sparkContext.range(100 * month, 100 * month + 12, 1, 3).map((id) => ({ id }));
  if (attempt === 1) await delivered.saveAsJsonFile('s3://test/in/' + month);
  const query = await spark.readStream
    .json('s3://test/in', { schema: { id: 'int' }, maxFilesPerTrigger: 1 })
    .withColumn('day', col('id').mod(2))
    .writeStream.parquet('s3://test/out', {
      partitionBy: 'day',
      checkpointLocation: 's3://test/log',
      trigger: 'availableNow',
    });
  await query.awaitTermination();`;

export const CONF = {
  'spark.files.lockTimeout': '3s',
  'spark.sql.streaming.fileSource.log.compactInterval': '3',
};
