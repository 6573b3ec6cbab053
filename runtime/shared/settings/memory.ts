import { flag, fraction, memory, positiveCount, size, text } from './kinds.js';

export const memorySettings = {
  'spark.executor.memory': memory(
    undefined,
    'Memory of one executor, 450m or more. Unset, it is 1g on a cluster and 1g for each slot in local mode.',
  ),
  'spark.memory.fraction': fraction(0.6, 'The share of memory, less 300 MiB, that execution and storage may use.'),
  'spark.memory.storageFraction': fraction(0.5, 'The part of that share from which execution evicts no cached block.'),
  'spark.memory.offHeap.enabled': flag(false, 'Whether executors have an off-heap pool.'),
  'spark.memory.offHeap.size': size(0, 'The size of the off-heap pool, on top of `spark.executor.memory`.'),
  'spark.shuffle.spill.numElementsForceSpillThreshold': positiveCount(
    undefined,
    'Spills after this many records, however much memory is free. It is meant for tests.',
  ),
  'spark.local.dir': text(undefined, "The folder for spills and blocks on disk. Unset, the system's temporary folder."),
};
