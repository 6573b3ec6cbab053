import { detached } from '../values/key-index.js';
import { Random } from './random.js';

export interface KeySample {
  keys: unknown[];
  /** They were drawn from this many records. */
  count: number;
}

/** Takes a reservoir sample of a partition's keys. It draws how many records to skip (Li's algorithm L). */
export class KeySampler {
  readonly sample: KeySample = { keys: [], count: 0 };
  private readonly random: Random;
  /** The next key is taken at this count. */
  private next = 1;
  private chance = 1;

  constructor(
    private readonly size: number,
    partition: number,
  ) {
    this.random = new Random(0, partition);
  }

  /** Counts a record, and tells whether its key must be given to `take`. */
  wantsNext(): boolean {
    this.sample.count++;
    return this.sample.count === this.next;
  }

  take(key: unknown): void {
    const { size, random } = this;
    const { keys } = this.sample;
    keys[keys.length < size ? keys.length : random.below(size)] = detached(key);
    this.next++;
    if (keys.length < size) return;
    this.chance *= random.next() ** (1 / size);
    this.next += Math.floor(Math.log(random.next()) / Math.log1p(-this.chance));
  }
}
