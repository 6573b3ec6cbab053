import { size } from './kinds.js';

export const fileSettings = {
  'spark.files.maxPartitionBytes': size('128m', 'The most bytes of a file that one partition reads.'),
};
