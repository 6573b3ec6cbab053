import { dirname, relative, sep } from 'node:path';
import { runTimeOptionsOf } from '../../runtime/shared/program/compile.js';
import { tsconfigOf } from '../../runtime/shared/program/tsconfig.js';

/**
 * Returns, by path, a replacement for each tsconfig.json that applies to the modules. It holds the options that matter
 * at run time, and extends nothing, because what the original extends is not in the archive.
 */
export function packedTsconfigs(modules: string[]): Map<string, string> {
  const packed = new Map<string, string>();
  for (const module of modules) {
    const tsconfig = tsconfigOf(module);
    if (!tsconfig || packed.has(tsconfig.path)) continue;
    const { path, compilerOptions, candidatesFor } = tsconfig;
    const fromFolder = (target: string) => `./${relative(dirname(path), target).replaceAll(sep, '/')}`;
    const patterns = [...Object.keys(compilerOptions.paths ?? {}), ...(compilerOptions.baseUrl ? ['*'] : [])];
    // Matching a pattern against itself leaves the `*` in each of its targets.
    const paths = Object.fromEntries(patterns.map((pattern) => [pattern, candidatesFor(pattern).map(fromFolder)]));
    packed.set(path, JSON.stringify({ compilerOptions: { ...runTimeOptionsOf(module), paths } }));
  }
  return packed;
}
