// Decides, on the driver, whether executors can get a value by loading the module of the user's that exports it.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { types } from 'node:util';
import { isUserFile, realPathOf } from '../program/files.js';
import { outlineOf } from '../program/outline.js';
import { resolveUserImport } from '../program/resolve.js';
import { prototypeInThisRealm } from '../values/realms.js';
import { Unsendable } from '../values/unsendable.js';
import type { ClassIdentity, UserModule } from './captured.js';
import type { Class } from './classes.js';
import { isClass } from './functions.js';
import { internalsOf } from './inspect.js';
import { ownerOfObject } from './instances.js';
import { ownerOf } from './libraries.js';
import { loadedModules, mainFile } from './loaded-modules.js';
import { libraryImportedAs, packageNameIn } from './packages.js';
import { sourceOf } from './source.js';

export interface ModuleExport {
  file: string;
  /** The name is absent for the whole `module.exports` of a CommonJS file. */
  name?: string;
  /** The hash covers the module's code, that of the user's files which it imports, and their packages' versions. */
  hash: string;
  /** These are the user's files that run when the module loads, itself included. */
  files: string[];
  /** This holds the exports of the driver's own copy of the module. */
  exports: unknown;
}

/** The search ends with an export that executors can load, or with the reason why they cannot. */
type ExportSearch = { value: object; found: ModuleExport } | { found?: undefined; obstacle?: string };

const knownExports = new WeakMap<object, ModuleExport>();
const userModulesByExport = new WeakMap<ModuleExport, UserModule>();

/** Looks for the first of the values that a loadable module exports. */
export function findExport(values: object[]): ExportSearch {
  let modules: [string, unknown][] | undefined;
  let obstacle: string | undefined;
  for (const value of values) {
    if (!knownExports.has(value)) {
      modules ??= userModules();
      const search = searchModules(value, modules);
      if (search.found) knownExports.set(value, search.found);
      else obstacle ??= search.obstacle;
    }
    if (knownExports.has(value)) return { value, found: knownExports.get(value)! };
  }
  return { obstacle };
}

/**
 * Loaded code of the user's works on its module's own variables. A copy of another export would have other variables,
 * and miss what that code has stored. So those exports are loaded along with it. A library's object needs none.
 */
export function exportsSharingStateWith(value: object, { files }: ModuleExport): [object, ModuleExport][] {
  if (!holdsUserCode(value)) return [];
  const siblings: [object, ModuleExport][] = [];
  for (const [file, exports] of modulesAmong(files)) {
    const module = { file, hash: hashOfModule(file), files: filesImportedBy(file, { lazily: false }), exports };
    for (const [name, sibling] of exportsOf(exports)) {
      const hasState =
        typeof sibling === 'object' ? sibling !== null : isUserFunction(sibling) && !isUserClass(sibling);
      if (hasState) siblings.push([sibling as object, { ...module, name }]);
    }
  }
  return siblings;
}

/** Describes the module for the slots that load it. `identityOf` throws for a class that cannot be copied. */
export function userModuleOf(exported: ModuleExport, identityOf: (type: Class) => ClassIdentity): UserModule {
  const known = userModulesByExport.get(exported);
  if (known) return known;
  const module: UserModule = { file: exported.file, files: exported.files, classes: [] };
  userModulesByExport.set(exported, module);
  for (const [file, exports] of modulesAmong(exported.files)) {
    for (const [name, value] of exportsOf(exports)) {
      try {
        if (isUserClass(value)) module.classes.push({ file, name, identity: identityOf(value) });
      } catch (error) {
        if (!(error instanceof Unsendable)) throw error;
      }
    }
  }
  return module;
}

function holdsUserCode(value: object): boolean {
  if (types.isProxy(value)) return false;
  return (
    (typeof value === 'function' ? ownerOf(value) : ownerOfObject(value, prototypeInThisRealm(value))) === 'program'
  );
}

function isUserFunction(value: unknown): value is object {
  return typeof value === 'function' && holdsUserCode(value);
}

function isUserClass(value: unknown): value is Class {
  return isUserFunction(value) && !internalsOf(value).bound && isClass(sourceOf(value), value);
}

function modulesAmong(files: string[]): [file: string, exports: unknown][] {
  return userModules().filter(([file]) => files.includes(file));
}

export function userModules(): [file: string, exports: unknown][] {
  return loadedModules().filter(([file]) => isUserFile(file) && existsSync(file));
}

function exportsOf(exports: unknown): [name: string, value: unknown][] {
  if (Object(exports) !== exports) return [];
  const entries: [string, unknown][] = [];
  for (const name of Object.getOwnPropertyNames(exports)) {
    try {
      entries.push([name, Reflect.get(exports as object, name)]);
    } catch {
      // A module that is still running has not yet reached all of its declarations.
    }
  }
  return entries;
}

function searchModules(value: object, modules: [string, unknown][]): ExportSearch {
  const candidates: ModuleExport[] = [];
  let obstacle: string | undefined;
  for (const [file, exports] of modules) {
    const [name] = exportsOf(exports).find(([, exported]) => exported === value) ?? [];
    const isWholeCommonJs = exports === value && Reflect.get(value, Symbol.toStringTag) !== 'Module';
    if ((name === undefined && !isWholeCommonJs) || isMain(file)) continue;
    const files = filesImportedBy(file, { lazily: false });
    const problem = obstacleToLoading(files);
    if (problem) obstacle ??= problem;
    else candidates.push({ file, name, hash: hashOfModule(file), files, exports });
  }
  // An index file that exports the value again would load more than the module that declares it.
  const [found] = candidates.toSorted((a, b) => a.files.length - b.files.length);
  return found ? { value, found } : { obstacle };
}

function isMain(file: string): boolean {
  const main = mainFile();
  return main !== undefined && existsSync(main) && realPathOf(main) === file;
}

function obstacleToLoading(files: string[]): string | undefined {
  const cannotLoad = `Executors cannot load ${basename(files[0])} to get it, because`;
  const main = files.find(isMain);
  if (main) return `${cannotLoad} it imports the main program, ${basename(main)}. Move what it needs out of there.`;
  const creator = files.find((file) => outlineOf(file).createsContext);
  if (!creator) return undefined;
  return `${cannotLoad} ${basename(creator)} creates a context as it loads. Move the value to a module of its own.`;
}

/** Returns the file, followed by all of the user's files that it imports, directly or not. */
function filesImportedBy(first: string, { lazily }: { lazily: boolean }): string[] {
  const files = new Set([first]);
  for (const file of files) {
    for (const { specifier, isLazy } of outlineOf(file).imports) {
      const imported = lazily || !isLazy ? resolveUserImport(specifier, file) : undefined;
      if (imported && isUserFile(imported)) files.add(imported);
    }
  }
  return [...files];
}

function hashOfModule(first: string): string {
  const hash = createHash('sha256');
  for (const file of filesImportedBy(first, { lazily: true })) {
    const { code, imports } = outlineOf(file);
    const packages = imports.flatMap(({ specifier }) => packageNameIn(specifier) ?? []);
    hash.update(JSON.stringify([code, packages.map((name) => libraryImportedAs(name, file)?.version)]));
  }
  return hash.digest('base64url');
}
