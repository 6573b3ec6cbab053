import { readFileSync } from 'node:fs';

/** The running copy of Brazier. These paths hold in dist/. */
export const OWN_ROOT = new URL('../../', import.meta.url);
export const OWN_CODE = new URL('../', import.meta.url);
export const OWN_ENTRY = new URL('../runtime/index.js', import.meta.url);

export function version(): string {
  return (JSON.parse(readFileSync(new URL('package.json', OWN_ROOT), 'utf8')) as { version: string }).version;
}
