// This code runs for each record. It splits objects of one prototype into a column for each field.
import { ColumnBuilder } from './column.js';
import { keepsStateInProperties } from './instances.js';

export const MAX_FIELDS = 256;

export class Field {
  readonly values: ColumnBuilder;
  /** These rows have the field. It is null while they are all the rows from the first on. */
  rows: number[] | null = null;

  constructor(
    readonly key: string,
    expectedLength: number,
  ) {
    this.values = new ColumnBuilder(expectedLength);
  }

  add(row: number, value: unknown): void {
    if (this.rows === null && row !== this.values.length) this.rows = this.listRows();
    this.rows?.push(row);
    this.values.push(value);
  }

  listRows(): number[] {
    return this.rows ?? Array.from({ length: this.values.length }, (_, row) => row);
  }
}

/**
 * Gives the fields, in an order that keeps that of every row's keys. Where rows disagree on the order, a key has
 * several fields. It gives undefined for objects that could not be rebuilt by assigning their fields.
 */
export function fieldsOf(objects: object[], prototype: object): Field[] | undefined {
  const isInstance = prototype !== Object.prototype;
  if (isInstance && !keepsStateInProperties(prototype)) return undefined;
  const fields: Field[] = [];
  for (let row = 0; row < objects.length; row++) {
    const object = objects[row] as Record<string, unknown>;
    let next = 0;
    let keyCount = 0;
    for (const key in object) {
      let at = next;
      while (at < fields.length && fields[at].key !== key) at++;
      if (at === fields.length) {
        if (fields.length === MAX_FIELDS || !isAssignable(object, key, prototype)) return undefined;
        at = next;
        fields.splice(at, 0, new Field(key, row === 0 ? objects.length : 1));
      }
      fields[at].add(row, object[key]);
      next = at + 1;
      keyCount++;
    }
    if (isInstance && hasHiddenProperties(object, keyCount)) return undefined;
  }
  return fields;
}

/** Assigning a key that the prototype has too could run a setter. */
export function isAssignable(object: object, key: string, prototype: object): boolean {
  return !(key in prototype) && 'value' in Object.getOwnPropertyDescriptor(object, key)!;
}

/** An instance keeps its symbols and the properties that are not enumerable, which `for in` does not see. */
export function hasHiddenProperties(instance: object, visibleCount: number): boolean {
  return (
    Object.getOwnPropertyNames(instance).length !== visibleCount || Object.getOwnPropertySymbols(instance).length > 0
  );
}
