import { BrazierError } from '../errors.js';
import type { Settings } from '../settings/settings.js';
import { formatBytes, MIB } from '../settings/units.js';

const RESERVED = 300 * MIB;
const MIN_EXECUTOR_MEMORY = 450 * MIB;
export const DEFAULT_EXECUTOR_MEMORY = 1024 * MIB;
const MIN_SLOT_HEAP = 48 * MIB;
const MAX_YOUNG_GENERATION = 96 * MIB;

/** The layout says how an executor's memory is divided. All sizes are in bytes. */
export interface MemoryLayout {
  /** Execution and storage share this pool. */
  unified: number;
  /** Execution evicts no cached block from this part of `unified`. */
  protectedStorage: number;
  offHeap: number;
  protectedOffHeap: number;
  /** One slot's heap has room for this much execution memory. */
  slotExecution: number;
  /** The young and the old generation make up each slot's V8 heap. */
  youngGeneration: number;
  oldGeneration: number;
}

export function memoryLayout(settings: Settings, slots: number): MemoryLayout {
  const total = settings['spark.executor.memory'] ?? DEFAULT_EXECUTOR_MEMORY;
  const unified = Math.floor((total - RESERVED) * settings['spark.memory.fraction']);
  const protectedStorage = Math.floor(unified * settings['spark.memory.storageFraction']);
  // Cached blocks are bytes outside the heaps, so the heaps leave room for those that cannot be evicted.
  const slotHeap = Math.floor((total - protectedStorage) / slots);
  if (total < MIN_EXECUTOR_MEMORY || slotHeap < MIN_SLOT_HEAP) {
    const needs = `An executor needs 450m, and a heap of ${formatBytes(MIN_SLOT_HEAP)} for each of its ${slots} slots`;
    throw new BrazierError('INVALID_SETTING', `spark.executor.memory is only ${formatBytes(total)}. ${needs}.`);
  }
  const youngGeneration = Math.min(MAX_YOUNG_GENERATION, Math.floor(slotHeap / 8));
  const offHeap = settings['spark.memory.offHeap.enabled'] ? settings['spark.memory.offHeap.size'] : 0;
  const protectedOffHeap = Math.floor(offHeap * settings['spark.memory.storageFraction']);
  const slotExecution = Math.floor(slotHeap * settings['spark.memory.fraction']);
  const oldGeneration = slotHeap - youngGeneration;
  return { unified, protectedStorage, offHeap, protectedOffHeap, slotExecution, youngGeneration, oldGeneration };
}
