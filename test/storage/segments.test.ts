import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StageInputs } from '../../runtime/driver/cluster/stage-inputs.js';
import { decompress, SegmentCompressor } from '../../runtime/executor/shuffle/compression.js';
import { PageCache } from '../../runtime/executor/shuffle/page-cache.js';
import { indexSegments, locateSegments, readLocations } from '../../runtime/shared/plan/segments.js';

test('a task is told exactly where its own segments lie', () => {
  const size = fc.oneof(fc.constantFrom(0, 0, 255, 256, 65_535, 65_536, 2 ** 32 - 1), fc.nat(200));
  const maps = fc.array(fc.array(size, { maxLength: 100, size: 'max' }), { minLength: 1 });
  const property = fc.property(maps, fc.integer({ min: 1, max: 40 }), fc.nat(), fc.nat(), (sizes, reducers, a, b) => {
    const reducer = a % reducers;
    const firstMap = b % sizes.length;
    const expected = sizes.flatMap((ofMap, map) =>
      ofMap.flatMap((length, segment) => {
        const start = ofMap.slice(0, segment).reduce((sum, each) => sum + each, 0);
        return map >= firstMap && segment % reducers === reducer && length > 0
          ? { map, start, end: start + length }
          : [];
      }),
    );
    const statuses = sizes.map((ofMap) => ({ segments: indexSegments(ofMap) }));
    const located = locateSegments(statuses, reducers, { reducer, maps: { start: firstMap, end: sizes.length } });
    expect([...readLocations(located)]).toEqual(expected);
  });
  fc.assert(property, { seed: 1 });
});

test('an executor is told nothing of the segments of a shuffle', () => {
  const statuses = [{ taskId: 7, bytes: 90, segments: indexSegments([40, 50]) }];
  const shuffles = new StageInputs().open({
    plan: { taskSetId: 0 },
    mapStatuses: new Map([[3, { reducers: 2, statuses }]]),
  });
  expect(shuffles.get(3)).toEqual({ reducers: 2, keyTypes: new Map(), outputs: [{ taskId: 7, bytes: 90 }] });
});

test('the pages of thousands of map tasks stay cached from one reducer to the next', async () => {
  let reads = 0;
  const blocks = {
    async read(_shuffleId, _output, _block, start, end) {
      reads++;
      return new Uint8Array(end - start);
    },
  };
  const readRange = new PageCache(blocks).readerOf(0, 4000, 4000);
  for (const start of [0, 20, 40]) {
    for (let taskId = 0; taskId < 4000; taskId++) await readRange({ taskId }, 0, start, start + 20);
  }
  expect(reads).toBe(4000);
});

test('text is compressed, and after bytes that do not shrink the compressor rests for a while', () => {
  const text = Buffer.from('to be or not to be '.repeat(500));
  const compressor = new SegmentCompressor();
  expect(decompress(compressor.compressIfItPays(text), text.length)).toEqual(text);
  expect(compressor.compressIfItPays(randomBytes(text.length))).toBeUndefined();
  const tries = Array.from({ length: 40 }, () => compressor.compressIfItPays(text) !== undefined);
  expect([tries[0], tries.at(-1)]).toEqual([false, true]);
});
