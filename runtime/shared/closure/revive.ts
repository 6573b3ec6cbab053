// Reads what `writer.ts` wrote.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { decodeValue, type Decoder, type Extension } from '../values/codec.js';
import { ownValueOf, type OwnName } from './by-name.js';
import { Kind, type Captured, type Origin } from './captured.js';
import { adoptCopy, knownClass, type Class } from './classes.js';
import { Deferral } from './deferral.js';
import { instantiate } from './factories.js';
import type { StandIn } from './handle.js';
import { blankInstance, readState } from './instances.js';
import { resolveReference, type LibraryName } from './libraries.js';
import { exportedValue } from './module-loading.js';
import { readProperties } from './properties.js';
import { markRevived, noteFunctionName } from './revived.js';
import { SchemaReader } from './zod-schemas.js';

type Remember = <T>(value: T) => T;

/** Makes a fresh copy of a captured value. Its classes are made once in a thread. */
export function revive<T>(captured: Captured<T>): T {
  const reader = new Reader(captured);
  const value = decodeValue(captured.bytes, reader as Pick<Extension, 'read'> as Extension) as T;
  reader.schemas.buildAll();
  return value;
}

class Reader {
  readonly schemas = new SchemaReader();
  private readonly deferral = new Deferral();

  constructor(private readonly captured: Captured) {}

  read(decoder: Decoder, remember: Remember): unknown {
    const { input } = decoder;
    switch (input.u8() as Kind) {
      case Kind.OwnName:
        return ownValueOf(decoder.value() as OwnName);
      case Kind.StandIn: {
        const standIn = revive(this.captured.standIns![input.u32()]) as StandIn;
        return standIn.revive(standIn.state);
      }
      case Kind.Library:
        return resolveReference({ file: this.origin(decoder).file, name: JSON.parse(input.string()) as LibraryName });
      case Kind.Bound:
        return this.bound(decoder, remember);
      case Kind.Prototype: {
        const prototype = remember(this.deferral.holding(() => decoder.value() as Class).prototype);
        this.deferral.later(() => {});
        return prototype;
      }
      case Kind.Instance:
        return this.instance(decoder, remember);
      case Kind.ModuleExport: {
        const { file } = this.origin(decoder);
        return exportedValue(file, (JSON.parse(input.string()) as { name?: string }).name);
      }
      case Kind.ZodSchema:
        return this.schema(decoder, remember);
      default:
        return this.byValue(decoder, remember);
    }
  }

  private origin({ input }: Decoder): Origin {
    return this.captured.origins![input.u32()];
  }

  // `bind` would need its object now, and that object often holds the bound function.
  private bound(decoder: Decoder, remember: Remember): unknown {
    const parts: unknown[] = [];
    const f = remember((...args: unknown[]): unknown => {
      const [target, self, ...first] = parts;
      return Reflect.apply(target as () => unknown, self, [...first, ...args]);
    });
    this.deferral.later(() => parts.push(...(decoder.value() as unknown[])));
    return f;
  }

  private instance(decoder: Decoder, remember: Remember): object {
    const base = decoder.input.u8();
    const staticName = decoder.value() as string | undefined;
    const prototype = this.deferral.holding(() => decoder.value() as object | null | undefined);
    const instance = blankInstance(base, prototype === undefined ? Object.prototype : prototype);
    const constant: unknown = staticName && Object.getOwnPropertyDescriptor(instance.constructor, staticName)?.value;
    const result = remember(constant ?? instance);
    this.deferral.later(() => readState(instance, base, decoder));
    return result;
  }

  private schema(decoder: Decoder, remember: Remember): object {
    const [schema, readRest] = this.schemas.create(this.deferral.holding(() => decoder.value() as object));
    remember(schema);
    this.deferral.later(() => readRest(decoder));
    return schema;
  }

  private byValue(decoder: Decoder, remember: Remember): object {
    const origin = this.origin(decoder);
    const expression = decoder.input.string();
    const name = decoder.value() as string;
    const early = decoder.value() as string[];
    const late = decoder.value() as string[];
    const readVariable = () =>
      (decoder.input.u8() as Kind) === Kind.Require ? createRequire(resolve(origin.file)) : decoder.value();

    const earlyValues = this.deferral.holding(() => early.map(readVariable));
    const [f, setLate] = instantiate({ expression, early, late, origin }, earlyValues);
    if (Object.getOwnPropertyDescriptor(f, 'name')?.writable === false && f.name !== name) {
      Object.defineProperty(f, 'name', { value: name });
    }
    if (typeof name === 'string' && name !== '') noteFunctionName(origin, name);
    // A class that is known already is read all the same, into a copy that nothing keeps.
    const known = origin.identity && knownClass(origin.identity);
    if (origin.identity && !known) adoptCopy(f, origin.identity);
    remember(known ?? f);
    this.deferral.later(() => {
      const lateValues = late.map(readVariable);
      setLate(lateValues);
      const values = [...earlyValues, ...lateValues];
      markRevived(f, { origin, variables: Object.fromEntries([...early, ...late].map((key, i) => [key, values[i]])) });
      readAdditions(f, decoder);
    });
    return known ?? f;
  }
}

function readAdditions(f: Class, decoder: Decoder): void {
  readProperties(f, decoder);
  const hasOriginalPrototype = decoder.value();
  const other = decoder.value() as object | undefined;
  if (hasOriginalPrototype) {
    if (other !== undefined) Object.setPrototypeOf(f.prototype, other);
    readProperties(f.prototype, decoder);
  } else if (other !== undefined) {
    f.prototype = other;
  }
}
