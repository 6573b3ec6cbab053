// A function is made again by a compiled factory that has its variables as parameters. `with` or a Proxy would cost
// a hundred times as much for each use.
import { resolve } from 'node:path';
import { compileFunction, constants } from 'node:vm';
import { BoundedCache } from '../bounded-cache.js';
import type { Origin } from './captured.js';
import type { Class } from './classes.js';
import { markScript } from './original-lines.js';

interface Definition {
  expression: string;
  /** Evaluating the expression needs these variables. */
  early: string[];
  /** These variables are set afterwards, since they may refer to the function. */
  late: string[];
  origin: Origin;
}

type Instantiated = [f: Class, setLate: (values: unknown[]) => void];
type Factory = (...early: unknown[]) => Instantiated;

const PREFIX = "'use strict'; return [";

const factories = new BoundedCache<string, Factory>(10_000);

export function instantiate(definition: Definition, earlyValues: unknown[]): Instantiated {
  const { expression, early, late, origin } = definition;
  const key = `${origin.file}:${origin.line} ${early.join()} ${late.join()} ${expression}`;
  const factory = factories.get(key, () => compile(definition));
  const [made, setLate] = factory(...earlyValues);
  if (typeof made === 'function') return [made, setLate];
  // The expression of a method is an object that has that one member.
  const { value, get, set } = Object.getOwnPropertyDescriptor(made, Reflect.ownKeys(made)[0])!;
  return [(value ?? get ?? set) as Class, setLate];
}

function compile({ expression, early, late, origin }: Definition): Factory {
  const setLate = `(__values__) => { [${late.join()}] = __values__; }`;
  const imports = /\bimport\s*\(/.test(expression);
  const brackets = expression.startsWith('({') ? 2 : 1;
  const file = imports ? resolve(origin.file) : origin.file;
  const { mark, firstLine } = markScript(origin, expression, PREFIX.length + brackets);
  return compileFunction(`${PREFIX}${expression}, ${setLate}];`, [...early, ...late], {
    filename: file + mark,
    lineOffset: firstLine - 1,
    importModuleDynamically: imports ? constants.USE_MAIN_CONTEXT_DEFAULT_LOADER : undefined,
  }) as Factory;
}
