import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BlockManager } from '../../runtime/executor/blocks/block-manager.js';
import { readPieces } from '../../runtime/executor/blocks/piece-file.js';
import { SlotAccount } from '../../runtime/executor/blocks/slot-account.js';

function executorWith({ slots = 1, heapLimit = Infinity } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'pools-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const updates = [];
  const layout = { unified: 100, protectedStorage: 50, offHeap: 40, protectedOffHeap: 20 };
  const blocks = new BlockManager(layout, folder, (update) => updates.push(update));
  const account = new SlotAccount(blocks, slots, heapLimit);
  const { services } = account;
  let links = 0;
  const read = (blockId) => services.getBlock(blockId, join(folder, `link-${links++}`)).content;
  const locationOf = (blockId) => {
    const content = read(blockId);
    if (!content) return 'nowhere';
    return content.file ? 'disk' : 'memory';
  };
  const cache = (blockId, bytes, level = 'MEMORY_ONLY') => {
    if (!services.acquireStorage(blockId, level, bytes)) return false;
    services.putBlock(blockId, level, { pieces: [new Uint8Array(bytes).fill(7)] });
    return true;
  };
  return { ...services, blocks, account, updates, cache, read, locationOf };
}

test('storage borrows all that execution leaves free, and never evicts it', () => {
  const { cache, acquireExecution, releaseExecution } = executorWith();
  expect(acquireExecution('onHeap', 80)).toBe(80);
  expect(cache('rdd_1_0', 30)).toBe(false);
  releaseExecution('onHeap', 80);
  expect(cache('rdd_1_0', 100)).toBe(true);
});

test('execution evicts storage down to its protected part', () => {
  const { cache, acquireExecution, blocks } = executorWith();
  for (let partition = 0; partition < 10; partition++) cache(`rdd_1_${partition}`, 10);
  expect(acquireExecution('onHeap', 90)).toBe(50);
  expect(blocks.memory.onHeap.pool.storage).toBe(50);
});

test('the least recently used block goes first, and the driver is told', () => {
  const { cache, read, locationOf, updates } = executorWith();
  cache('rdd_1_0', 40);
  cache('rdd_1_1', 40);
  read('rdd_1_0');
  expect(cache('rdd_2_0', 40)).toBe(true);
  expect(['rdd_1_0', 'rdd_1_1'].map(locationOf)).toEqual(['memory', 'nowhere']);
  expect(updates).toContainEqual({ blockId: 'rdd_1_1', level: 'MEMORY_ONLY', memoryBytes: 0, diskBytes: 0 });
});

test('a block evicts none of its own RDD, and nothing unless that makes room for it', () => {
  const { cache, locationOf } = executorWith();
  cache('rdd_1_0', 20);
  cache('rdd_2_0', 70);
  expect(cache('rdd_2_1', 70)).toBe(false);
  expect(['rdd_1_0', 'rdd_2_0'].map(locationOf)).toEqual(['memory', 'memory']);
});

test('an evicted MEMORY_AND_DISK block is on disk, and a reader keeps it through an unpersist', () => {
  const { cache, read, blocks, locationOf } = executorWith();
  cache('rdd_1_0', 60, 'MEMORY_AND_DISK');
  cache('rdd_2_0', 60);
  const { file } = read('rdd_1_0');
  blocks.unpersist(1);
  expect([...readPieces(file)]).toEqual([Buffer.alloc(60, 7)]);
  expect(locationOf('rdd_1_0')).toBe('nowhere');
  expect(blocks.disk.bytes).toBe(0);
});

test('the off-heap pool is apart, under the same rule', () => {
  const { cache, acquireExecution, locationOf } = executorWith();
  cache('rdd_1_0', 100);
  cache('rdd_2_0', 20, 'OFF_HEAP');
  cache('rdd_2_1', 20, 'OFF_HEAP');
  expect(acquireExecution('offHeap', 40)).toBe(20);
  expect(['rdd_1_0', 'rdd_2_0', 'rdd_2_1'].map(locationOf)).toEqual(['memory', 'disk', 'memory']);
});

test('a slot gets its share, within what its heap has room for', () => {
  expect(executorWith({ slots: 4 }).acquireExecution('onHeap', 100)).toBe(25);
  expect(executorWith({ heapLimit: 30 }).acquireExecution('onHeap', 100)).toBe(30);
});

test('all that a slot held returns when its thread ends', () => {
  const { acquireExecution, acquireStorage, account, blocks } = executorWith();
  acquireExecution('onHeap', 30);
  acquireStorage('rdd_1_0', 'MEMORY_ONLY', 30);
  expect(blocks.memory.onHeap.pool.free).toBe(40);
  account.close();
  expect(blocks.memory.onHeap.pool.free).toBe(100);
});
