import { DEFAULT_EXECUTOR_MEMORY } from '../../memory/memory-layout.js';
import type { Settings } from '../../settings/settings.js';

/** The rest of an executor's memory is for the heaps, cached blocks and what DuckDB does not count. */
const SHARE_OF_MEMORY = 0.5;

/** Gives the bytes that DuckDB may use in one slot before it spills to disk. */
export function sqlMemoryOfSlot(settings: Settings, slots: number): number {
  const total = settings['spark.executor.memory'] ?? DEFAULT_EXECUTOR_MEMORY;
  return Math.floor((total * SHARE_OF_MEMORY) / slots);
}
