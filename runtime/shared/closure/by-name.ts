// Brazier's own functions travel by source like the user's, unless they are named here.
import { join, relative } from 'node:path';
import { BrazierError } from '../errors.js';
import { pathOf, RUNTIME_FOLDER } from '../program/files.js';
import { keysEqual } from '../values/equality.js';
import { hashKey, partitionHash } from '../values/hash.js';
import { compareKeys } from '../values/order.js';
import { MODULE_FILES, moduleIdOf } from './module-ids.js';
import { require } from './require.js';

export interface OwnName {
  name: string;
  /** This is the id of the module that gives the name. */
  module: string;
}

const values = new Map<string, object>();
const names = new Map<object, OwnName>();
const driverOnly = new Map<object, string>();

/**
 * Sends functions, classes or objects as references. Call it at the top level of a module, with `import.meta.url`: a
 * slot that meets a name loads that module. Instances of a named class travel as their own properties. Stored data may
 * hold the names.
 */
export function travelsByName(moduleUrl: string, valuesByName: Record<string, object>): void {
  const file = relative(RUNTIME_FOLDER, pathOf(moduleUrl));
  // A user's bundler moves all modules into one file, where the programs of slots and executors are not to be found.
  if (!/^(shared|driver|executor)[\\/]/.test(file)) throw bundledError();
  for (const [name, value] of Object.entries(valuesByName)) {
    values.set(name, value);
    names.set(value, { name, module: moduleIdOf(file) });
  }
}

function bundledError(): BrazierError {
  const problem = 'Brazier cannot run from inside a bundle, because its threads and executors load its own files.';
  return new BrazierError('BUNDLED', `${problem} Keep packages external when you bundle (--packages=external).`);
}

export function ownNameOf(value: object): OwnName | undefined {
  return names.get(value);
}

export function ownValueOf({ name, module }: OwnName): object {
  if (!values.has(name) && Object.hasOwn(MODULE_FILES, module)) require(join(RUNTIME_FOLDER, MODULE_FILES[module]));
  const value = values.get(name);
  if (!value) throw new BrazierError('VERSION_MISMATCH', `This version of Brazier has no ${name}.`);
  return value;
}

/** Refuses instances of the class, and of its subclasses, with a sentence that says what to do instead. */
export function staysOnDriver(type: { prototype: object }, advice: string): void {
  driverOnly.set(type.prototype, advice);
}

export function adviceIfDriverOnly(prototype: object): string | undefined {
  return driverOnly.get(prototype);
}

travelsByName(import.meta.url, { BrazierError, compareKeys, keysEqual, hashKey, partitionHash });
