// Resolves imports of the user's own files as TypeScript does. Packages are left to Node.
import { statSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { ownEntryFile, realPathOf } from './files.js';
import { tsconfigOf } from './tsconfig.js';

const IMPLIED_ENDINGS = ['.ts', '.js', '/index.ts', '/index.js'];

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** Returns the file that a relative import, or an alias of tsconfig.json, names. */
export function resolveUserImport(specifier: string, importer: string): string | undefined {
  const candidates = pathsNamedBy(specifier, importer).flatMap(withEndings);
  const file = candidates.find((candidate) => !/\.d\.[cm]?ts$/.test(candidate) && isFile(candidate));
  return file && realPathOf(file);
}

function pathsNamedBy(specifier: string, importer: string): string[] {
  if (isRelative(specifier)) {
    const url = new URL(specifier, pathToFileURL(importer));
    return url.search || url.hash ? [] : [fileURLToPath(url)];
  }
  if (isBuiltin(specifier) || ownEntryFile(specifier)) return [];
  const aliased = tsconfigOf(importer)?.candidatesFor(specifier) ?? [];
  // An alias into node_modules picks a package's types, and Node knows better which of its files to run.
  return aliased.filter((path) => !path.includes('/node_modules/'));
}

/** TypeScript lets `./a.js`, and under some settings `./a`, mean `./a.ts`. */
function withEndings(path: string): string[] {
  return [path, path.replace(/\.(m?)js$/, '.$1ts'), ...IMPLIED_ENDINGS.map((ending) => path + ending)];
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
