import { period, positiveCount, size, sizeOrOff, text } from './kinds.js';

export const tableSettings = {
  'spark.sql.files.maxPartitionBytes': size('128m', 'The most bytes of files that one task of a query reads.'),
  'spark.sql.autoBroadcastJoinThreshold': sizeOrOff(
    undefined,
    'A side of a join up to this size is copied to every task, and -1 turns that off. Unset, it is 10m, or more where copying moves less data than hashing and fits in memory.',
  ),
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': size('64m', 'How much a task should read after an exchange.'),
  'spark.sql.shuffle.partitions': positiveCount(
    200,
    'The most partitions of an exchange. Small ones are merged once their sizes are known.',
  ),
  'spark.sql.session.timeZone': text(
    'UTC',
    'The zone or offset in which timestamps are parsed, shown and cut into days.',
  ),
  'spark.sql.streaming.fileSource.log.compactInterval': positiveCount(
    50,
    'A streaming query merges its log into one file after this many batches.',
  ),
  'spark.sql.streaming.stopTimeout': period(
    '20s',
    'How long a streaming query that is stopped lets its running batch go on, before it cancels it.',
  ),
};
