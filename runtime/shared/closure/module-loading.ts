// Loads the user's modules in a slot, for the values that could not be copied there.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BrazierError, messageOf } from '../errors.js';
import type { UserModule } from './captured.js';
import { joinFamily, type Class } from './classes.js';
import { require } from './require.js';

/** A slot tells the driver of each load under this topic. */
export const MODULE_LOADED_TOPIC = 'moduleLoaded';

export interface ModuleLoad {
  file: string;
  taskId: number;
  duration: number;
}

const exportsByFile = new Map<string, unknown>();

export function isLoaded({ file }: UserModule): boolean {
  return exportsByFile.has(file);
}

/** The driver revives some functions too, and uses its own copy of the module for them. */
export function rememberExports(file: string, exports: unknown): void {
  exportsByFile.set(file, exports);
}

export async function loadUserModule({ file, classes }: UserModule): Promise<void> {
  try {
    const exports = await importFile(file);
    // An error that the module's client throws must be an instance of the copy of its class that a closure holds.
    for (const { file: declaringFile, name, identity } of classes) {
      const type = memberOf(await importFile(declaringFile), name);
      if (typeof type === 'function') joinFamily(type as Class, identity);
    }
    exportsByFile.set(file, exports);
  } catch (cause) {
    const problem = `An executor could not load ${file}, which exports a value that tasks use: ${messageOf(cause)}`;
    throw new BrazierError('MODULE_NOT_LOADED', problem, { cause });
  }
}

async function importFile(file: string): Promise<unknown> {
  // Most programs load no module, and the compiler would slow the start of every slot.
  const { installLoader } = await import('../program/loader.js');
  const { isModuleSource } = await import('../program/compile.js');
  await installLoader();
  return isModuleSource(file, readFileSync(file, 'utf8')) ? import(pathToFileURL(file).href) : require(file);
}

function memberOf(exports: unknown, name: string | undefined): unknown {
  const member = name === undefined ? exports : (exports as Record<string, unknown> | undefined)?.[name];
  // The driver may have seen a CommonJS module through `import`, which calls its exports `default`.
  return name === 'default' ? (member ?? exports) : member;
}

export function exportedValue(file: string, name: string | undefined): unknown {
  const value = memberOf(exportsByFile.get(file), name);
  if (value !== undefined && value !== null) return value;
  const problem = `${basename(file)} exports no value as ${name} when an executor has loaded it.`;
  throw new BrazierError('MODULE_NOT_LOADED', `${problem} If the program sets it later, do that in sc.setup.`);
}
