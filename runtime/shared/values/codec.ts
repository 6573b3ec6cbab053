// This is the general encoding of one value. It keeps cycles and shared references within that value.
import { ByteReader, ByteWriter } from './bytes.js';
import { Group } from './group.js';
import { platformTypeOf, rebuildPlatformValue } from './platform.js';
import { inThisRealm } from './realms.js';
import { propertyStep, Unsendable } from './unsendable.js';

/** An extension encodes what is not plain data: functions and instances of classes. */
export interface Extension {
  /** Tells whether the extension takes an object that only looks like plain data. */
  claims?(value: object): boolean;
  /** Throws Unsendable for what it cannot write. */
  write(value: object, encoder: Encoder): void;
  /** This must call `remember` before it reads any value that may refer back to the new one. */
  read(decoder: Decoder, remember: <T>(value: T) => T): unknown;
}

// Stored data holds these numbers: add to the end only.
enum Tag {
  Undefined,
  Null,
  False,
  True,
  Number,
  String,
  BigInt,
  Reference,
  Array,
  Numbers,
  Object,
  Date,
  Map,
  Set,
  Buffer,
  Extension,
  Platform,
  Dictionary,
}

const MAX_DEPTH = 1000;

export class Encoder {
  private readonly seen = new Map<object, number>();
  private depth = 0;

  constructor(
    readonly out: ByteWriter,
    private readonly extension?: Extension,
  ) {}

  /** Makes the next value independent of those before it. */
  forget(): void {
    if (this.seen.size > 0) this.seen.clear();
  }

  value(value: unknown): void {
    const { out } = this;
    switch (typeof value) {
      case 'undefined':
        return out.u8(Tag.Undefined);
      case 'boolean':
        return out.u8(value ? Tag.True : Tag.False);
      case 'number':
        out.u8(Tag.Number);
        return out.f64(value);
      case 'string':
        out.u8(Tag.String);
        return out.string(value);
      case 'bigint':
        out.u8(Tag.BigInt);
        return out.string(value.toString());
      case 'symbol':
        throw new Unsendable('a symbol', 'Use a string.');
      default:
        return value === null ? out.u8(Tag.Null) : this.reference(value as object);
    }
  }

  /** Writes a part of a container, which an error names by `step`. */
  part(value: unknown, step: string | number): void {
    try {
      this.value(value);
    } catch (error) {
      throw Unsendable.within(error, typeof step === 'number' ? `[${step}]` : propertyStep(step));
    }
  }

  properties(value: object, keys = Object.keys(value)): void {
    this.out.u32(keys.length);
    for (const key of keys) {
      this.out.string(key);
      this.part((value as Record<string, unknown>)[key], key);
    }
  }

  private reference(value: object): void {
    const index = this.seen.get(value);
    if (index !== undefined) {
      this.out.u8(Tag.Reference);
      return this.out.u32(index);
    }
    this.seen.set(value, this.seen.size);
    this.depth++;
    if (this.depth > MAX_DEPTH) throw new Unsendable(`nested more than ${MAX_DEPTH} deep`);
    this.object(value);
    this.depth--;
  }

  private object(value: object): void {
    if (this.extension?.claims?.(value)) return this.extended(value);
    this.objectOf(Object.getPrototypeOf(value) as object, value);
  }

  private objectOf(prototype: object, value: object): void {
    const { out } = this;
    switch (prototype) {
      case null:
        out.u8(Tag.Dictionary);
        return this.properties(value);
      case Array.prototype:
        return this.array(value as unknown[]);
      case Object.prototype:
        out.u8(Tag.Object);
        return this.properties(value);
      case Date.prototype:
        out.u8(Tag.Date);
        return out.f64((value as Date).getTime());
      case Map.prototype:
        return this.items(Tag.Map, [...(value as Map<unknown, unknown>)].flat());
      case Set.prototype:
        return this.items(Tag.Set, [...(value as Set<unknown>)]);
      case Buffer.prototype:
        out.u8(Tag.Buffer);
        return out.bytes(value as Buffer);
    }
    if (value instanceof Group) return this.array([...value]);
    if (inThisRealm(prototype) !== prototype) return this.objectOf(inThisRealm(prototype), value);
    const type = platformTypeOf(prototype);
    if (!type) return this.extended(value);
    out.u8(Tag.Platform);
    out.string(type.name);
    this.value(type.takeApart(value as never));
  }

