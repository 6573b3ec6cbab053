import { compileFunction } from 'node:vm';
import { decodeValue, type Extension } from '../values/codec.js';
import { ownValueOf, type OwnName } from './by-name.js';
import type { Captured } from './captured.js';
import type { StandIn } from './handle.js';

type Factory = (...variables: unknown[]) => unknown;

const factories = new Map<string, Factory>();

/** Makes a fresh copy of a captured value. */
export function revive<T>({ bytes, site, standIns }: Captured<T>): T {
  const functions: Pick<Extension, 'read'> = {
    read(decoder) {
      const reference = decoder.value() as OwnName | number | undefined;
      if (typeof reference === 'object') return ownValueOf(reference);
      if (reference !== undefined) {
        const standIn = revive(standIns![reference]) as StandIn;
        return standIn.revive(standIn.state);
      }
      const source = decoder.input.string();
      const variables = decoder.properties({});
      const names = Object.keys(variables);
      const key = `${site.file}:${site.line} ${names.join()} ${source}`;
      let factory = factories.get(key);
      if (!factory) {
        const options = { filename: site.file, lineOffset: site.line - 1 };
        factory = compileFunction(`'use strict'; return ${source}`, names, options) as Factory;
        factories.set(key, factory);
      }
      return factory(...Object.values(variables));
    },
  };
  return decodeValue(bytes, functions as Extension) as T;
}
