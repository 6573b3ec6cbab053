import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import ts from 'typescript';

/** Lists each relative import in the source as `{ from, to }` paths. Imports of types and dynamic imports count too. */
export function readImports(root) {
  const files = globSync('{runtime,operator,cli}/**/*.{ts,js,mjs}', { cwd: root }).sort();
  return files.flatMap((from) => {
    const { importedFiles } = ts.preProcessFile(readFileSync(join(root, from), 'utf8'));
    const relative = importedFiles.map(({ fileName }) => fileName).filter((name) => name.startsWith('.'));
    return relative.map((name) => ({ from, to: posix.join(posix.dirname(from), name).replace(/\.js$/, '.ts') }));
  });
}
