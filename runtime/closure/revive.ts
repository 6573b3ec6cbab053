import { compileFunction } from 'node:vm';
import { decodeValue, type Extension } from '../values/codec.js';
import type { Captured } from './captured.js';

type Factory = (...variables: unknown[]) => unknown;

const factories = new Map<string, Factory>();

/** Makes a fresh copy of a captured value. */
export function revive<T>({ bytes, site }: Captured<T>): T {
  const functions: Pick<Extension, 'read'> = {
    read(decoder) {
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
