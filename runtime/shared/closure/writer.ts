// Writes what is not plain data in a captured value. `revive.ts` mirrors it.
import { createHash } from 'node:crypto';
import { types } from 'node:util';
import { RUNTIME_FOLDER } from '../program/files.js';
import { processReadsIn, type ProcessRead } from '../program/process-reads.js';
import { ByteWriter } from '../values/bytes.js';
import type { Encoder, Extension } from '../values/codec.js';
import { inThisRealm, prototypeInThisRealm } from '../values/realms.js';
import { isNative } from '../values/native.js';
import { Unsendable } from '../values/unsendable.js';
import { ownNameOf } from './by-name.js';
import type { CallSite } from './call-site.js';
import { Kind, type Captured, type ClassIdentity, type Origin, type UserModule } from './captured.js';
import { identify, isCopy, type Class } from './classes.js';
import { Deferral } from './deferral.js';
import { addedKeys, COMPILED_IMPORT, isClass, originOf, variablesOf } from './functions.js';
import { handlesOf, isHandle, keepHandles, TRAVELS_AS, type Handle } from './handle.js';
import { internalsOf } from './inspect.js';
import { baseOf, classOf, describeInstance, ownerOfObject, staticNameOf, writeState } from './instances.js';
import { hasTopLevelAwait, ownerOf, referenceTo, type Reference } from './libraries.js';
import { rememberExports } from './module-loading.js';
import { writeProperties } from './properties.js';
import { noteSurroundingValue, TracingEncoder } from './refusal-trace.js';
import { FinalRefusal, MAKE_FUNCTION_THERE, MOCKS, refusalToCopy } from './refusals.js';
import { revivedAs } from './revived.js';
import { noteDeclaration } from './same-named-classes.js';
import { OUTER_THIS, sourceOf, SUPERCLASS, type Source, type Variable } from './source.js';
import { mayKeepState } from './stateless.js';
import { userModuleOf, type ModuleExport } from './user-modules.js';
import { isZod, schemaClassOf, writeSchema } from './zod-schemas.js';

/** This stands in an error's path before the name of a variable. */
export const USES = ' → ';

interface WriteOptions {
  /** Executors get these values by loading their modules. */
  loaded?: Map<object, ModuleExport>;
  /** This sends only the used exports of modules compiled to CommonJS, and packages' namespaces by name. */
  trimsImports?: boolean;
  /** This gives classes no ids. An id is the hash of that form. */
  omitsClassIds?: boolean;
}

const getterOf = Reflect.get(Object.prototype, '__lookupGetter__') as (this: object, key: string) => unknown;

/** Throws Unsendable for a value that holds something which cannot travel. */
export function write<T>(value: T, site: CallSite, options: WriteOptions = {}): Captured<T> {
  const writer = new Writer(site, options);
  const out = new ByteWriter();
  new TracingEncoder(out, writer as Pick<Extension, 'claims' | 'write'> as Extension).value(value);
  const { standIns, origins, handles, modules, reads, code } = writer;
  const codeId = code.digest('base64url').slice(0, 12);
  const captured: Captured<T> = { bytes: out.copy(), codeId, site, standIns, origins };
  if (modules.size > 0) captured.modules = [...modules];
  if (reads.size > 0) captured.reads = [...reads];
  if (writer.isStateless) captured.isStateless = true;
  if (writer.isStateless && isWrittenInSource(value)) captured.literalResult = sourceOf(value).literalResult;
  keepHandles(captured, handles);
  return captured;
}

function isWrittenInSource(value: unknown): value is object {
  return typeof value === 'function' && !isNative(value) && ownerOf(value) === 'program';
}

function hashOf({ bytes, standIns = [] }: Captured): string {
  return createHash('sha256').update(bytes).update(standIns.map(hashOf).join()).digest('base64url').slice(0, 22);
}

class Writer {
  readonly standIns: Captured[] = [];
  readonly origins: Origin[] = [];
  readonly handles: Handle[] = [];
  readonly modules = new Set<UserModule>();
  readonly reads = new Set<ProcessRead>();
  readonly code = createHash('sha256');
  isStateless = true;
  private readonly deferral = new Deferral();

