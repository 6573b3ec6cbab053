import { hasFields, kindOf, unwritable } from '../output/encoder.js';

const MAX_DEPTH = 200;

/** This is like `JSON.stringify`, but it writes bigints, Maps, Sets and bytes, and refuses what JSON would turn into null. */
export function stringifyJson(value: unknown): string {
  return isPlain(value, 0) ? JSON.stringify(value) : stringifyChecked(value, 'record', 0);
}

/** Tells whether `JSON.stringify`, which is several times faster, would lose nothing of the value. */
function isPlain(value: unknown, depth: number): boolean {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return true;
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || depth > MAX_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isPlain(item, depth + 1));
  if (value.constructor !== Object) return value instanceof Date && !Number.isNaN(value.getTime());
  for (const key in value) if (!isPlain(value[key as keyof object], depth + 1)) return false;
  return true;
}

function stringifyChecked(value: unknown, path: string, depth: number): string {
  if (depth > MAX_DEPTH) throw unwritable(`A record refers to itself, or nests more than ${MAX_DEPTH} deep.`);
  if (value === undefined || value === null) return 'null';
  switch (typeof value) {
    case 'string':
    case 'boolean':
      return JSON.stringify(value);
    case 'bigint':
      return String(value);
    case 'number':
      if (!Number.isFinite(value)) throw unwritable(`${path} is ${value}, which JSON cannot hold.`);
      return numberText(value);
    case 'object':
      return objectText(value, path, depth + 1);
    default:
      throw unwritable(`${path} is a ${typeof value}, which JSON cannot hold.`);
  }
}

/** Plain digits past 2^53 would be read back as an exact integer. */
export function numberText(value: number): string {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}

function objectText(value: object, path: string, depth: number): string {
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`;
  if (value instanceof Date && Number.isNaN(value.getTime())) throw unwritable(`${path} is an invalid Date.`);
  if ('toJSON' in value && typeof value.toJSON === 'function') return stringifyChecked(value.toJSON(), path, depth);
  if (Symbol.iterator in value && !(value instanceof Map)) {
    const items = Array.from(value as Iterable<unknown>, (item, index) =>
      stringifyChecked(item, `${path}[${index}]`, depth),
    );
    return `[${items.join()}]`;
  }
  if (!hasFields(value) && !(value instanceof Map)) {
    throw unwritable(`${path} is ${kindOf(value)}, which JSON cannot hold.`);
  }
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  const members = entries
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const name = typeof key === 'object' ? stringifyChecked(key, path, depth) : String(key);
      return `${JSON.stringify(name)}:${stringifyChecked(item, `${path}.${name}`, depth)}`;
    });
  return `{${members.join()}}`;
}
