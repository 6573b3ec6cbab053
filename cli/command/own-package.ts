import { readFileSync } from 'node:fs';

// These URLs locate the running copy of Brazier. They are relative to this file's place in dist/.
export const OWN_ROOT = new URL('../../../', import.meta.url);
export const OWN_CODE = new URL('../../', import.meta.url);

export function version(): string {
  return (JSON.parse(readFileSync(new URL('package.json', OWN_ROOT), 'utf8')) as { version: string }).version;
}
