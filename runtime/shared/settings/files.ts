import { duration, flag, period, positiveCount, size, text } from './kinds.js';

export const fileSettings = {
  'spark.files.maxPartitionBytes': size('128m', 'The most bytes of files that one partition reads.'),
  'spark.files.blockSize': size(
    '32m',
    "The most bytes that one partition of `textFile` reads, as Hadoop's block size.",
  ),
  'spark.files.openCostInBytes': size('4m', 'What opening a file counts for, when small files are packed together.'),
  'spark.files.maxRecordBytes': size('128m', 'The longest line, record or whole file that is read as one value.'),
  'spark.files.lockTimeout': period(
    '20s',
    'How long a driver may be silent before another takes over its lock on an output folder or a named checkpoint.',
  ),
  'spark.files.lockWait': duration(
    undefined,
    'How long a driver waits for such a lock before it fails. By default, it waits until the holder has finished.',
  ),
  'spark.s3.endpoint': text(undefined, 'The URL of an S3-compatible server. By default, that of AWS.'),
  'spark.s3.region': text(undefined, "By default `AWS_REGION`, then the AWS profile's region, then us-east-1."),
  'spark.s3.pathStyleAccess': flag(undefined, 'Puts the bucket in the path. By default, true if an endpoint is set.'),
  'spark.s3.maxAttempts': positiveCount(5, 'How often a request, or a download that makes no progress, is tried.'),
  'spark.s3.timeout': period('60s', 'How long the server may stay silent before a try of a request is given up.'),
};
