// This code runs for each record. Comparing strings would fetch the stored one from anywhere in the heap. A short ASCII
// string fits in three integers, so that a probe of this table touches one cache line and nothing else.
import { mix } from './hash.js';

/** A string is packed into a buffer, and then looked up. The buffer holds this many, so that they can be prefetched. */
export const BUFFER_LENGTH = 256;

const MAX_LENGTH = 12;
/** A slot has the three integers, and the id + 1. */
const SLOT_LENGTH = 4;
const MAX_LOAD = 0.6;
/** The table takes this much as it grows, when the old one and the new one are both alive. */
const MAX_BYTES_PER_KEY = 80;

/** Each position has three integers and their hash. All tables share it, since a string is looked up soon after. */
const packed = new Int32Array(BUFFER_LENGTH * SLOT_LENGTH);

/** Maps short ASCII strings to ids. */
export class ShortStrings {
  private slots = new Int32Array(4 * SLOT_LENGTH);
  private size = 0;

  get bytes(): number {
    return this.size * MAX_BYTES_PER_KEY;
  }

  /** Turns a string into integers, at `position` of the buffer. It gives false for a value that the table cannot hold. */
  pack(key: unknown, position: number): boolean {
    if (typeof key !== 'string' || key.length > MAX_LENGTH) return false;
    let first = 0;
    let second = 0;
    let third = 0;
    let allCodes = 0;
    for (let i = 0; i < key.length; i++) {
      const code = key.charCodeAt(i);
      allCodes |= code;
      third = (third << 7) | (second >>> 25);
      second = (second << 7) | (first >>> 25);
      first = (first << 7) | code;
    }
    third |= key.length << 24;
    const at = position * SLOT_LENGTH;
    packed[at] = first;
    packed[at + 1] = second;
    packed[at + 2] = third;
    packed[at + 3] = hashOf(first, second, third);
    return allCodes <= 127;
  }

  /** Reads the slots of the first positions, so that they are in the processor's cache. The result means nothing. */
  prefetch(count: number): number {
    const { slots } = this;
    const mask = slots.length - SLOT_LENGTH;
    let bits = 0;
    for (let position = 0; position < count; position++) bits |= slots[packed[position * SLOT_LENGTH + 3] & mask];
    return bits;
  }

  /** Gives the id of the string at `position`. One that is absent gets `newId`, and is kept unless that is -1. */
  idAt(position: number, newId: number): number {
    const first = packed[position * SLOT_LENGTH];
    const second = packed[position * SLOT_LENGTH + 1];
    const third = packed[position * SLOT_LENGTH + 2];
    const { slots } = this;
    const mask = slots.length - SLOT_LENGTH;
    let at = packed[position * SLOT_LENGTH + 3] & mask;
    for (; slots[at + 3] !== 0; at = (at + SLOT_LENGTH) & mask) {
      if (slots[at] === first && slots[at + 1] === second && slots[at + 2] === third) return slots[at + 3] - 1;
    }
    if (newId === -1) return newId;
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + 2] = third;
    slots[at + 3] = newId + 1;
    if (++this.size * SLOT_LENGTH > slots.length * MAX_LOAD) this.grow();
    return newId;
  }

  private grow(): void {
    const old = this.slots;
    const slots = new Int32Array(old.length * (old.length < 1 << 16 ? 4 : 2));
    const mask = slots.length - SLOT_LENGTH;
    for (let from = 0; from < old.length; from += SLOT_LENGTH) {
      if (old[from + 3] === 0) continue;
      let at = hashOf(old[from], old[from + 1], old[from + 2]) & mask;
      while (slots[at + 3] !== 0) at = (at + SLOT_LENGTH) & mask;
      for (let i = 0; i < SLOT_LENGTH; i++) slots[at + i] = old[from + i];
    }
    this.slots = slots;
  }
}

function hashOf(first: number, second: number, third: number): number {
  return mix((first + Math.imul(second, 0x9e3779b1) + Math.imul(third, 0x7feb352d)) | 0);
}
