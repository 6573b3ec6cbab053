const MAX_DEPTH = 3;
const MAX_PARTS = 16;

/**
 * Lists a key and its parts, each with its path: `key`, `key[0]`, `key.id`. It goes only a little way into a large key,
 * as it serves warnings.
 */
export function* partsByPath(key: unknown, path = 'key', depth = 0): Generator<[path: string, part: unknown]> {
  yield [path, key];
  if (typeof key !== 'object' || key === null || depth === MAX_DEPTH) return;
  if (Array.isArray(key)) {
    for (const [index, item] of key.slice(0, MAX_PARTS).entries()) {
      yield* partsByPath(item, `${path}[${index}]`, depth + 1);
    }
  } else if (!ArrayBuffer.isView(key)) {
    for (const [name, field] of Object.entries(key).slice(0, MAX_PARTS)) {
      yield* partsByPath(field, `${path}.${name}`, depth + 1);
    }
  }
}
