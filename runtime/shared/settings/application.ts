import { positiveCount, size, text } from './kinds.js';

export const applicationSettings = {
  'spark.app.name': text(undefined, 'The name of the application. The `appName` option sets it too.'),
  'spark.master': text(undefined, 'Where tasks run. The `master` option sets it too. Unset, it is `local[*]`.'),
  'spark.default.parallelism': positiveCount(
    undefined,
    'Partitions of `parallelize` and of shuffles. Unset, they are the number of cores and that of the largest parent.',
  ),
  'spark.driver.maxResultSize': size('1g', 'The most that one action may bring to the driver. 0 is no limit.'),
};
