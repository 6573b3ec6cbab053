import { BrazierError } from '../errors.js';
import { encodeValue, type Extension } from '../values/codec.js';
import { hashKey } from '../values/hash.js';
import { Unsendable } from '../values/unsendable.js';
import { formatSite, type CallSite } from './call-site.js';
import type { Captured } from './captured.js';
import { freeVariables } from './free-variables.js';
import { scopesOf } from './scopes.js';

/** Takes a snapshot of any value that tasks need: a function, a zero, or an object that holds several. */
export function capture<T>(value: T, site: CallSite): Captured<T> {
  let codeHash = 0;
  const functions: Pick<Extension, 'write'> = {
    write(f, encoder) {
      if (typeof f !== 'function') throw new Unsendable(`a ${f.constructor?.name}`);
      const source = Function.prototype.toString.call(f);
      codeHash = hashKey([codeHash, source]);
      encoder.out.string(source);
      encoder.properties(variablesOf(f, freeVariables(source)));
    },
  };
  try {
    const bytes = encodeValue(value, functions as Extension);
    return { bytes, codeId: codeHash.toString(36), site };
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
