import { stat } from 'node:fs/promises';
import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import type { FileSplit } from './plans.js';

/** Runs on the driver. Gives one split for each partition. */
export async function planScan(path: string, minPartitions: number, settings: Settings): Promise<FileSplit[]> {
  const { size } = await stat(path).catch(() => {
    throw new BrazierError('INPUT_NOT_FOUND', `Input path does not exist: ${path}`);
  });
  const count = Math.max(Math.min(minPartitions, size), Math.ceil(size / settings['spark.files.maxPartitionBytes']), 1);
  const edge = (index: number) => Math.floor((size * index) / count);
  return Array.from({ length: count }, (_, index) => ({ path, start: edge(index), end: edge(index + 1) }));
}
