import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../dist/runtime/shared/closure/records.js';
import { ByteWriter } from '../../dist/runtime/shared/values/bytes.js';
import { ColumnKind } from '../../dist/runtime/shared/values/column-kind.js';
import { FrameWriter, readFrames, readPairsLazily } from '../../dist/runtime/shared/values/frames.js';
import { mix } from '../../dist/runtime/shared/values/hash.js';
import { HeldBatches } from '../../dist/runtime/shared/values/held-batches.js';
import { anyValue, described, Pixel, Point } from '../support/any-value.js';

const KIND_AT = 4;

const many = (recordOf, length = 100) => Array.from({ length }, (_, i) => recordOf(i));

/** Sends the batches through one writer, and tells which of them went as rows. */
function sent(...batches) {
  const writer = new FrameWriter();
  const frames = batches.map((batch) => {
    const out = new ByteWriter();
    writer.write(out, batch);
    return out.copy();
  });
  const received = [...readFrames(frames)].flatMap((batch) => [...batch]);
  return { received, areRows: frames.map((frame) => frame[KIND_AT] === ColumnKind.Rows) };
}

test.each([
  ['nested objects', (i) => ({ id: i, at: new Date(i), place: { town: `t${i}`, on: i > 9 }, '"]\n': [i, 'x'] })],
  ['optional fields', (i) => ({ ...(i % 3 ? { a: 'x' } : {}), id: i, ...(i === 290 ? { b: { c: i } } : {}) })],
  ['keys in any order', (i) => (i % 2 ? { a: i, b: true } : { b: false, a: `${i}` })],
  ['instances', (i) => new Point({ x: i, inner: new Pixel(i % 2 ? { on: true } : {}), plain: {} })],
  ['numbers that stop being integers', (i) => ({ n: { 150: -0, 250: 2 ** 31, 260: NaN }[i] ?? i })],
  ['nulls that come first or late', (i) => ({ a: i < 200 ? null : { b: 'x' }, c: i === 270 ? undefined : i })],
  ['lists, and fields of several types', (i) => ({ tags: ['a', 'b'].slice(i % 3), any: [1n, 'x', [2], null][i % 4] })],
  ['wide and long strings', (i) => ({ a: i === 170 ? '\ud83d' : 'é', b: 'x'.repeat(i) })],
])('%s are sent as rows', (_name, recordOf) => {
  // With so much text, the rows are not much larger than columns would be.
  const records = many((i) => ({ value: recordOf(i), text: 'x'.repeat(100) }), 300);
  const { received, areRows } = sent(records.slice(0, 100), records.slice(100, 200), records.slice(200));
  expect(areRows).toEqual([true, true, true]);
  expect(received.map(described)).toStrictEqual(records.map(described));
});

test('any records come back, whatever layout the records before them had', () => {
  const batch = fc.tuple(anyValue, anyValue, fc.nat(120)).map(([usual, odd, oddAt]) => {
    return many((i) => ({ id: i, value: i === oddAt ? odd : usual }), 70);
  });
  let batchesAsRows = 0;
  const property = fc.property(fc.array(batch, { maxLength: 3 }), (batches) => {
    const { received, areRows } = sent(...batches);
    batchesAsRows += areRows.filter(Boolean).length;
    expect(received.map(described)).toStrictEqual(batches.flat().map(described));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(batchesAsRows).toBeGreaterThan(100);
});

test.each([
  ['an object', () => ({ x: 1 })],
  ['an instance', () => new Pixel({ x: 1 })],
  ['a tuple', () => [1]],
  ['a list', () => [1, 2, 3, 4, 5]],
  ['a Date', () => new Date(1)],
])('%s that is twice in one late record stays one, and later batches are rows again', (_name, make) => {
  const batch = () => many(() => new Point({ a: make(), b: make() }));
  const sharing = batch();
  sharing[90].b = sharing[90].a;
  const { received, areRows } = sent(sharing, batch());
  expect(received[90].a).toBe(received[90].b);
  expect(areRows).toEqual([false, true]);
});

test.each([
  ['another class', new Pixel({ x: 1 }), (record) => record.constructor.name, 'Pixel'],
  ['no class', { x: 1 }, (record) => record.constructor.name, 'Object'],
  ['a hidden field', Object.defineProperty(new Point({ x: 1 }), 'y', { value: 7 }), (record) => record.y, 7],
  ['a symbol', new Point({ x: 1, [Symbol.for('y')]: 7 }), (record) => record[Symbol.for('y')], 7],
  ['a Buffer', new Point({ x: Buffer.from('7') }), (record) => record.x.toString(), '7'],
  ['a Map', new Point({ x: new Map([[1, 7]]) }), (record) => record.x.get(1), 7],
])('a late record with %s keeps it', (_name, odd, read, expected) => {
  const { received } = sent([...many((i) => new Point({ x: i })), odd]);
  expect(read(received.at(-1))).toBe(expected);
});

test.each([
  ['a Buffer', (i) => ({ id: i, data: Buffer.from([i]) })],
  ['mostly nulls', (i) => Object.fromEntries(many((field) => [`f${field}`, field === i % 40 ? 0.5 : null], 40))],
  ['a few wide characters', (i) => ({ name: i % 50 ? 'L' : 'Ł', text: 'x'.repeat(100) })],
])('records with %s go as columns', (_name, recordOf) => {
  const records = many(recordOf, 200);
  const { received, areRows } = sent(records, records);
  expect(areRows[1]).toBe(false);
  expect(received).toEqual([...records, ...records]);
});

test('what cannot be sent is named by its path', () => {
  expect(() => sent([...many((i) => ({ a: { f: i } })), { a: { f() {} } }])).toThrow('record.a.f');
});

test('values that are held unbuilt come back as they were sent, in any order', () => {
  const makers = [
    (value, i) => ({ id: i, value, text: i % 3 ? `é${i}` : null, ...(i % 5 ? {} : { at: new Date(i) }) }),
    (value, i) => new Point({ x: i / 2, inner: { value, name: i % 2 ? '€' : undefined } }),
    (value, i) => [new Date(i), value],
    (value, i) => ({ id: i, [`field ${i % 20}`]: value }),
    (value) => value,
  ];
  const frame = fc.tuple(
    fc.constantFrom(...makers),
    fc.constantFrom(1, 63, 64, 150),
    fc.array(anyValue, { minLength: 1, maxLength: 3 }),
  );
  const property = fc.property(fc.array(frame, { maxLength: 4 }), (frames) => {
    const batches = frames.map(([make, length, some]) =>
      Array.from({ length }, (_, i) => make(some[i % some.length], i)),
    );
    const out = new ByteWriter();
    const writer = new FrameWriter();
    for (const values of batches) writer.write(out, { keys: new Int32Array(values.length), values });
    const held = new HeldBatches();
    for (const { values } of readPairsLazily([out.written()])) held.pushAll(values);
    held.seal();
    const all = batches.flat();
    const rows = Uint32Array.from(all.keys()).sort((a, b) => mix(a) - mix(b));
    const gather = held.inOrderOf(rows);
    const half = rows.length >> 1;
    const expected = Array.from(rows, (row) => described(all[row]));
    expect([...gather(0, half), ...gather(half, rows.length)].map(described)).toStrictEqual(expected);
    expect(Array.from(rows, (row) => described(held.get(row)))).toStrictEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
