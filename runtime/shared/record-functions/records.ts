// The operators apply these functions to records within tasks. They travel by name, so that a job need not capture their code.
import { travelsByName } from '../closure/by-name.js';
import { BrazierError, messageOf } from '../errors.js';
import { decodeRecords, encodeRecords } from '../values/frames.js';

export function asPair(record: unknown): [unknown, unknown] {
  if (Array.isArray(record) && record.length === 2) return record as [unknown, unknown];
  throw new BrazierError('NOT_A_PAIR', `This operator needs [key, value] pairs, and got ${shown(record)}.`);
}

/** Gives a short text of the value, for a message. */
export function shown(value: unknown): string {
  return (typeof value === 'string' ? JSON.stringify(value) : messageOf(value)).slice(0, 200);
}

export function hasAny(values: Iterable<unknown>): boolean {
  if (Array.isArray(values)) return values.length > 0;
  const iterator = values[Symbol.iterator]();
  const { done } = iterator.next();
  iterator.return?.();
  return !done;
}

export function* batchesOf<T>(records: Iterable<T>, size: number): Generator<T[]> {
  let batch: T[] = [];
  for (const record of records) {
    batch.push(record);
    if (batch.length < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** `end` is where the next partition's numbers begin. */
export function* numbered<T>(records: Iterable<T>, first: number, step: number, end?: number): Generator<[T, number]> {
  let next = first;
  for (const record of records) {
    yield [record, next];
    next += step;
  }
  if (end === undefined || next === end) return;
  const problem = `zipWithIndex counted ${end - first} records in a partition that now has ${next - first}.`;
  throw new BrazierError('INDETERMINATE_STAGE', `${problem} Call checkpoint() on the RDD first.`);
}

export function* zipped<A, B>(left: Iterator<A>, right: Iterator<B>): Generator<[A, B]> {
  for (;;) {
    const a = left.next();
    const b = right.next();
    if (a.done && b.done) return;
    if (a.done || b.done) {
      throw new BrazierError(
        'UNEQUAL_PARTITIONS',
        'Can only zip RDDs with the same number of elements in each partition.',
      );
    }
    yield [a.value, b.value];
  }
}

export async function callOnEach<T>(records: Iterable<T>, f: (record: T) => unknown): Promise<never[]> {
  for (const record of records) {
    const result = f(record);
    if (isUnfinished(result)) await finish(result);
  }
  return [];
}

/** Waits for a function that was called for its effects: a promise is awaited, and a generator is run to its end. */
export async function finish(result: unknown): Promise<never[]> {
  if (isGenerator(result)) {
    let step = await result.next();
    while (!step.done) step = await result.next();
  } else {
    await result;
  }
  return [];
}

function isUnfinished(result: unknown): boolean {
  if (typeof result !== 'object' || result === null) return false;
  return typeof (result as PromiseLike<unknown>).then === 'function' || isGenerator(result);
}

function isGenerator(value: unknown): value is Generator | AsyncGenerator {
  const tag = (value as { [Symbol.toStringTag]?: string } | null | undefined)?.[Symbol.toStringTag];
  return tag === 'Generator' || tag === 'AsyncGenerator';
}

/** A template holds a zero value, of which each use gets a deep copy. */
export class Template<T> {
  private readonly primitive?: T;
  private readonly encoded?: Buffer;

  constructor(value: T) {
    if (Object(value) === value) this.encoded = Buffer.from(encodeRecords([value]));
    else this.primitive = value;
  }

  copy(): T {
    return (this.encoded ? decodeRecords(this.encoded)[0] : this.primitive) as T;
  }
}

travelsByName(import.meta.url, {
  asPair,
  hasAny,
  batchesOf,
  numbered,
  zipped,
  callOnEach,
  finish,
  Template,
});
