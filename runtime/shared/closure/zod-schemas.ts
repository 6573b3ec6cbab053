// A zod schema is full of closures and caches, but all of them follow from its class and its definition. So those two
// travel, and the executor's copy of zod builds the schema again.
import { extname, join } from 'node:path';
import type { Decoder, Encoder } from '../values/codec.js';
import { pathOf } from '../program/files.js';
import { internalsOf } from './inspect.js';
import { ownerOf, type Owner } from './libraries.js';
import { readProperties, writeProperties } from './properties.js';
import { require } from './require.js';
import { sourceOf } from './source.js';

type Definition = Record<string, unknown>;

interface SchemaClass {
  new (definition: Definition): object;
  (this: object, definition: Definition): void;
  prototype: object;
}

interface Version3Schema {
  _def: Definition;
  constructor: SchemaClass;
}

/** The checks of a schema, such as its refinements, have this form too. */
interface Version4Schema {
  _zod: { def: Definition; constr: SchemaClass; traits: Set<string>; bag?: Definition; [member: string]: unknown };
  meta?(): Definition | undefined;
}

interface Registry {
  add(schema: object, metadata: Definition): void;
  _idmap?: Map<unknown, unknown>;
}

/** This is what zod's functions add to a version 4 schema after its constructor has run. */
interface Additions {
  internals: Definition;
  instanceOf?: unknown;
  metadata?: Definition;
  registry?: Registry;
}

type ErrorMap = (issue: { code: string }, context: { defaultError: string; data: unknown }) => { message: string };

export function isZod(owner: Owner): boolean {
  return typeof owner !== 'string' && owner.name === 'zod';
}

function isVersion4(value: unknown): value is Version4Schema {
  return typeof (value as Partial<Version4Schema> | null | undefined)?._zod?.constr === 'function';
}

/** Returns the class that builds the schema, or undefined if the value is no schema. */
export function schemaClassOf(value: object): object | undefined {
  if (value instanceof Error) return undefined;
  if (Object.hasOwn(value, '_zod') && isVersion4(value)) return value._zod.constr;
  const isVersion3 =
    Object.hasOwn(value, '_def') && '_parseSync' in value && isZod(ownerOf(value._parseSync as object));
  return isVersion3 ? value.constructor : undefined;
}

/** Writes all of a schema but its class. */
export function writeSchema(schema: object, encoder: Encoder): void {
  const definition = isVersion4(schema) ? definitionOfVersion4(schema) : definitionOfVersion3(schema as Version3Schema);
  writeProperties(definition, Object.getOwnPropertyNames(definition), encoder);
  if (isVersion4(schema)) encoder.value(additionsOf(schema));
}

function definitionOfVersion3({ _def }: Version3Schema): Definition {
  const definition = { ..._def };
  // The function that zod made may use `this`, which cannot travel.
  if (typeof _def.shape === 'function') definition.shape = returning(_def.shape());
  const strictMessage = messageOfStrict(_def.errorMap as ErrorMap | undefined);
  if (strictMessage !== undefined) definition.errorMap = errorMapOfStrict(strictMessage);
  return definition;
}

function returning(value: unknown): () => unknown {
  return () => value;
}

/** `strict(message)` makes an error map that uses `this`. If it does no more than give its message, this returns that. */
function messageOfStrict(errorMap: ErrorMap | undefined): string | undefined {
  if (!errorMap || !isZod(ownerOf(errorMap)) || !sourceOf(errorMap).outerThis) return undefined;
  const defaultError = 'the default message';
  const messageFor = (code: string, data: unknown) => errorMap({ code }, { defaultError, data }).message;
  const keepsOthers = [undefined, 0].every((data) => messageFor('invalid_type', data) === defaultError);
  const message = messageFor('unrecognized_keys', {});
  return keepsOthers && message !== defaultError ? message : undefined;
}

function errorMapOfStrict(message: string): ErrorMap {
  return (issue, context) => ({ message: issue.code === 'unrecognized_keys' ? message : context.defaultError });
}

function definitionOfVersion4({ _zod: { def } }: Version4Schema): Definition {
  const definition: Definition = {};
  for (const [key, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(def))) {
    // The getter of a default value must stay one, because it makes a new value each time. Other getters only cache.
    if (key === 'defaultValue') Object.defineProperty(definition, key, descriptor);
    else if (key !== '_cachedInner') definition[key] = def[key];
  }
  if (def.shape) definition.shape = { ...(def.shape as Definition) };
  return definition;
}

function additionsOf(schema: Version4Schema): Additions {
  const { traits, check, onattach, bag, constr } = schema._zod;
  const additions: Additions = { internals: {} };
  const isCustomCheck = traits.size === 1 && traits.has('$ZodCheck');
  if (isCustomCheck) additions.internals = { check, onattach };
  if (bag?.Class) Object.assign(additions, { instanceOf: bag.Class, internals: { check } });
  const metadata = schema.meta?.();
  return metadata ? { ...additions, metadata, registry: globalRegistryOf(constr) } : additions;
}

function globalRegistryOf(type: SchemaClass): Registry {
  const file = pathOf(internalsOf(type).location!.script.url);
  return (require(join(file, `../registries${extname(file)}`)) as { globalRegistry: Registry }).globalRegistry;
}

/** Rebuilds the schemas of one captured value. */
export class SchemaReader {
  /** Version 4 looks into a definition as it builds a schema, so these wait until all definitions have been read. */
  private readonly unbuilt = new Map<object, { type: SchemaClass; definition: Definition; additions: Additions }>();

  /** Returns the schema, which others may refer to at once, and the function that reads what `writeSchema` wrote. */
  create(schemaClass: object): [schema: object, readRest: (decoder: Decoder) => void] {
    const type = schemaClass as SchemaClass;
    const definition: Definition = {};
    const isVersion3 = '_parseSync' in type.prototype;
    if (isVersion3) return [new type(definition), (decoder) => readProperties(definition, decoder)];
    const schema = Object.create(type.prototype) as object;
    const readRest = (decoder: Decoder) => {
      readProperties(definition, decoder);
      this.unbuilt.set(schema, { type, definition, additions: decoder.value() as Additions });
    };
    return [schema, readRest];
  }

  buildAll(): void {
    for (const schema of this.unbuilt.keys()) this.build(schema);
  }

  private build(schema: object): void {
    const parts = this.unbuilt.get(schema);
    if (!parts) return;
    this.unbuilt.delete(schema);
    const { type, definition, additions } = parts;
    // The inner schemas come first, as when the user built them. An object's shape is read only when it parses.
    const members = Object.values(Object.getOwnPropertyDescriptors(definition)).flatMap(({ value }) => value as object);
    for (const member of members) this.build(member);
    type.call(schema, definition);
    applyAdditions(schema as Version4Schema, additions);
  }
}

function applyAdditions(schema: Version4Schema, { internals, instanceOf, metadata, registry }: Additions): void {
  Object.assign(schema._zod, internals);
  if (instanceOf) schema._zod.bag!.Class = instanceOf;
  if (!metadata || !registry) return;
  // Each task builds its own copy, and some versions of zod refuse an id that they have seen.
  registry._idmap?.delete(metadata.id);
  registry.add(schema, metadata);
}
