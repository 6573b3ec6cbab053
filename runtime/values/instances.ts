import type { Extension } from './codec.js';

let create: (() => Extension) | undefined;

/** Instances of classes need their code captured, which `closure/` can do and this folder cannot. */
export function encodeInstancesWith(factory: () => Extension): void {
  create = factory;
}

/** A new extension for one column, so that it can write each class once. */
export function instanceExtension(): Extension | undefined {
  return create?.();
}
