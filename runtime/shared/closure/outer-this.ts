// Works out what an arrow function needs of its `this`. That object often holds the context or RDDs as well, so only the
// members that the arrow reaches travel.
import { THIS_GETTER } from '../program/arrow-this.js';
import { isNative } from '../values/native.js';
import { prototypeInThisRealm } from '../values/realms.js';
import { Unsendable } from '../values/unsendable.js';
import { ownerOf } from './libraries.js';
import { COPY_FIRST } from './refusals.js';
import { sourceOf } from './source.js';

const NEEDS_LOADER =
  `${COPY_FIRST} An arrow may use \`this\` only in TypeScript or an ES module that brazier run starts. ` +
  'If yours is async and has no `this`, the compiler has added one: set target to ES2022 in tsconfig.json.';

/** `scopes` are those of the arrow, and `members` those that it names, if it uses `this` for nothing else. */
export function outerThisOf(scopes: Record<string, unknown>[], members: string[] | undefined): unknown {
  const getThis = scopes.find((scope) => Object.hasOwn(scope, THIS_GETTER))?.[THIS_GETTER];
  if (typeof getThis !== 'function') throw new Unsendable('an arrow function that uses `this`', NEEDS_LOADER);
  const self: unknown = getThis();
  if (!members || typeof self !== 'object' || self === null) return self;
  return withOnlyReachedMembers(self, members) ?? self;
}

/** Returns undefined if a method that is reached may need the whole object. */
function withOnlyReachedMembers(self: object, named: string[]): object | undefined {
  const part = {};
  const names = new Set(named);
  for (const name of names) {
    const descriptor = findProperty(self, name);
    if (!descriptor) continue;
    if (name === 'constructor') return undefined;
    for (const code of [descriptor.value, descriptor.get] as unknown[]) {
      const reached = typeof code === 'function' ? membersReachedBy(code) : [];
      if (!reached) return undefined;
      for (const member of reached) names.add(member);
    }
    const contents = 'value' in descriptor ? { value: descriptor.value as unknown } : { get: descriptor.get };
    Object.defineProperty(part, name, { ...contents, enumerable: true });
  }
  return part;
}

function membersReachedBy(f: object): string[] | undefined {
  const owner = ownerOf(f);
  if (owner !== 'program' || isNative(f)) return undefined;
  const { form, ownThis, obstacle } = sourceOf(f);
  if (obstacle || ownThis?.assigned) return undefined;
  return ownThis && form !== 'class' ? ownThis.members : [];
}

function findProperty(self: object, name: string): PropertyDescriptor | undefined {
  for (let holder: object | null = self; holder; holder = prototypeInThisRealm(holder)) {
    const descriptor = Object.getOwnPropertyDescriptor(holder, name);
    if (descriptor) return descriptor;
  }
  return undefined;
}
