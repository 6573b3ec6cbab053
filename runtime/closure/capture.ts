import { BrazierError } from '../errors.js';
import { encodeValue, type Extension } from '../values/codec.js';
import { hashKey } from '../values/hash.js';
import { Unsendable } from '../values/unsendable.js';
import { formatSite, type CallSite } from './call-site.js';
import { ownNameOf } from './by-name.js';
import type { Captured } from './captured.js';
import { freeVariables } from './free-variables.js';
import { handlesOf, isHandle, keepHandles, TRAVELS_AS, type Handle } from './handle.js';
import { scopesOf } from './scopes.js';

/** Takes a snapshot of any value that tasks need: a function, a zero, or an object that holds several. */
export function capture<T>(value: T, site: CallSite): Captured<T> {
  let codeHash = 0;
  const standIns: Captured[] = [];
  const handles: Handle[] = [];
  const functions: Pick<Extension, 'write'> = {
    write(f, encoder) {
      const name = ownNameOf(f);
      encoder.value(name ? { ...name } : isHandle(f) ? standIns.length : undefined);
      if (name) return;
      if (isHandle(f)) {
        const { revive, state } = f[TRAVELS_AS]();
        standIns.push(capture({ revive, state }, site));
        return void handles.push(f, ...Object.values(state).flatMap((part) => (part?.bytes ? handlesOf(part) : [])));
      }
      if (typeof f !== 'function') throw new Unsendable(`a ${f.constructor?.name}`);
      const source = Function.prototype.toString.call(f);
      codeHash = hashKey([codeHash, source]);
      encoder.out.string(source);
      encoder.properties(variablesOf(f, freeVariables(source)));
    },
  };
  try {
    const bytes = encodeValue(value, functions as Extension);
    const captured = { bytes, codeId: codeHash.toString(36), site, standIns };
    keepHandles(captured, handles);
    return captured;
  } catch (error) {
    if (!(error instanceof Unsendable)) throw error;
    const uses = `The function at ${formatSite(site)} uses ${error.path.slice(1)}, ${error.what}`;
    throw new BrazierError('NOT_SERIALIZABLE', `${uses}, which cannot be sent to executors.`);
  }
}

function variablesOf(f: object, names: string[]): object {
  const scopes = names.length === 0 ? [] : scopesOf(f);
  const found = names.flatMap((name) => {
    const scope = scopes.find((candidate) => Object.hasOwn(candidate, name));
    return scope ? [[name, scope[name]]] : [];
  });
  return Object.fromEntries(found) as object;
}
