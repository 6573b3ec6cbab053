import type { CompleterResult } from 'node:readline';
import type { Scope } from './scope.js';

/** Completes a variable, or a member after a chain of plain names. It never runs a call. */
export function complete(line: string, scope: Scope): CompleterResult {
  const [, chain, start] = /((?:[\w$]+\.)*)([\w$]*)$/.exec(line)!;
  const candidates = chain ? membersOf(chain.slice(0, -1), scope) : [...scope.names, ...propertiesOf(globalThis)];
  return [[...new Set(candidates)].filter((name) => name.startsWith(start)).sort(), start];
}

function membersOf(chain: string, scope: Scope): string[] {
  try {
    return propertiesOf(scope.evaluate(chain));
  } catch {
    return [];
  }
}

function propertiesOf(value: unknown): string[] {
  const names: string[] = [];
  for (let owner = Object(value); owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    const isIndexed = owner === value && (Array.isArray(value) || ArrayBuffer.isView(value));
    if (!isIndexed) names.push(...Object.getOwnPropertyNames(owner));
  }
  return names.filter((name) => name !== 'constructor' && /^[a-z_$]/i.test(name));
}
