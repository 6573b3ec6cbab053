// Writes what is not plain data in a captured value. `revive.ts` mirrors it.
import { createHash } from 'node:crypto';
import { types } from 'node:util';
import { encodeValue, type Encoder, type Extension } from '../values/codec.js';
import { Unsendable } from '../values/unsendable.js';
import { ownNameOf } from './by-name.js';
import type { CallSite } from './call-site.js';
import { Kind, type Captured, type Origin } from './captured.js';
import { identify, type Class } from './classes.js';
import { Deferral } from './deferral.js';
import { RUNTIME_FOLDER } from './files.js';
import { addedKeys, COMPILED_IMPORT, isClass, originOf, variablesOf } from './functions.js';
import { handlesOf, isHandle, keepHandles, TRAVELS_AS, type Handle } from './handle.js';
import { internalsOf } from './inspect.js';
import { baseOf, classOf, describeInstance, MAKE_IT_THERE, writeState } from './instances.js';
import { ownerOf, referenceTo, type Owner, type Reference } from './libraries.js';
import { writeProperties } from './properties.js';
import { revivedAs } from './revived.js';
import { sourceOf, SUPERCLASS, type Source, type Variable } from './source.js';

/** Stands in an error's path before the name of a variable. */
export const USES = ' → ';

const MOCKS = 'Tasks run on other threads, where it would record nothing. Pass a plain function or a local server.';

const getterOf = Reflect.get(Object.prototype, '__lookupGetter__') as (this: object, key: string) => unknown;

/** Throws Unsendable. Without `identifies`, classes get no ids: that form is what an id is the hash of. */
export function write<T>(value: T, site: CallSite, identifies = true): Captured<T> {
  const writer = new Writer(site, identifies);
  const bytes = encodeValue(value, writer as Pick<Extension, 'claims' | 'write'> as Extension);
  const { standIns, origins, handles, code } = writer;
  const captured = { bytes, codeId: code.digest('base64url').slice(0, 12), site, standIns, origins };
  keepHandles(captured, handles);
  return captured;
}

function hashOf({ bytes, standIns = [] }: Captured): string {
  return createHash('sha256').update(bytes).update(standIns.map(hashOf).join()).digest('base64url').slice(0, 22);
}

class Writer {
  readonly standIns: Captured[] = [];
  readonly origins: Origin[] = [];
  readonly handles: Handle[] = [];
  readonly code = createHash('sha256');
  private readonly deferral = new Deferral();

  constructor(
    private readonly site: CallSite,
    private readonly identifies: boolean,
  ) {}

