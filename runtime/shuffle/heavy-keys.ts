import { inspect } from 'node:util';
import type { Column } from '../values/column.js';
import { KeyIndex } from '../values/key-index.js';

/** Prime, so that it does not fall in step with a pattern in the data. */
const FIRST_STRIDE = 61;
const MAX_SAMPLES = 1024;
const MIN_SIGHTINGS = 5;
const KEYS_REPORTED = 3;
const MAX_TEXT_LENGTH = 80;

/** Estimates a map task's commonest keys from an even sample, so that a finding of skew can name them. */
export class HeavyKeys {
  private samples: unknown[] = [];
  private stride = FIRST_STRIDE;
  private next = FIRST_STRIDE;

  sample(keys: Column): void {
    for (; this.next < keys.length; this.next += this.stride) {
      if (this.samples.push(keys[this.next]) < MAX_SAMPLES) continue;
      this.samples = this.samples.filter((_, i) => i % 2 === 1);
      this.stride *= 2;
    }
    this.next -= keys.length;
  }

  heaviest(): [key: string, records: number][] {
    if (this.samples.length < MIN_SIGHTINGS) return [];
    const index = new KeyIndex();
    const sightings: number[] = [];
    for (const key of this.samples) {
      const id = index.add(key);
      sightings[id] = (sightings[id] ?? 0) + 1;
    }
    const ids = [...sightings.keys()].filter((id) => sightings[id] >= MIN_SIGHTINGS);
    ids.sort((a, b) => sightings[b] - sightings[a]);
    const textOf = (id: number) => inspect(index.keys.get(id), { breakLength: Infinity }).slice(0, MAX_TEXT_LENGTH);
    return ids.slice(0, KEYS_REPORTED).map((id) => [textOf(id), sightings[id] * this.stride]);
  }
}