  constructor(
    private readonly site: CallSite,
    private readonly options: WriteOptions,
  ) {}

  claims(value: object): boolean {
    if (typeof value === 'function' || types.isProxy(value) || this.options.loaded?.has(value)) return true;
    if (Object.hasOwn(value, 'constructor') && classOf(value)) return true;
    const prototype = prototypeInThisRealm(value);
    if (prototype !== Object.prototype && prototype !== null) return false;
    if (types.isModuleNamespaceObject(value)) {
      // A package may export a whole namespace, as zod does with `z`, and not all of its members can be copied.
      return this.options.trimsImports === true && referenceTo(value, ownerOfObject(value, null)) !== undefined;
    }
    if (Object.getOwnPropertySymbols(value).length > 0) return true;
    const isCode = (key: string) => getterOf.call(value, key) || typeof Reflect.get(value, key) === 'function';
    return Object.getOwnPropertyNames(value).some(isCode);
  }

  write(given: object, encoder: Encoder): void {
    const value = inThisRealm(given);
    const exported = this.options.loaded?.get(value);
    if (exported || typeof value !== 'function') this.isStateless = false;
    if (exported) return this.moduleExport(exported, encoder);
    if (types.isProxy(value)) {
      const isMock = typeof value === 'function' && Reflect.get(value, 'mock') !== undefined;
      throw isMock ? new FinalRefusal('a mock', MOCKS) : refusalToCopy('a Proxy');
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
    const standIn = write({ revive, state }, this.site, { ...this.options, omitsClassIds: false });
    encoder.out.u32(this.standIns.length);
    this.standIns.push(standIn);
    const parts = Object.values(state) as (Captured | undefined)[];
    for (const module of [standIn, ...parts].flatMap((part) => part?.modules ?? [])) this.modules.add(module);
    for (const read of [standIn, ...parts].flatMap((part) => part?.reads ?? [])) this.reads.add(read);
    this.handles.push(handle, ...parts.flatMap((part) => (part?.bytes ? handlesOf(part) : [])));
  }

  private origin(origin: Origin, encoder: Encoder): void {
    encoder.out.u32(this.origins.length);
    this.origins.push(origin);
  }

  /** Runs the work when the deferral allows. By then the call that met the value may have returned. */
  private later(value: object, work: () => void): void {
    this.deferral.later(() => {
      try {
        work();
      } catch (error) {
        throw noteSurroundingValue(error, value);
      }
    });
  }

  private moduleExport(exported: ModuleExport, encoder: Encoder): void {
    const { file, name, hash, exports } = exported;
    encoder.out.u8(Kind.ModuleExport);
    this.origin({ file, line: 0 }, encoder);
    encoder.out.string(JSON.stringify({ name, hash }));
    this.code.update(`${name} ${hash}`);
    rememberExports(file, exports);
    if (this.options.omitsClassIds) return;
    this.modules.add(userModuleOf(exported, (type) => this.identityOf(type)));
  }

  private library({ name, file }: Reference, encoder: Encoder): void {
    this.isStateless = false;
    encoder.out.u8(Kind.Library);
    this.origin({ file, line: 0 }, encoder);
    encoder.out.string(JSON.stringify(name));
    this.code.update(JSON.stringify(name));
  }

  private callable(f: object, encoder: Encoder): void {
    if (revivedAs(f)) return this.byValue(f, encoder);
    if (Reflect.get(f, '_isMockFunction') === true) throw new FinalRefusal('a mock', MOCKS);
    const owner = ownerOf(f);
    const reference = referenceTo(f, owner);
    if (reference) return this.library(reference, encoder);
    const { bound } = internalsOf(f);
    if (bound) {
      this.isStateless = false;
      encoder.out.u8(Kind.Bound);
      return this.later(f, () => encoder.value([bound.target, bound.self, ...bound.args]));
    }
    if (owner === 'platform') {
      const advice = 'If it is a method, call it from an arrow function: (n) => formatter.format(n).';
      throw new Unsendable('a function that Node made and does not export', `${advice} ${MAKE_FUNCTION_THERE}`);
    }
    // The closures within a zod schema keep no state in zod's modules, so copies of them do the same.
    if (owner !== 'program' && !owner.linked && !isZod(owner)) {
      if (hasTopLevelAwait(owner)) {
        const advice = 'Load the package with `await import()` in the task.';
        throw new Unsendable(`a function of ${owner.name}, which has a top-level await`, advice);
      }
      throw new Unsendable(`a function that ${owner.name} made and does not export`, MAKE_FUNCTION_THERE);
    }
    this.byValue(f, encoder);
  }

  private byValue(f: object, encoder: Encoder): void {
    const source = sourceOf(f);
    if (source.obstacle) throw new Unsendable(source.obstacle.what, source.obstacle.advice);
    const { file, line, compiled } = originOf(f);
    const isOfZod = !revivedAs(f) && isZod(ownerOf(f));
    const variables = variablesOf(f, source, isOfZod || this.options.trimsImports === true);
    const identity = !this.options.omitsClassIds && !isOfZod && isClass(source, f) ? this.identityOf(f) : undefined;
    const name: unknown = Object.getOwnPropertyDescriptor(f, 'name')?.value;
    const writeVariables = (early: boolean) => {
      for (const [variable, value] of variables) {
        if (variable.early === early) this.variable(variable, value, file, encoder);
      }
    };

    const outer = new Map(variables.map(([variable, value]) => [variable.name, value]));
    for (const read of processReadsIn(source.expression, outer)) this.reads.add(read);
    if (mayKeepState(f, source, variables)) this.isStateless = false;
    this.code.update(source.expression);
    encoder.out.u8(Kind.Function);
    this.origin({ file, line, compiled, identity }, encoder);
    encoder.out.string(source.expression);
    encoder.value(typeof name === 'string' ? name : '');
    for (const early of [true, false]) {
      encoder.value(variables.filter(([variable]) => variable.early === early).map(([variable]) => variable.name));
    }
    this.deferral.holding(() => writeVariables(true));
    this.later(f, () => {
      writeVariables(false);
      this.additions(f, source, encoder);
    });
  }

  private identityOf(type: Class): ClassIdentity {
    const identity = identify(type, () => hashOf(write(type, this.site, { ...this.options, omitsClassIds: true })));
    if (!isCopy(type)) noteDeclaration(type, identity.family, originOf(type));
    return identity;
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
      if (COMPILED_IMPORT.test(name)) throw Unsendable.within(error, USES);
      throw Unsendable.within(error, USES + (name === OUTER_THIS ? 'this' : name));
    }
  }

