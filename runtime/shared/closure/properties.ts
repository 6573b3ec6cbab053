// Writes and reads own properties with all that describes them: getters, symbols as keys, and whether they are enumerable.
import type { Decoder, Encoder } from '../values/codec.js';
import { Unsendable } from '../values/unsendable.js';

const ENUMERABLE = 1;
const ACCESSOR = 2;
const WELL_KNOWN_SYMBOL = 4;
const REGISTERED_SYMBOL = 8;

function describeKey(key: string | symbol): [flags: number, name: string] {
  if (typeof key === 'string') return [0, key];
  const registered = Symbol.keyFor(key);
  if (registered !== undefined) return [REGISTERED_SYMBOL, registered];
  const wellKnown = Object.getOwnPropertyNames(Symbol).find((name) => Reflect.get(Symbol, name) === key);
  if (wellKnown) return [WELL_KNOWN_SYMBOL, wellKnown];
  throw new Unsendable(`an object with the key ${key.toString()}`, 'Use Symbol.for, or make the object in the task.');
}

function keyOf(flags: number, name: string): string | symbol {
  if (flags & WELL_KNOWN_SYMBOL) return Reflect.get(Symbol, name) as symbol;
  return flags & REGISTERED_SYMBOL ? Symbol.for(name) : name;
}

/** If `named` is false, errors leave the keys out of the path. Users do not know those of Brazier's own objects. */
export function writeProperties(holder: object, keys: (string | symbol)[], encoder: Encoder, named = true): void {
  encoder.out.u32(keys.length);
  for (const key of keys) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, key)!;
    const [keyFlags, name] = describeKey(key);
    const isAccessor = !('value' in descriptor);
    encoder.out.u8(keyFlags | (descriptor.enumerable ? ENUMERABLE : 0) | (isAccessor ? ACCESSOR : 0));
    encoder.out.string(name);
    for (const part of isAccessor ? [descriptor.get, descriptor.set] : [descriptor.value]) {
      if (named) encoder.part(part, name);
      else encoder.value(part);
    }
  }
}

export function readProperties(holder: object, decoder: Decoder): void {
  for (let left = decoder.input.u32(); left > 0; left--) {
    const flags = decoder.input.u8();
    const key = keyOf(flags, decoder.input.string());
    const first = decoder.value();
    if (flags === ENUMERABLE && !(key in holder)) {
      (holder as Record<string, unknown>)[key as string] = first;
      continue;
    }
    const contents = flags & ACCESSOR ? { get: first, set: decoder.value() } : { value: first, writable: true };
    const descriptor = { ...contents, enumerable: (flags & ENUMERABLE) !== 0, configurable: true };
    Object.defineProperty(holder, key, descriptor as PropertyDescriptor);
  }
}
