import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { ROOT } from './setup.mjs';

/** Writes a generated file. With --check it writes nothing, and fails the process if the file is stale. */
export async function emit(name, text) {
  const path = join(ROOT, name);
  const content = name.endsWith('.md') ? await format(text, { ...(await resolveConfig(path)), filepath: path }) : text;
  if (!process.argv.includes('--check')) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  } else if (!existsSync(path) || readFileSync(path, 'utf8') !== content) {
    console.error(`${name} is stale. Run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}