  private additions(f: object, source: Source, encoder: Encoder): void {
    writeProperties(f, addedKeys(f, source), encoder);
    const { prototype } = f as Partial<Class>;
    const hasOriginal = prototype !== undefined && classOf(prototype) === f;
    encoder.value(hasOriginal);
    if (hasOriginal) {
      const parent = prototypeInThisRealm(prototype);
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
    const prototype = prototypeInThisRealm(value);
    const owner = ownerOfObject(value, prototype);
    const reference = referenceTo(value, owner);
    if (reference) return this.library(reference, encoder);
    const schemaClass = schemaClassOf(value);
    if (schemaClass) return this.schema(value, schemaClass, encoder);

    const base = baseOf(prototype);
    const isPlain = prototype === Object.prototype;
    encoder.out.u8(Kind.Instance);
    encoder.out.u8(base);
    encoder.value(isPlain ? undefined : staticNameOf(value));
    try {
      this.deferral.holding(() => encoder.value(isPlain ? undefined : prototype));
      const isOwn = ownNameOf(prototype?.constructor ?? Object) !== undefined;
      this.later(value, () => writeState(value, base, encoder, !isOwn));
    } catch (error) {
      // The inner parts of a library's object mean nothing to the user.
      if (!(error instanceof Unsendable) || isPlain || typeof owner === 'string' || owner.linked) throw error;
      throw refusalToCopy(`${describeInstance(prototype ?? value)} of ${owner.name}`, value.constructor?.name);
    }
  }

  private schema(schema: object, schemaClass: object, encoder: Encoder): void {
    encoder.out.u8(Kind.ZodSchema);
    this.deferral.holding(() => encoder.value(schemaClass));
    this.later(schema, () => writeSchema(schema, encoder));
  }
}
