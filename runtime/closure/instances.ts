// Which instances can be rebuilt faithfully, and their state as values.
import type { Decoder, Encoder } from '../values/codec.js';
import { Unsendable } from '../values/unsendable.js';
import { adviceIfDriverOnly, ownNameOf } from './by-name.js';
import type { Class } from './classes.js';
import { scopesOf } from './inspect.js';
import { ownerOf, referenceTo } from './libraries.js';
import { readProperties, writeProperties } from './properties.js';
import { revivedAs } from './revived.js';
import { sourceOf } from './source.js';

export const MAKE_IT_THERE = 'Make it there instead: const client = executorLocal(() => connect()).';

// The builtin that holds an instance's hidden state. Stored data holds these positions: add to the end only.
const BASES = [Object, Error, Array, Map, Set, Date];
const ERRORS: unknown[] = [TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];

const basesByPrototype = new WeakMap<object, number>();

/** The class whose `prototype` the object is. */
export function classOf(prototype: object): Class | undefined {
  const type: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return typeof type === 'function' && type.prototype === prototype ? type : undefined;
}

export function describeInstance(prototype: object): string {
  const name = prototype.constructor?.name || (Reflect.get(prototype, Symbol.toStringTag) as string) || 'object';
  return `${/^([AEIO]|RDD|object)/.test(name) ? 'an' : 'a'} ${name}`;
}

/** Throws for an instance that would arrive half copied. */
export function baseOf(prototype: object | null): number {
  if (prototype === null) return 0;
  if (!basesByPrototype.has(prototype)) basesByPrototype.set(prototype, findBase(prototype));
  return basesByPrototype.get(prototype)!;
}

function findBase(prototype: object): number {
  const refuse = (advice: string, detail = '') => new Unsendable(describeInstance(prototype) + detail, advice);
  const chain: object[] = [];
  for (let link: unknown = prototype; link; link = Object.getPrototypeOf(link)) chain.push(link as object);
  const advice = chain.map(adviceIfDriverOnly).find(Boolean);
  if (advice) throw refuse(advice);
  if (prototype === Promise.prototype) throw refuse('Await it first.');

  for (const link of chain) {
    const type = classOf(link);
    const base = BASES.findIndex((builtin) => builtin === type);
    if (base >= 0) return base;
    // Iterators and generators have prototypes that belong to no class.
    if (!type && Object.hasOwn(link, Symbol.toStringTag)) throw refuse('Collect it into an array first.');
    if (!type || ERRORS.includes(type) || ownNameOf(type)) continue;
    const owner = revivedAs(type) ? 'program' : ownerOf(type);
    if (owner === 'platform') throw refuse(MAKE_IT_THERE);
    if (sourceOf(type).hasPrivateMembers) {
      throw refuse("Use TypeScript's `private` instead of #, or make it in the task.", ' with private #members');
    }
    if (owner !== 'program' && !owner.linked && hidesState(type)) throw refuse(MAKE_IT_THERE, ` of ${owner.name}`);
    if (owner !== 'program' && !owner.linked && link === prototype && !referenceTo(type, owner)) {
      throw refuse(MAKE_IT_THERE, ` of ${owner.name}`);
    }
  }
  return 0;
}

/** Compilers turn private members into WeakMaps beside the class. */
function hidesState(type: Class): boolean {
  const scopes = scopesOf(type);
  return sourceOf(type).variables.some(({ name }) => {
    const value = scopes.find((scope) => Object.hasOwn(scope, name))?.[name];
    return value instanceof WeakMap || value instanceof WeakSet;
  });
}

export function blankInstance(base: number, prototype: object | null): object {
  if (base === 0) return Object.create(prototype) as object;
  return Object.setPrototypeOf(Reflect.construct(BASES[base], []), prototype) as object;
}

export function writeState(instance: object, base: number, encoder: Encoder, named = true): void {
  let keys = Reflect.ownKeys(instance);
  switch (BASES[base]) {
    case Error:
      // Some versions of V8 keep the stack behind a native getter.
      encoder.value((instance as Error).stack);
      keys = keys.filter((key) => key !== 'stack');
      break;
    case Array:
      keys = keys.filter((key) => key !== 'length');
      break;
    case Map:
      encoder.value([...Map.prototype.entries.call(instance)]);
      break;
    case Set:
      encoder.value([...Set.prototype.values.call(instance)]);
      break;
    case Date:
      encoder.value(Date.prototype.getTime.call(instance));
  }
  writeProperties(instance, keys, encoder, named);
}

export function readState(instance: object, base: number, decoder: Decoder): object {
  switch (BASES[base]) {
    case Error:
      (instance as Error).stack = decoder.value() as string;
      break;
    case Map:
      for (const [key, value] of decoder.value() as unknown[][]) Map.prototype.set.call(instance, key, value);
      break;
    case Set:
      for (const value of decoder.value() as unknown[]) Set.prototype.add.call(instance, value);
      break;
    case Date:
      Date.prototype.setTime.call(instance, decoder.value() as number);
  }
  readProperties(instance, decoder);
  return instance;
}
