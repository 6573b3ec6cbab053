// A function is made again by a compiled factory that has its variables as parameters: `with` or a Proxy would cost
// a hundred times as much for each use.
import { resolve } from 'node:path';
import { compileFunction, constants } from 'node:vm';
import { BoundedCache } from '../bounded-cache.js';
import type { Origin } from './captured.js';
import type { Class } from './classes.js';
import { firstLineOf } from './original-lines.js';

interface Definition {
  expression: string;
  /** The variables that evaluating the expression needs. */
  early: string[];
  /** Those that are set afterwards, since they may refer to the function. */
  late: string[];
  origin: Origin;
}

type Made = [f: Class, setLate: (values: unknown[]) => void];
type Factory = (...early: unknown[]) => Made;

const factories = new BoundedCache<string, Factory>(10_000);

export function instantiate(definition: Definition, earlyValues: unknown[]): Made {
  const { expression, early, late, origin } = definition;
  const key = `${origin.file}:${origin.line} ${early.join()} ${late.join()} ${expression}`;
  const [made, setLate] = factories.get(key, () => compile(definition))(...earlyValues);
  if (typeof made === 'function') return [made, setLate];
  const { value, get, set } = Object.getOwnPropertyDescriptor(made, Reflect.ownKeys(made)[0])!;
  return [(value ?? get ?? set) as Class, setLate];
}

function compile({ expression, early, late, origin }: Definition): Factory {
  const setLate = `(__values__) => { [${late.join()}] = __values__; }`;
  const imports = /\bimport\s*\(/.test(expression);
  return compileFunction(`'use strict'; return [${expression}, ${setLate}];`, [...early, ...late], {
    filename: imports ? resolve(origin.file) : origin.file,
    lineOffset: firstLineOf(origin) - 1,
    importModuleDynamically: imports ? constants.USE_MAIN_CONTEXT_DEFAULT_LOADER : undefined,
  }) as Factory;
}
