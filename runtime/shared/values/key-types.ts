// The types of a sample of a shuffle's keys let a join warn when its sides can never match.
import { hashKey } from './hash.js';
import { classNameOf, KeyKind, kindOf } from './key-kind.js';
import { partsByPath } from './key-paths.js';

/**
 * This maps the path of each part of the keys to a bit for each type that was seen there. A path that ends in
 * `SHAPE_SUFFIX` has a bit for each shape instead, which is an object's set of fields or an array's length.
 */
export type KeyTypes = Map<string, number>;

/** Keys that are dictionaries could have any number of paths. */
const MAX_PATHS = 128;
/** The types are the KeyKinds and this one, since an instance of a class never equals a plain object. */
const INSTANCE = KeyKind.Composite + 1;

const SHAPE_SUFFIX = '\0shape';
const SHAPE_BITS = 30;
const MISSING_SHAPE = 1 << SHAPE_BITS;

export function addTypesOf(key: unknown, types: KeyTypes): void {
  for (const [path, part] of partsByPath(key)) {
    // A missing value says nothing of the type, and a function is refused elsewhere.
    const hasType = part !== null && part !== undefined && typeof part !== 'function' && typeof part !== 'symbol';
    if (hasType) addKinds(types, path, 1 << typeOf(part));
    const hasShape = typeof part === 'object' && part !== null && !ArrayBuffer.isView(part);
    if (hasShape) addKinds(types, path + SHAPE_SUFFIX, 1 << (shapeNumberOf(part) % SHAPE_BITS));
    // Keys that lack an optional part can match, whatever its shapes in the others.
    if (part === null || part === undefined) addKinds(types, path + SHAPE_SUFFIX, MISSING_SHAPE);
  }
}

function shapeNumberOf(part: object): number {
  if (kindOf(part) === KeyKind.Array) return (part as unknown[]).length;
  return hashKey(Object.keys(part).sort()) >>> 0;
}

function typeOf(part: unknown): number {
  const kind = kindOf(part);
  return kind === KeyKind.Composite && classNameOf(part as object) !== 'Object' ? INSTANCE : kind;
}

export function mergeKeyTypes(all: (KeyTypes | undefined)[]): KeyTypes {
  const merged: KeyTypes = new Map();
  for (const types of all) {
    for (const [path, kinds] of types ?? []) addKinds(merged, path, kinds);
  }
  return merged;
}

/** Finds a part of the keys in which the sides have nothing in common. If it is their types, it names each side's. */
export function findMismatch(sides: KeyTypes[]): { path: string; typeNames?: string[] } | undefined {
  for (const path of mergeKeyTypes(sides).keys()) {
    const kindsBySide = sides.flatMap((types) => types.get(path) ?? []);
    const shared = kindsBySide.reduce((common, kinds) => common & kinds);
    if (shared !== 0) continue;
    if (!path.endsWith(SHAPE_SUFFIX)) return { path, typeNames: kindsBySide.map(namesOf) };
    // Where a side has several shapes, the sample may well have missed one that matches.
    if (kindsBySide.every(isOneShape)) return { path: path.slice(0, -SHAPE_SUFFIX.length) };
  }
  return undefined;
}

function isOneShape(bits: number): boolean {
  return bits !== MISSING_SHAPE && (bits & (bits - 1)) === 0;
}

function addKinds(types: KeyTypes, path: string, kinds: number): void {
  if (types.size < MAX_PATHS || types.has(path)) types.set(path, (types.get(path) ?? 0) | kinds);
}

function namesOf(kinds: number): string {
  const present = Object.values(KeyKind).filter((kind) => typeof kind === 'number' && kinds & (1 << kind)) as KeyKind[];
  const names = present.map((kind) => (kind === KeyKind.Composite ? 'object' : KeyKind[kind].toLowerCase()));
  if (kinds & (1 << INSTANCE)) names.push('instance of a class');
  return names.join(' or ');
}