  private extended(value: object): void {
    if (!this.extension) throw new Unsendable(`a ${value.constructor?.name}`);
    this.out.u8(Tag.Extension);
    this.extension.write(value, this);
  }

  private array(items: unknown[]): void {
    // Unlike `every`, `findIndex` visits holes.
    if (items.findIndex((item) => typeof item !== 'number') >= 0) return this.items(Tag.Array, items);
    this.out.u8(Tag.Numbers);
    this.out.u32(items.length);
    for (const item of items) this.out.f64(item as number);
  }

  private items(tag: Tag, items: unknown[]): void {
    this.out.u8(tag);
    this.out.u32(items.length);
    for (let i = 0; i < items.length; i++) this.part(items[i], i);
  }
}

export class Decoder {
  private readonly seen: unknown[] = [];

  constructor(
    readonly input: ByteReader,
    private readonly extension?: Extension,
  ) {}

  forget(): void {
    this.seen.length = 0;
  }

  value(): unknown {
    const { input } = this;
    const tag: Tag = input.u8();
    switch (tag) {
      case Tag.Undefined:
        return undefined;
      case Tag.Null:
        return null;
      case Tag.False:
        return false;
      case Tag.True:
        return true;
      case Tag.Number:
        return input.f64();
      case Tag.String:
        return input.string();
      case Tag.BigInt:
        return BigInt(input.string());
      case Tag.Reference:
        return this.seen[input.u32()];
      case Tag.Numbers:
        return this.remember(readNumberArray(input.view, input.u32(), input));
      case Tag.Array:
        return this.fill<unknown[]>([], 1, (array) => array.push(this.value()));
      case Tag.Object:
        return this.properties(this.remember({}));
      case Tag.Date:
        return this.remember(new Date(input.f64()));
      case Tag.Map:
        return this.fill(new Map(), 2, (map) => map.set(this.value(), this.value()));
      case Tag.Set:
        return this.fill(new Set(), 1, (set) => set.add(this.value()));
      case Tag.Buffer:
        return this.remember(Buffer.from(input.bytes()));
      case Tag.Extension:
        return this.built((remember) => this.extension!.read(this, remember));
      case Tag.Platform:
        return this.built(() => rebuildPlatformValue(input.string(), this.value() as unknown[]));
      case Tag.Dictionary:
        return this.properties(this.remember(Object.create(null) as object));
    }
  }

  properties<T extends object>(target: T): T {
    for (let left = this.input.u32(); left > 0; left--) {
      const key = this.input.string();
      const value = this.value();
      // Assigning would run a setter, that of __proto__ included.
      if (key in target)
        Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
      else (target as Record<string, unknown>)[key] = value;
    }
    return target;
  }

  private built(build: (remember: <T>(value: T) => T) => unknown): unknown {
    const index = this.seen.length;
    this.seen.push(undefined);
    const remember = <T>(value: T) => {
      this.seen[index] = value;
      return value;
    };
    return remember(build(remember));
  }

  private fill<T>(container: T, itemsPerEntry: number, readEntry: (container: T) => void): T {
    this.remember(container);
    for (let left = this.input.u32(); left > 0; left -= itemsPerEntry) readEntry(container);
    return container;
  }

  private remember<T>(value: T): T {
    this.seen.push(value);
    return value;
  }
}

// This is a function of its own, so that V8 keeps these arrays as unboxed numbers with no holes.
function readNumberArray(view: DataView, length: number, input: ByteReader): number[] {
  const at = input.skip(length * 8);
  const numbers: number[] = [];
  for (let i = 0; i < length; i++) numbers.push(view.getFloat64(at + i * 8, true));
  return numbers;
}

export function encodeValue(value: unknown, extension?: Extension): Uint8Array {
  const out = new ByteWriter();
  new Encoder(out, extension).value(value);
  return out.copy();
}

export function decodeValue(bytes: Uint8Array, extension?: Extension): unknown {
  return new Decoder(new ByteReader(bytes), extension).value();
}
