import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** Where Brazier's own code is. */
export const RUNTIME_FOLDER = fileURLToPath(new URL('..', import.meta.url));

/** Loads CommonJS and ES modules alike, synchronously. */
export const require = createRequire(import.meta.url);

/** V8 names a script by its path or by its URL. */
export function pathOf(script: string): string {
  return script.startsWith('file:') ? fileURLToPath(script) : script;
}
