// Lists the modules that this thread has loaded, with their exports. Node, vitest and Jest each keep a list of their own.
import Module from 'node:module';
import { pathOf } from '../program/files.js';
import { scopesOf } from './inspect.js';
import { modulesOfSandbox, sandboxMainFile } from './jest-sandbox.js';
import { require } from './require.js';

type LoadedModule = [file: string, exports: unknown];

interface NodeLoader {
  loadCache: Map<string, Record<string, { module?: { getNamespace(): object } } | undefined>>;
}

interface VitestWorker {
  filepath?: string;
  evaluatedModules?: { idToModuleMap: Map<string, { file: string; exports: unknown }> };
  /** Vitest has this in the place of `evaluatedModules` before version 4. */
  moduleCache?: Map<string, { exports?: unknown }>;
}

function vitestWorker(): VitestWorker | undefined {
  return Reflect.get(globalThis, '__vitest_worker__') as VitestWorker | undefined;
}

/** Returns the file that the process runs, which under a test runner is the test file. */
export function mainFile(): string | undefined {
  return sandboxMainFile() ?? vitestWorker()?.filepath ?? process.argv[1];
}

export function isUnderTestRunner(): boolean {
  return sandboxMainFile() !== undefined || vitestWorker() !== undefined;
}

/** A file may come twice, as when an ES module imports a CommonJS one. */
export function loadedModules(): LoadedModule[] {
  if (sandboxMainFile() !== undefined) return modulesOfSandbox();
  const vitest = vitestWorker();
  const modules = vitest ? modulesOfVitest(vitest) : [...commonJsModules(), ...esModules()];
  return modules.map(([file, exports]) => [pathOf(file), exports]);
}

function commonJsModules(): LoadedModule[] {
  return Object.entries(require.cache).flatMap(([file, module]): LoadedModule[] => [[file, module?.exports]]);
}

function modulesOfVitest({ evaluatedModules, moduleCache = new Map() }: VitestWorker): LoadedModule[] {
  if (evaluatedModules) return [...evaluatedModules.idToModuleMap.values()].map(({ file, exports }) => [file, exports]);
  return [...moduleCache].map(([file, { exports }]) => [file, exports]);
}

/**
 * Node has no public list of its ES modules, and `require` refuses those that have a top-level `await`. The loader
 * that holds them is a variable which `Module.register` can see.
 */
function esModules(): LoadedModule[] {
  const scope = scopesOf(Module.register).find((each) => 'getOrInitializeCascadedLoader' in each);
  const loader = (scope?.getOrInitializeCascadedLoader as (() => NodeLoader) | undefined)?.();
  const modules: LoadedModule[] = [];
  for (const [url, jobs] of loader?.loadCache ?? []) {
    try {
      if (url.startsWith('file:')) modules.push([url, Object.values(jobs)[0]?.module?.getNamespace()]);
    } catch {
      // A module that is still being linked has no exports yet.
    }
  }
  return modules;
}
