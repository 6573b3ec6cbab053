// Brazier's own functions travel by source like the user's, unless they are named here.
import { join, relative } from 'node:path';
import { BrazierError } from '../errors.js';
import { hashKey, partitionHash } from '../values/hash.js';
import { compareKeys, keysEqual } from '../values/order.js';
import { pathOf, require, RUNTIME_FOLDER } from './files.js';
import { rawStack } from './stack.js';

export interface OwnName {
  name: string;
  /** The module that gives the name, from the runtime's folder. */
  module: string;
}

const values = new Map<string, object>();
const names = new Map<object, OwnName>();
const driverOnly = new Map<object, string>();

/**
 * Sends a function, class or object as a reference. Call it at the top level of a module: a slot that meets the name
 * loads that module. Instances of a named class travel as their own properties. Stored data may hold the name.
 */
export function travelsByName<T extends object>(name: string, value: T): T {
  const [, caller] = rawStack(2);
  values.set(name, value);
  names.set(value, { name, module: relative(RUNTIME_FOLDER, pathOf(caller.getFileName()!)) });
  return value;
}

export function ownNameOf(value: object): OwnName | undefined {
  return names.get(value);
}

export function ownValueOf({ name, module }: OwnName): object {
  if (!values.has(name)) require(join(RUNTIME_FOLDER, module));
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

for (const [name, value] of Object.entries({ BrazierError, compareKeys, keysEqual, hashKey, partitionHash })) {
  travelsByName(name, value);
}
