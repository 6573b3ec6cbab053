// Finds the tsconfig.json that applies to a file of the user's.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type * as GetTsconfig from 'get-tsconfig';
import type * as JsoncParser from 'jsonc-parser';
import { messageOf } from '../errors.js';

interface Tsconfig {
  path: string;
  /** These are the options, with those of the files that it extends. */
  compilerOptions: GetTsconfig.TsConfigJson.CompilerOptions;
  /** Returns the absolute paths that `paths` and `baseUrl` give for an import, best first. */
  candidatesFor(specifier: string): string[];
}

const byFolder = new Map<string, Tsconfig | undefined>();
const byPath = new Map<string, Tsconfig | undefined>();

function library(): typeof GetTsconfig {
  return createRequire(import.meta.url)('get-tsconfig') as typeof GetTsconfig;
}

/** Returns the nearest tsconfig.json at or above the file's folder. */
export function tsconfigOf(file: string): Tsconfig | undefined {
  const folder = dirname(file);
  if (!byFolder.has(folder)) {
    const path = library().findTsconfig(folder);
    if (path && !byPath.has(path)) byPath.set(path, read(path));
    byFolder.set(folder, path ? byPath.get(path) : undefined);
  }
  return byFolder.get(folder);
}

function read(path: string): Tsconfig | undefined {
  try {
    const config = library().parseTsconfig(path);
    warnOfSyntaxError(path);
    const candidatesFor = library().createPathsMatcher({ path, config }) ?? (() => []);
    return { path, compilerOptions: config.compilerOptions ?? {}, candidatesFor };
  } catch (error) {
    // An image often lacks the development package that the file extends, and most programs run without its options.
    process.emitWarning(`${path} is ignored, because it cannot be read: ${messageOf(error)}`);
    return undefined;
  }
}

/** get-tsconfig skips what it cannot parse without a word, so options would be lost in silence. */
function warnOfSyntaxError(path: string): void {
  const { visit, printParseErrorCode } = createRequire(import.meta.url)('jsonc-parser') as typeof JsoncParser;
  const problems: string[] = [];
  const visitor: JsoncParser.JSONVisitor = {
    onError: (code, _offset, _length, line) => problems.push(`${printParseErrorCode(code)} on line ${line + 1}`),
  };
  visit(new TextDecoder().decode(readFileSync(path)), visitor, { allowTrailingComma: true, allowEmptyContent: true });
  if (problems.length === 0) return;
  process.emitWarning(`${path} is not valid JSON, so some of its options may be ignored: ${problems[0]}.`);
}
