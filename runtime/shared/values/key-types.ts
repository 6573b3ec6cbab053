// The types of a sample of a shuffle's keys let a join warn when its sides can never match.
import { classNameOf, KeyKind, kindOf } from './key-kind.js';
import { partsByPath } from './key-paths.js';

/** This maps the path of each part of the keys to a bit for each type that was seen there. */
export type KeyTypes = Map<string, number>;

/** Keys that are dictionaries could have any number of paths. */
const MAX_PATHS = 64;
/** The types are the KeyKinds and this one, since an instance of a class never equals a plain object. */
const INSTANCE = KeyKind.Composite + 1;

export function addTypesOf(key: unknown, types: KeyTypes): void {
  for (const [path, part] of partsByPath(key)) {
    // A missing value says nothing of the type, and a function is refused elsewhere.
    const hasType = part !== null && part !== undefined && typeof part !== 'function' && typeof part !== 'symbol';
    if (hasType) addKinds(types, path, 1 << typeOf(part));
  }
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

/** Finds a part of the keys for which the sides have no type in common, and names each side's types. */
export function findMismatch(sides: KeyTypes[]): { path: string; names: string[] } | undefined {
  for (const path of mergeKeyTypes(sides).keys()) {
    const kindsBySide = sides.flatMap((types) => types.get(path) ?? []);
    const shared = kindsBySide.reduce((common, kinds) => common & kinds);
    if (shared === 0) return { path, names: kindsBySide.map(namesOf) };
  }
  return undefined;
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
