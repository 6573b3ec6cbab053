// The platform's value classes that the codec has no tag for. Each is taken apart into values that it has.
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
const asText = (value: URL | URLSearchParams): [string] => [value.toString()];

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
];

const byPrototype = new Map(TYPES.map((type) => [type.prototype, type]));
const byName = new Map(TYPES.map((type) => [type.name, type]));

export function platformTypeOf(prototype: object): PlatformType | undefined {
  return byPrototype.get(prototype);
}

export function rebuildPlatformValue(name: string, parts: unknown[]): object {
  return byName.get(name)!.rebuild(...parts);
}
