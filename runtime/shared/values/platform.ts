// The codec has no tag for these value classes of the platform. Each is taken apart into values that it has.
import { BrazierError } from '../errors.js';
import { INTL_CLASSES, optionsOfIntl, rebuildIntl } from './intl.js';
import { temporalClasses, type TemporalValue } from './temporal.js';

interface PlatformType {
  /** Stored data holds this name. */
  name: string;
  prototype: object;
  takeApart(value: never): unknown[];
  rebuild(...parts: unknown[]): object;
}

const TYPED_ARRAYS = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  DataView,
  // Node has this class from version 24 on.
  ...('Float16Array' in globalThis ? [Reflect.get(globalThis, 'Float16Array') as typeof Float32Array] : []),
];

function describe<T extends object, Parts extends unknown[]>(
  { name, prototype }: { name: string; prototype: T },
  takeApart: (value: T) => Parts,
  rebuild: (...parts: Parts) => object,
): PlatformType {
  return { name, prototype, takeApart, rebuild: rebuild as (...parts: unknown[]) => object };
}

const bytesOf = (view: ArrayBufferView): [Buffer] => [Buffer.from(view.buffer, view.byteOffset, view.byteLength)];
const bufferOf = (bytes: Buffer) => new Uint8Array(bytes).buffer;
const asText = (value: URL | URLSearchParams | Intl.Locale): [string] => [value.toString()];

const TYPES = [
  describe(
    RegExp,
    ({ source, flags, lastIndex }): [string, string, number] => [source, flags, lastIndex],
    (source, flags, lastIndex) => Object.assign(new RegExp(source, flags), { lastIndex }),
  ),
  describe<URL, [string]>(URL, asText, (text) => new URL(text)),
  describe<URLSearchParams, [string]>(URLSearchParams, asText, (text) => new URLSearchParams(text)),
  describe(ArrayBuffer, (buffer) => bytesOf(new Uint8Array(buffer)), bufferOf),
  describe(
    TextEncoder,
    (): [] => [],
    () => new TextEncoder(),
  ),
  ...TYPED_ARRAYS.map((type) => {
    const View = type as new (buffer: ArrayBuffer) => object;
    return describe<ArrayBufferView, [Buffer]>(type, bytesOf, (bytes) => new View(bufferOf(bytes)));
  }),
  describe<Intl.Locale, [string]>(
    { name: 'Intl.Locale', prototype: Intl.Locale.prototype },
    asText,
    (text) => new Intl.Locale(text),
  ),
  ...INTL_CLASSES.filter((name) => name in Intl).map((name) =>
    describe(
      { name: `Intl.${name}`, prototype: (Reflect.get(Intl, name) as { prototype: never }).prototype },
      (value): [Record<string, unknown>] => [optionsOfIntl(name, value)],
      (options) => rebuildIntl(name, options),
    ),
  ),
  ...temporalClasses().map(([name, type]) =>
    describe(
      { name, prototype: type.prototype },
      (value: TemporalValue): [string] => [value.toString({ calendarName: 'always' })],
      (text) => type.from(text),
    ),
  ),
];

const byPrototype = new Map(TYPES.map((type) => [type.prototype, type]));
const byName = new Map(TYPES.map((type) => [type.name, type]));

export function platformTypeOf(prototype: object): PlatformType | undefined {
  return byPrototype.get(prototype);
}

export function rebuildPlatformValue(name: string, parts: unknown[]): object {
  const type = byName.get(name);
  if (!type) throw new BrazierError('UNSUPPORTED_NODE', `A value is a ${name}, which Node ${process.version} lacks.`);
  return type.rebuild(...parts);
}
