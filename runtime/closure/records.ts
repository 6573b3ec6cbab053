// Instances of classes in records. A column holds each class once, so that it can be read anywhere.
import { createHash } from 'node:crypto';
import { BoundedCache } from '../bounded-cache.js';
import { decodeValue, encodeValue, type Decoder, type Encoder, type Extension } from '../values/codec.js';
import { encodeInstancesWith } from '../values/instances.js';
import { Unsendable } from '../values/unsendable.js';
import type { Captured } from './captured.js';
import { isCopy } from './classes.js';
import { isHandle } from './handle.js';
import { baseOf, blankInstance, classOf, readState, writeState } from './instances.js';
import { revive } from './revive.js';
import { write } from './writer.js';

interface Definition {
  /** A hash of the bytes, so that a reader can skip them. */
  key: string;
  bytes: Uint8Array;
}

const SITE = { file: 'a record', line: 0 };
/** In the place of an instance's base. */
const CLASS = 255;

const definitions = new WeakMap<object, Definition>();
const prototypesByKey = new BoundedCache<string, object>(1000);

function definitionOf(prototype: object): Definition {
  if (definitions.has(prototype)) return definitions.get(prototype)!;
  const captured = write(prototype, SITE);
  const bytes = encodeValue(captured);
  const definition = { key: createHash('sha256').update(bytes).digest('base64url').slice(0, 22), bytes };
  // What the program's own class captures may change from one column to the next.
  const type = classOf(prototype);
  const isSettled = (type && isCopy(type)) || captured.origins!.every(({ line }) => line === 0);
  if (isSettled) definitions.set(prototype, definition);
  return definition;
}

function prototypeOf({ key, bytes }: Definition): object {
  return prototypesByKey.get(key, () => revive(decodeValue(bytes) as Captured<object>));
}

class Instances implements Extension {
  private readonly written = new Map<object, number>();
  private readonly prototypes: object[] = [];

  write(value: object, encoder: Encoder): void {
    const { out } = encoder;
    // Some libraries give each instance its class as a property.
    if (typeof value === 'function' && this.written.has(value.prototype as object)) {
      out.u8(CLASS);
      return this.writePrototype(value.prototype as object, encoder);
    }
    if (typeof value === 'function') throw new Unsendable('a function', 'Records are data: send what it needs.');
    if (isHandle(value)) throw new Unsendable('a shared variable', 'Use it from the function, not through a record.');
    const prototype = Object.getPrototypeOf(value) as object;
    const base = baseOf(prototype);
    out.u8(base);
    this.writePrototype(prototype, encoder);
    writeState(value, base, encoder);
  }

  read(decoder: Decoder, remember: <T>(value: T) => T): unknown {
    const base = decoder.input.u8();
    const prototype = this.readPrototype(decoder);
    return base === CLASS ? prototype.constructor : readState(remember(blankInstance(base, prototype)), base, decoder);
  }

  private writePrototype(prototype: object, { out }: Encoder): void {
    out.u32(this.written.get(prototype) ?? this.written.size);
    if (this.written.has(prototype)) return;
    const { key, bytes } = definitionOf(prototype);
    this.written.set(prototype, this.written.size);
    out.string(key);
    out.bytes(bytes);
  }

  private readPrototype({ input }: Decoder): object {
    return (this.prototypes[input.u32()] ??= prototypeOf({ key: input.string(), bytes: input.bytes() }));
  }
}

encodeInstancesWith(() => new Instances());
