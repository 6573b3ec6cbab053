import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import { hashKey } from '../values/hash.js';
import { KeyIndex } from '../values/key-index.js';
import { Random } from './random.js';
import { asPair, shown } from '../record-functions/records.js';

export function* sampled<T>(
  records: Iterable<T>,
  withReplacement: boolean,
  fractionOf: (record: T) => number,
  random: Random,
): Generator<T> {
  for (const record of records) {
    const fraction = fractionOf(record);
    const copies = withReplacement ? random.poisson(fraction) : Number(random.next() < fraction);
    for (let copy = 0; copy < copies; copy++) yield record;
  }
}

export function sampledByKey<T>(
  pairs: Iterable<T>,
  withReplacement: boolean,
  fractions: object,
  random: Random,
): Iterable<T> {
  const fractionOf = lookUpIn(fractions);
  return sampled(pairs, withReplacement, (pair) => fractionOf(asPair(pair)[0]), random);
}

export function* sampledExactly(
  groups: Iterable<[unknown, Iterable<unknown>]>,
  withReplacement: boolean,
  fractions: object,
  seed: number,
): Generator<[unknown, unknown]> {
  const fractionOf = lookUpIn(fractions);
  for (const [key, values] of groups) {
    let size = 0;
    const counter = values[Symbol.iterator]();
    while (!counter.next().done) size++;
    const count = Math.ceil(fractionOf(key) * size);
    const positions = new Random(seed, hashKey(key)).positions(size, count, withReplacement);
    for (const value of recordsAt(values, positions, 0, size)) yield [key, value];
  }
}

/** Gives the records whose draw is from `from` and below `to`. */
export function* withinShare<T>(records: Iterable<T>, from: number, to: number, random: Random): Generator<T> {
  for (const record of records) {
    const draw = random.next();
    if (draw >= from && draw < to) yield record;
  }
}

/** The records stand at the positions from `start` and below `end`. Those asked for are in ascending order. */
export function* recordsAt<T>(records: Iterable<T>, positions: number[], start: number, end: number): Generator<T> {
  const wanted = positions.filter((position) => position >= start && position < end);
  if (wanted.length === 0) return;
  let position = start;
  let found = 0;
  for (const record of records) {
    for (; wanted[found] === position; found++) yield record;
    if (found === wanted.length) return;
    position++;
  }
}

function lookUpIn(fractions: object): (key: unknown) => number {
  const isMap = fractions instanceof Map;
  const index = new KeyIndex();
  const byId: number[] = [];
  for (const [key, fraction] of isMap ? fractions : Object.entries(fractions)) {
    const id = index.add(key);
    byId[id] = fraction as number;
  }
  return (key) => {
    const id = index.find(isMap ? key : String(key));
    if (id < 0)
      throw new BrazierError('INVALID_KEY', `The fractions to sample by have none for the key ${shown(key)}.`);
    return byId[id];
  };
}

travelsByName(import.meta.url, {
  sampled,
  sampledByKey,
  sampledExactly,
  withinShare,
  recordsAt,
});
