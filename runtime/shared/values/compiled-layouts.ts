import { BoundedCache } from '../bounded-cache.js';
import type { Part, RowLayout } from './row-layout.js';

const classIds = new WeakMap<object, number>();
let classCount = 0;

/** Holds what was compiled for each layout. */
export class CompiledLayouts<T> {
  private readonly compiled = new BoundedCache<string, T>(200);

  constructor(private readonly compile: (layout: RowLayout) => T) {}

  /** `json` is that of the layout's root. */
  get(json: string, classes: object[]): T {
    const id = `${classes.map(idOfClass).join()} ${json}`;
    return this.compiled.get(id, () => this.compile({ root: JSON.parse(json) as Part, classes }));
  }
}

function idOfClass(prototype: object): number {
  if (!classIds.has(prototype)) {
    classCount++;
    classIds.set(prototype, classCount);
  }
  return classIds.get(prototype)!;
}
