// What a function that travels by value consists of, beside its source.
import { types } from 'node:util';
import { Unsendable } from '../values/unsendable.js';
import type { Origin } from './captured.js';
import { isOfFamily, type Class } from './classes.js';
import { internalsOf, scopesOf } from './inspect.js';
import { originAt } from './original-lines.js';
import { revivedAs } from './revived.js';
import { SUPERCLASS, type Source, type Variable } from './source.js';

/** What compilers call the object that holds a module's exports. */
export const COMPILED_IMPORT = /^(import_\w+|__vi_import_\d+__|__vite_ssr_import_\d+__)$/;

const BUILT_IN_KEYS = new Set<unknown>(['length', 'name', 'prototype', 'arguments', 'caller', 'constructor']);
const ASSIGNING =
  'Each task would change its own copy, and the driver would see nothing. ' +
  'Count with an accumulator, or keep state in executorLocal.';

export function originOf(f: object): Origin {
  const revived = revivedAs(f);
  if (revived) return revived.origin;
  const { script, line, column } = internalsOf(f).location!;
  return originAt(script.url, line, column, Function.prototype.toString.call(f));
}

/** Whether `new` is meant for it, so that its identity matters. */
export function isClass({ form, usesThis }: Source, f: object): f is Class {
  return form === 'class' || (form === 'function' && usesThis && Object.hasOwn(f, 'prototype'));
}

/** The variables with their values. Globals are left to the executor. */
export function variablesOf(f: object, { variables }: Source): [Variable, unknown][] {
  if (variables.length === 0) return [];
  const revived = revivedAs(f);
  const scopes = [
    { [SUPERCLASS]: Object.getPrototypeOf(f) as unknown },
    ...(revived ? [revived.variables] : scopesOf(f)),
  ];
  return variables.flatMap((variable): [Variable, unknown][] => {
    const { name, assigned } = variable;
    const scope = scopes.find((candidate) => Object.hasOwn(candidate, name));
    if (!scope) return [];
    if (assigned) throw new Unsendable(`a function that assigns to the outer variable \`${name}\``, ASSIGNING);
    return [[variable, cutDown(scope[name], variable)]];
  });
}

/** Of a module, only the members that the function names need to travel. */
function cutDown(value: unknown, { name, members }: Variable): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (!isModule(value, name)) return value;
  const keys = members ?? Object.keys(value);
  return Object.fromEntries(keys.map((key) => [key, Reflect.get(value, key)]));
}

function isModule(value: object, name: string): boolean {
  if (types.isModuleNamespaceObject(value) || value === process.env) return true;
  if (!COMPILED_IMPORT.test(name)) return false;
  // A user may name a variable as esbuild does.
  return name.startsWith('__vi') || Reflect.get(value, '__esModule') === true || isInterop(value);
}

/** esbuild wraps a CommonJS module in an object whose `default` is the module, and whose other members are getters. */
function isInterop(value: object): boolean {
  const { default: module, ...others } = Object.getOwnPropertyDescriptors(value) as PropertyDescriptorMap;
  return module?.writable === false && Object.values(others).every(({ get }) => get);
}

/** The properties of a function or its prototype that evaluating the source does not make. */
export function addedKeys(holder: object, { expression, form }: Source): (string | symbol)[] {
  const isDeclared = (member: unknown) =>
    typeof member === 'function' && expression.includes(Function.prototype.toString.call(member));
  return Reflect.ownKeys(holder).filter((key) => {
    const { enumerable, value, get, set } = Object.getOwnPropertyDescriptor(holder, key)!;
    if (enumerable) return key !== 'constructor';
    if (value === isOfFamily || (form === 'class' && isDeclared(value ?? get ?? set))) return false;
    return !BUILT_IN_KEYS.has(key) || get !== undefined;
  });
}
