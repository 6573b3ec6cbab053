// Finds the package that a file belongs to, and where that package is on another machine.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, sep } from 'node:path';
import { BrazierError } from '../errors.js';
import { RUNTIME_FOLDER } from '../program/files.js';

export interface Package {
  name: string;
  version: string;
  folder: string;
  /** This is true for a part of the user's workspace that is reached through a link in node_modules. */
  linked: boolean;
}

const NODE_MODULES = `${sep}node_modules${sep}`;
const packagesByFolder = new Map<string, Package | undefined>();

/** Returns the library that holds the file. The program's own files and Brazier's have none. */
export function libraryOf(file: string): Package | undefined {
  if (!isAbsolute(file) || file.startsWith(RUNTIME_FOLDER)) return undefined;
  return libraryIn(dirname(file));
}

function libraryIn(folder: string): Package | undefined {
  if (!packagesByFolder.has(folder)) packagesByFolder.set(folder, findLibrary(folder));
  return packagesByFolder.get(folder);
}

function findLibrary(folder: string): Package | undefined {
  const manifest = join(folder, 'package.json');
  const text = existsSync(manifest) ? readFileSync(manifest, 'utf8').trim() : '{}';
  const { name, version = '' } = JSON.parse(text) as { name?: string; version?: string };
  // A package.json with no name only sets the module type of a package's folder.
  if (!name) return dirname(folder) === folder ? undefined : libraryIn(dirname(folder));
  const holdsProgram = programFile().startsWith(folder + sep);
  if (folder.includes(NODE_MODULES)) return { name, version, folder, linked: holdsProgram };
  const isLinked = !holdsProgram && installedFolders(name).some((link) => realpathSync(link) === folder);
  return isLinked ? { name, version, folder, linked: true } : undefined;
}

const programFile = () => process.argv[1] ?? '';

function installedFolders(name: string): string[] {
  const starts = [programFile(), join(process.cwd(), 'index.js')].filter(isAbsolute);
  const roots = starts.flatMap((start) => createRequire(start).resolve.paths(`${name}/`) ?? []);
  return roots.map((root) => join(root, name)).filter(existsSync);
}

/** Returns the name of the package that an import names, if it names one other than Brazier. */
export function packageNameIn(specifier: string): string | undefined {
  const [name] = /^(@[^/]+\/)?[^./#][^/]*/.exec(specifier) ?? [];
  return isBuiltin(specifier) || name === 'brazier' ? undefined : name;
}

/** Returns the library that a file gets when it imports the name. */
export function libraryImportedAs(name: string, importer: string): Package | undefined {
  const roots = createRequire(importer).resolve.paths(`${name}/`) ?? [];
  const folder = roots.map((root) => join(root, name)).find(existsSync);
  return folder === undefined ? undefined : libraryIn(realpathSync(folder));
}

/** Stored records outlive the place where their library was installed. */
export function locate(name: string, fileWithin: string, lastSeenAt: string): string {
  if (existsSync(lastSeenAt)) return lastSeenAt;
  const [folder] = installedFolders(name);
  if (folder) return join(folder, fileWithin);
  throw new BrazierError('MISSING_PACKAGE', `The package ${name} is not installed here: there is no ${lastSeenAt}.`);
}
