import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/command.js';

/** A block that starts with a file's name is that file. The others together are guide.ts. */
export function filesOfGuide() {
  const files = {};
  for (const [, code] of readFileSync(join(ROOT, 'docs/guide.md'), 'utf8').matchAll(/^```ts\n(.*?)^```/gms)) {
    const name = /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? 'guide.ts';
    files[name] = (files[name] ?? '') + code;
  }
  return files;
}
