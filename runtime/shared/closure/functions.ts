// Finds what a function that travels by value consists of, beside its source.
import { types } from 'node:util';
import { Unsendable } from '../values/unsendable.js';
import type { Origin } from './captured.js';
import { isOfFamily, type Class } from './classes.js';
import { internalsOf, scopesOf } from './inspect.js';
import { currentSandbox } from './jest-sandbox.js';
import { originAt } from './original-lines.js';
import { outerThisOf } from './outer-this.js';
import { ASSIGNING, FinalRefusal } from './refusals.js';
import { revivedAs } from './revived.js';
import { OUTER_THIS, SUPERCLASS, textOf, type Source, type Variable } from './source.js';

/** Compilers give these names to the object that holds a module's exports. */
export const COMPILED_IMPORT = /^(import_\w+|__vi_import_\d+__|__vite_ssr_import_\d+__)$/;

const BUILT_IN_KEYS = new Set<unknown>(['length', 'name', 'prototype', 'arguments', 'caller', 'constructor']);
const COVERAGE_COUNTER = /^cov_[a-z\d]+$/;

export function originOf(f: object): Origin {
  const revived = revivedAs(f);
  if (revived) return revived.origin;
  return originAt(internalsOf(f).location!, textOf(f));
}

/** Tells whether `new` is meant for the function, so that its identity matters. */
export function isClass({ form, mentionsThis }: Source, f: object): f is Class {
  return form === 'class' || (form === 'function' && mentionsThis && Object.hasOwn(f, 'prototype'));
}

/**
 * Returns the variables with their values. Globals are left to the executor. With `trimsCommonJs`, the exports of a
 * module that was compiled to CommonJS are trimmed like those of an ES module.
 */
export function variablesOf(f: object, source: Source, trimsCommonJs: boolean): [Variable, unknown][] {
  const { variables, outerThis } = source;
  if (variables.length === 0 && !outerThis) return [];
  const revived = revivedAs(f);
  const superclass = { [SUPERCLASS]: Object.getPrototypeOf(f) as unknown };
  const scopes: Record<string, unknown>[] = [superclass, ...(revived ? [revived.variables] : scopesOf(f))];
  const found: [Variable, unknown][] = [];
  for (const variable of variables) {
    const scope = scopes.find((candidate) => Object.hasOwn(candidate, variable.name));
    if (!scope) continue;
    if (variable.assigned) throw refusalOfAssignment(variable);
    found.push([variable, trimmed(scope[variable.name], variable, trimsCommonJs)]);
  }
  if (outerThis) {
    const self = outerThisOf(scopes, outerThis.members);
    if (outerThis.assigned) throw new FinalRefusal('an arrow function that assigns to a member of `this`', ASSIGNING);
    found.push([{ name: OUTER_THIS, assigned: false, accumulated: false, early: false }, self]);
  }
  return found;
}

function refusalOfAssignment({ name, accumulated }: Variable): Unsendable {
  if (COVERAGE_COUNTER.test(name)) {
    return new FinalRefusal('a counter of Istanbul', 'Measure coverage with V8, as in jest --coverageProvider v8.');
  }
  const what = `a function that assigns to the outer variable \`${name}\``;
  return accumulated ? new FinalRefusal(what, ASSIGNING) : new Unsendable(what, ASSIGNING);
}

/** Only those members of a module that the function names need to travel. */
function trimmed(value: unknown, { name, members }: Variable, trimsCommonJs: boolean): unknown {
  if (typeof value !== 'object' || value === null) return value;
  // A minifier renames the variables by which `isModule` knows compiled imports.
  const isCompiledImport = trimsCommonJs && members && (Object.hasOwn(value, '__esModule') || isInterop(value));
  if (!isCompiledImport && !isModule(value, name)) return value;
  const keys = members ?? Object.keys(value);
  return Object.fromEntries(keys.map((key) => [key, Reflect.get(value, key)]));
}

function isModule(value: object, name: string): boolean {
  if (types.isModuleNamespaceObject(value) || value === process.env) return true;
  if (value === currentSandbox()?.global.process.env) return true;
  if (!COMPILED_IMPORT.test(name)) return false;
  // A user may name a variable as esbuild does.
  return name.startsWith('__vi') || Reflect.get(value, '__esModule') === true || isInterop(value);
}

/** esbuild wraps a CommonJS module in an object whose `default` is the module, and whose other members are getters. */
function isInterop(value: object): boolean {
  const { default: module, ...others } = Object.getOwnPropertyDescriptors(value) as PropertyDescriptorMap;
  return module?.writable === false && Object.values(others).every(({ get }) => get);
}

/** Returns those keys of a function or its prototype that evaluating the source does not make. */
export function addedKeys(holder: object, { expression, form }: Source): (string | symbol)[] {
  const isDeclared = (member: unknown) => typeof member === 'function' && expression.includes(textOf(member));
  return Reflect.ownKeys(holder).filter((key) => {
    const { enumerable, value, get, set } = Object.getOwnPropertyDescriptor(holder, key)!;
    if (enumerable) return key !== 'constructor';
    if (value === isOfFamily || (form === 'class' && isDeclared(value ?? get ?? set))) return false;
    return !BUILT_IN_KEYS.has(key) || get !== undefined;
  });
}
