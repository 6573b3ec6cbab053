import { baseOf, blankInstance } from '../closure/instances.js';
import { platformTypeOf } from '../values/platform.js';
import { Unsendable } from '../values/unsendable.js';

/** Most values have fewer objects than this, and searching them costs far less than making a Map. */
const MAX_LISTED = 16;

/** This maps each object that has been met to its copy, which keeps cycles and shared parts as they were. */
class Copies {
  private readonly originals: object[];
  private readonly copies: object[];
  private others?: Map<object, object>;

  constructor(original: object, copy: object) {
    this.originals = [original];
    this.copies = [copy];
  }

  get(original: object): object | undefined {
    const index = this.originals.indexOf(original);
    return index >= 0 ? this.copies[index] : this.others?.get(original);
  }

  set(original: object, copy: object): void {
    if (this.originals.length < MAX_LISTED) {
      this.originals.push(original);
      this.copies.push(copy);
      return;
    }
    this.others ??= new Map();
    this.others.set(original, copy);
  }
}

const uncopyablePrototypes = new WeakSet<object>();

/** Makes a deep copy that keeps classes. What could not be sent to another thread either, such as a socket, is shared. */
export function deepCopy<T>(value: T): T {
  return isObject(value) ? (copyObject(value, undefined) as T) : value;
}

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Most values are flat, so `copies` is made only when a first object is found inside the value. */
function copyObject(value: object, copies: Copies | undefined): object {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Array.prototype) {
    const items = (value as unknown[]).slice();
    copies?.set(value, items);
    for (let i = 0; i < items.length; i++) {
      if (!isObject(items[i])) continue;
      copies ??= new Copies(value, items);
      items[i] = copyPart(items[i], copies);
    }
    return items;
  }
  if (prototype === Object.prototype) {
    const fields: Record<string, unknown> = { ...value };
    copies?.set(value, fields);
    for (const name in fields) {
      if (!isObject(fields[name])) continue;
      copies ??= new Copies(value, fields);
      fields[name] = copyPart(fields[name], copies);
    }
    return fields;
  }
  return copyInstance(value, prototype, copies);
}

function copyPart(part: unknown, copies: Copies): unknown {
  if (!isObject(part)) return part;
  return copies.get(part) ?? copyObject(part, copies);
}

function copyInstance(value: object, prototype: object | null, known: Copies | undefined): object {
  const whole = copyPlatformValue(value, prototype);
  const copy = whole ?? emptyInstanceOf(prototype);
  if (!copy) return value;
  known?.set(value, copy);
  if (whole) return whole;
  const copies = known ?? new Copies(value, copy);
  if (value instanceof Date) Date.prototype.setTime.call(copy, value.getTime());
  if (value instanceof Set) {
    for (const item of Set.prototype.values.call(value)) Set.prototype.add.call(copy, copyPart(item, copies));
  }
  if (value instanceof Map) {
    for (const [key, item] of Map.prototype.entries.call(value)) {
      Map.prototype.set.call(copy, copyPart(key, copies), copyPart(item, copies));
    }
  }
  for (const key of Reflect.ownKeys(value)) {
    const property = Object.getOwnPropertyDescriptor(value, key)!;
    if (isObject(property.value)) property.value = copyPart(property.value, copies);
    Object.defineProperty(copy, key, property);
  }
  return copy;
}

function copyPlatformValue(value: object, prototype: object | null): object | undefined {
  if (prototype === Buffer.prototype) return Buffer.from(value as Buffer);
  const type = prototype && platformTypeOf(prototype);
  return type?.rebuild(...type.takeApart(value as never));
}

function emptyInstanceOf(prototype: object | null): object | undefined {
  if (prototype && uncopyablePrototypes.has(prototype)) return undefined;
  try {
    return blankInstance(baseOf(prototype), prototype);
  } catch (error) {
    if (!(error instanceof Unsendable)) throw error;
    uncopyablePrototypes.add(prototype!);
    return undefined;
  }
}
