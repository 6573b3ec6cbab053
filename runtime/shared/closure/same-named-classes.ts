// A key's class counts by its name, so that a stored key equals a new one after its class has been edited. That would
// merge the keys of two classes that share a name. Only the driver can tell such classes from two versions of one,
// since it holds both, so it lists them for the slots.
import { isAbsolute } from 'node:path';
import { BrazierError } from '../errors.js';
import { isNative } from '../values/native.js';
import type { CallSite } from './call-site.js';
import type { ClassDeclaration } from './captured.js';
import { contentOf, familyOf, type Class } from './classes.js';
import { classOf } from './instances.js';
import { sourceOf } from './source.js';

type Warn = (message: string) => void;

/** A long-lived driver may declare a class for every batch, so the oldest are forgotten. */
const MAX_DECLARATIONS = 256;
const ADVICE = 'If they are different keys, rename one class, or give each a field that says which it is.';

const declaredHere = new Map<string, ClassDeclaration>();
const warnedHere = new Set<string>();
let knownDeclarations = declaredHere;
let warn: Warn = (message) => {
  if (!warnedHere.has(message)) process.emitWarning(message);
  warnedHere.add(message);
};

/** Notes a class of this thread's own code, as it is sent. */
export function noteDeclaration(type: Class, family: string, { file, line }: CallSite): void {
  const declaration = declaredHere.get(family) ?? { family, name: String(type.name), site: { file, line } };
  declaredHere.delete(family);
  declaredHere.set(family, declaration);
  if (declaredHere.size > MAX_DECLARATIONS) declaredHere.delete(declaredHere.keys().next().value!);
}

/** Lists the classes that share their name with a different one. */
export function sameNamedClasses(): ClassDeclaration[] {
  const all = [...declaredHere.values()];
  return all.filter((one) => all.some((other) => one.name === other.name && !areAlike(one, other)));
}

/** Gives a slot the driver's list in place of its own, since a class that a task declares is new at each call. */
export function useSameNamedClasses(declarations: ClassDeclaration[], warnInTask: Warn): void {
  knownDeclarations = new Map(declarations.map((declaration) => [declaration.family, declaration]));
  warn = warnInTask;
}

/**
 * Takes the prototypes of two keys whose class names and fields are equal. It throws if the program declares them as two
 * different classes, and warns if they may be copies or versions of one.
 */
export function checkClassesOfEqualKeys(a: object, b: object): void {
  const first = classOf(a);
  const second = classOf(b);
  // Each realm, such as Jest's sandbox, has its own copy of a builtin class.
  if (!first || !second || isNative(first) || isNative(second)) return;
  const problem = `Two keys have equal fields, but are of two classes named '${first.name}'`;
  const one = declarationOf(first);
  const other = declarationOf(second);
  const differ = one && other ? contentOf(one.family) !== contentOf(other.family) : codeOf(first) !== codeOf(second);
  if (one && other && areSeparateDeclarations(one.site, other.site)) {
    const places = `${one.site.file}:${one.site.line} and ${other.site.file}:${other.site.line}`;
    const advice = `If they are one key, use one class. ${ADVICE}`;
    if (differ) throw new BrazierError('INVALID_KEY', `${problem}, at ${places}. ${advice}`);
    warn(`${problem}, at ${places}. They have the same code, and count as one key. ${advice}`);
  } else if (differ) {
    warn(`${problem}, whose code or captured values differ. They count as one key. ${ADVICE}`);
  }
}

function declarationOf(type: Class): ClassDeclaration | undefined {
  const family = familyOf(type);
  return family === undefined ? undefined : knownDeclarations.get(family);
}

function areAlike(a: ClassDeclaration, b: ClassDeclaration): boolean {
  return contentOf(a.family) === contentOf(b.family) && !areSeparateDeclarations(a.site, b.site);
}

/** An entry of the shell is no file, and declaring a class again is how one edits it there. */
function areSeparateDeclarations(a: CallSite, b: CallSite): boolean {
  return isAbsolute(a.file) && isAbsolute(b.file) && (a.file !== b.file || a.line !== b.line);
}

function codeOf(type: Class): string {
  return sourceOf(type).expression;
}
