import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve } from 'node:path';

const FILE_BESIDE_MODULE = /new URL\(\s*(['"`])([^'"`\n]+)\1\s*,\s*import\.meta\.url\s*,?\s*\)/g;
const COMMENT_LINE = /^\s*(\/\/|\/?\*).*/gm;

/** Such files are not packed unasked, because one may hold secrets, and whoever reads ConfigMaps would see it. */
export function warnOfUnpackedFiles(ownModules: string[], packed: string[]): void {
  for (const path of new Set(ownModules.flatMap(filesNamedBy))) {
    if (packed.includes(realpathSync(path))) continue;
    const name = relative(process.cwd(), path);
    const argument = /^[\w./-]+$/.test(name) ? name : `'${name.replaceAll("'", `'\\''`)}'`;
    console.error(`The program names ${name}, which is not packed. If it reads that file, add --include ${argument}.`);
  }
}

function filesNamedBy(module: string): string[] {
  const code = readFileSync(module, 'utf8').replace(COMMENT_LINE, '');
  const names = [...code.matchAll(FILE_BESIDE_MODULE)].map(([, , name]) => name);
  // An absolute path names a file of the pod's image, which packing would not replace.
  const paths = names.filter((name) => !isAbsolute(name)).map((name) => resolve(dirname(module), name));
  return paths.filter((path) => existsSync(path) && statSync(path).isFile());
}
