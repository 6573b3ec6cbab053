import { flag, positiveCount, size, text } from './kinds.js';

export const fileSettings = {
  'spark.files.maxPartitionBytes': size('128m', 'The most bytes of files that one partition reads.'),
  'spark.files.blockSize': size(
    '32m',
    "The most bytes that one partition of `textFile` reads, as Hadoop's block size.",
  ),
  'spark.files.openCostInBytes': size('4m', 'What opening a file counts for, when small files are packed together.'),
  'spark.files.maxRecordBytes': size('128m', 'The longest line, record or whole file that is read as one value.'),
  'spark.s3.endpoint': text(undefined, 'The URL of an S3-compatible server. By default, that of AWS.'),
  'spark.s3.region': text(undefined, 'By default `AWS_REGION`, or else us-east-1.'),
  'spark.s3.pathStyleAccess': flag(undefined, 'Puts the bucket in the path. By default, true if an endpoint is set.'),
  'spark.s3.maxAttempts': positiveCount(5, 'How often a request, or a download that makes no progress, is tried.'),
};
