// Jest runs each test file in a sandbox, which has its own globals and its own copies of all modules. Brazier needs
// Node's real threads, inspector and errors, so its entry files load it outside the sandbox, and describe that here.
import * as vm from 'node:vm';
import { pathOf } from '../program/files.js';
import { addRealm } from '../values/realms.js';
import { instancesOf } from './inspect.js';

interface Sandbox {
  global: typeof globalThis;
  /** This is Jest's own `require`, whose cache holds the sandbox's CommonJS modules. */
  require: NodeJS.Require;
}

interface SourceTextModule {
  identifier: string;
  status: string;
  namespace: object;
  context: object;
}

let sandbox: Sandbox | undefined;

/** A Jest worker runs one test file at a time, so the newest sandbox is the one in use. */
export function enterSandbox(entered: Sandbox): void {
  if (sandbox?.global === entered.global) return;
  sandbox = entered;
  addRealm(entered.global);
}

export function currentSandbox(): Sandbox | undefined {
  return sandbox;
}

export function sandboxMainFile(): string | undefined {
  if (!sandbox) return undefined;
  const state = Reflect.get(sandbox.global, Symbol.for('$$jest-matchers-object')) as { state?: { testPath?: string } };
  return state?.state?.testPath ?? sandbox.require.main?.filename;
}

export function modulesOfSandbox(): [file: string, exports: unknown][] {
  if (!sandbox) return [];
  const { cache } = sandbox.require;
  const modules = Object.keys(cache).map((file): [string, unknown] => [file, cache[file]?.exports]);
  for (const { identifier, status, namespace } of esModulesOf(sandbox)) {
    modules.push([pathOf(identifier), status === 'evaluated' ? namespace : undefined]);
  }
  return modules;
}

/** Jest does not show its list of ES modules, so they are looked up in the heap. */
function esModulesOf({ global }: Sandbox): SourceTextModule[] {
  const type = Reflect.get(vm, 'SourceTextModule') as { prototype: object } | undefined;
  const modules = type ? (instancesOf(type.prototype) as SourceTextModule[]) : [];
  const isInSandbox = ({ context }: SourceTextModule) => vm.runInContext('Object', context) === global.Object;
  return modules.filter((module) => isInSandbox(module) && module.status !== 'unlinked' && module.status !== 'linking');
}
