import { existsSync, realpathSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { build, type BuildFailure, type Metafile, type Plugin } from 'esbuild';
import { BrazierError } from '../../runtime/shared/errors.js';
import { isUserFile } from '../../runtime/shared/program/files.js';
import { isRelative, resolveUserImport } from '../../runtime/shared/program/resolve.js';
import { describeMessage } from '../../runtime/shared/program/compile.js';

interface Trace {
  /** These are the real paths of all that the program imports, directly or not. */
  modules: string[];
  /** This holds the target of each symbolic link that leads to a package, as with pnpm and workspaces. */
  links: Map<string, string>;
}

/** Follows imports as Node would. The bundler only finds the files: its output is thrown away. */
export async function traceImports(main: string): Promise<Trace> {
  const folder = dirname(main);
  const modules: string[] = [];
  const links = new Map<string, string>();
  for (const [path, { imports }] of Object.entries(await inputsOf(main))) {
    const importer = resolve(folder, path);
    if (!existsSync(importer)) continue;
    modules.push(importer);
    for (const { original, external } of imports) {
      const place = external || original === undefined ? undefined : placeOfPackage(original, importer);
      if (place && realpathSync(place) !== place) links.set(place, realpathSync(place));
    }
  }
  return { modules, links };
}

async function inputsOf(main: string): Promise<Metafile['inputs']> {
  try {
    const { metafile } = await build({
      entryPoints: [main],
      absWorkingDir: dirname(main),
      bundle: true,
      write: false,
      metafile: true,
      logLevel: 'silent',
      platform: 'node',
      format: 'esm',
      conditions: ['module-sync'],
      mainFields: ['main'],
      tsconfigRaw: {},
      external: ['brazier'],
      plugins: [followTsconfig, tolerateLibraries],
    });
    return metafile.inputs;
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    throw first ? new BrazierError('INVALID_PROGRAM', describeMessage(first)) : error;
  }
}

/** The aliases of tsconfig.json are resolved by the same code as when the program runs. */
const followTsconfig: Plugin = {
  name: 'follow-tsconfig',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path, importer }) => {
      const file = isUserFile(importer) && !isRelative(path) ? resolveUserImport(path, importer) : undefined;
      return file === undefined ? undefined : { path: file };
    });
  },
};

/** Libraries import optional packages that are not installed, and files that are not code. */
const tolerateLibraries: Plugin = {
  name: 'tolerate-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./#]/ }, ({ path, importer }) => {
      const isMissing = packageFolderOf(importer) && !isBuiltin(path) && !placeOfPackage(path, importer);
      return isMissing ? { external: true } : undefined;
    });
    bundler.onLoad({ filter: /./ }, ({ path }) => (/\.([cm]?[jt]s|json)$/.test(path) ? undefined : { contents: '' }));
  },
};

function placeOfPackage(specifier: string, importer: string): string | undefined {
  const [name] = /^(@[^/]+\/)?[^./#][^/]*/.exec(specifier) ?? [];
  if (name === undefined) return undefined;
  return foldersAbove(importer)
    .map((folder) => join(folder, 'node_modules', name))
    .find((place) => existsSync(place));
}

/** Returns the folders that hold the path, nearest first. */
export function foldersAbove(path: string): string[] {
  const folders = [dirname(path)];
  while (dirname(folders.at(-1)!) !== folders.at(-1)) folders.push(dirname(folders.at(-1)!));
  return folders;
}

/** Returns the folder of the package that holds the file, or undefined for a file of the user's own. */
export function packageFolderOf(file: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];
}