  claims(value: object): boolean {
    if (typeof value === 'function' || types.isProxy(value)) return true;
    if (Object.hasOwn(value, 'constructor') && classOf(value)) return true;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null) return false;
    if (types.isModuleNamespaceObject(value)) return false;
    if (Object.getOwnPropertySymbols(value).length > 0) return true;
    const isCode = (key: string) => getterOf.call(value, key) || typeof Reflect.get(value, key) === 'function';
    return Object.getOwnPropertyNames(value).some(isCode);
  }

  write(value: object, encoder: Encoder): void {
    if (types.isProxy(value)) {
      const isMock = typeof value === 'function' && Reflect.get(value, 'mock') !== undefined;
      throw isMock ? new Unsendable('a mock', MOCKS) : new Unsendable('a Proxy', MAKE_IT_THERE);
    }
    const name = ownNameOf(value);
    if (name) {
      encoder.out.u8(Kind.OwnName);
      encoder.value({ ...name });
    } else if (isHandle(value)) this.standIn(value, encoder);
    else if (typeof value === 'function') this.callable(value, encoder);
    else this.object(value, encoder);
  }

  private standIn(handle: Handle, encoder: Encoder): void {
    const { revive, state } = handle[TRAVELS_AS]();
    encoder.out.u8(Kind.StandIn);
    encoder.out.u32(this.standIns.push(write({ revive, state }, this.site)) - 1);
    const parts = Object.values(state) as (Captured | undefined)[];
    this.handles.push(handle, ...parts.flatMap((part) => (part?.bytes ? handlesOf(part) : [])));
  }

  private origin(origin: Origin, encoder: Encoder): void {
    encoder.out.u32(this.origins.push(origin) - 1);
  }

  private library({ name, file }: Reference, encoder: Encoder): void {
    encoder.out.u8(Kind.Library);
    this.origin({ file, line: 0 }, encoder);
    encoder.out.string(JSON.stringify(name));
    this.code.update(JSON.stringify(name));
  }

  private callable(f: object, encoder: Encoder): void {
    if (revivedAs(f)) return this.byValue(f, encoder);
    if (Reflect.get(f, '_isMockFunction') === true) throw new Unsendable('a mock', MOCKS);
    const owner = ownerOf(f);
    const reference = referenceTo(f, owner);
    if (reference) return this.library(reference, encoder);
    const { bound } = internalsOf(f);
    if (bound) {
      encoder.out.u8(Kind.Bound);
      return this.deferral.later(() => encoder.value([bound.target, bound.self, ...bound.args]));
    }
    if (!isProgram(owner)) {
      const maker = typeof owner === 'string' ? 'Node' : owner.name;
      const advice = 'Make it in the task, or once for each slot: const made = executorLocal(() => make()).';
      throw new Unsendable(`a function that ${maker} made and does not export`, advice);
    }
    this.byValue(f, encoder);
  }

  private byValue(f: object, encoder: Encoder): void {
    const source = sourceOf(f);
    if (source.obstacle) throw new Unsendable(source.obstacle.what, source.obstacle.advice);
    const { file, line, compiled } = originOf(f);
    const variables = variablesOf(f, source);
    const identity = this.identifies && isClass(source, f) ? this.identityOf(f) : undefined;
    const name: unknown = Object.getOwnPropertyDescriptor(f, 'name')?.value;
    const writeVariables = (early: boolean) => {
      for (const [variable, value] of variables) {
        if (variable.early === early) this.variable(variable, value, file, encoder);
      }
    };

    this.code.update(source.expression);
    encoder.out.u8(Kind.Function);
    this.origin({ file, line, compiled, identity }, encoder);
    encoder.out.string(source.expression);
    encoder.value(typeof name === 'string' ? name : '');
    for (const early of [true, false]) {
      encoder.value(variables.filter(([variable]) => variable.early === early).map(([variable]) => variable.name));
    }
    this.deferral.holding(() => writeVariables(true));
    this.deferral.later(() => {
      writeVariables(false);
      this.additions(f, source, encoder);
    });
  }

  private identityOf(type: Class) {
    return identify(type, () => hashOf(write(type, this.site, false)));
  }

  private variable({ name }: Variable, value: unknown, file: string, encoder: Encoder): void {
    // Each CommonJS module has a `require` of its own.
    const isRequire = name === 'require' && typeof value === 'function' && 'resolve' in value;
    encoder.out.u8(isRequire ? Kind.Require : Kind.Function);
    if (isRequire) return;
    try {
      encoder.value(value);
    } catch (error) {
      if (file.startsWith(RUNTIME_FOLDER) || name === SUPERCLASS) throw error;
      throw Unsendable.within(error, COMPILED_IMPORT.test(name) ? USES : USES + name);
    }
  }

  private additions(f: object, source: Source, encoder: Encoder): void {
    writeProperties(f, addedKeys(f, source), encoder);
    const { prototype } = f as Partial<Class>;
    const hasOriginal = prototype !== undefined && classOf(prototype) === f;
    encoder.value(hasOriginal);
    if (hasOriginal) {
      const parent: unknown = Object.getPrototypeOf(prototype);
      encoder.value(source.form === 'class' || parent === Object.prototype ? undefined : parent);
      writeProperties(prototype, addedKeys(prototype, source), encoder);
    } else {
      encoder.part(types.isGeneratorFunction(f) ? undefined : prototype, 'prototype');
    }
  }

  private object(value: object, encoder: Encoder): void {
    const type = classOf(value);
    if (type) {
      encoder.out.u8(Kind.Prototype);
      this.deferral.holding(() => encoder.value(type));
      return this.deferral.later(() => {});
    }
    const prototype = Object.getPrototypeOf(value) as object | null;
    const owner = ownerOfObject(value, prototype);
    const reference = referenceTo(value, owner);
    if (reference) return this.library(reference, encoder);

    const base = baseOf(prototype);
    const isPlain = prototype === Object.prototype;
    encoder.out.u8(Kind.Instance);
    encoder.out.u8(base);
    encoder.value(isPlain ? undefined : staticNameOf(value));
    try {
      this.deferral.holding(() => encoder.value(isPlain ? undefined : prototype));
      this.deferral.later(() => writeState(value, base, encoder, !ownNameOf(prototype?.constructor ?? Object)));
    } catch (error) {
      // The inner parts of a library's object mean nothing to the user.
      if (!(error instanceof Unsendable) || isPlain || typeof owner === 'string' || owner.linked) throw error;
      throw new Unsendable(`${describeInstance(prototype ?? value)} of ${owner.name}`, MAKE_IT_THERE);
    }
  }
}

/** What a linked package does not export can still travel as the program's own code does. */
function isProgram(owner: Owner): boolean {
  return typeof owner === 'string' ? owner === 'program' : owner.linked;
}

/** An object is taken to belong to whoever wrote its class or its first method. */
function ownerOfObject(value: object, prototype: object | null): Owner {
  const members = () => Object.values(Object.getOwnPropertyDescriptors(value)).map(({ value, get }) => value ?? get);
  const type = prototype === null || prototype === Object.prototype ? undefined : classOf(prototype);
  const f = type ?? (members().find((member) => typeof member === 'function') as object | undefined);
  if (!f) return prototype === Object.prototype && !Object.hasOwn(value, Symbol.toStringTag) ? 'program' : 'platform';
  return revivedAs(f) || ownNameOf(f) || types.isProxy(f) ? 'program' : ownerOf(f);
}

/** A constant such as `Color.RED` must stay the very object that its class holds. */
function staticNameOf(instance: object): string | undefined {
  const type = instance.constructor as object | undefined;
  return Object.keys(type ?? {}).find((key) => Object.getOwnPropertyDescriptor(type, key)!.value === instance);
}
