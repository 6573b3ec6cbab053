// A record may hold one object twice, or hold itself. The general encoding keeps that, and columns cannot.

/** This describes a column of objects, at one place within the records. */
interface ObjectPlace {
  prototype: object;
  /** Every object there has the `required` keys, and none has any but the `possible` ones. */
  required: string[];
  possible: string[];
  /** This is set if the place is in a list, so that one record may have several objects there. */
  isRepeated: boolean;
}

/** Tells whether records hold an object twice. It looks at the records only if their columns allow for that. */
export class SharedParts {
  private readonly places: ObjectPlace[] = [];
  private isPossible = false;
  private isFound?: boolean;

  constructor(private readonly records: unknown[]) {}

  add(place: ObjectPlace): void {
    this.isPossible ||= place.isRepeated || this.places.some((other) => canHoldSameObject(place, other));
    if (!this.isPossible) this.places.push(place);
  }

  areFound(): boolean {
    if (!this.isPossible) return false;
    this.isFound ??= this.records.some(holdsAnObjectTwice);
    return this.isFound;
  }
}

function canHoldSameObject(a: ObjectPlace, b: ObjectPlace): boolean {
  const fits = (one: ObjectPlace, other: ObjectPlace) => one.required.every((key) => other.possible.includes(key));
  return a.prototype === b.prototype && fits(a, b) && fits(b, a);
}

/** Searching a short array is faster than filling a Set. */
const MAX_SEARCHED = 32;

function holdsAnObjectTwice(record: unknown): boolean {
  if (typeof record !== 'object' || record === null) return false;
  const found: object[] = [record];
  for (let next = 0; next < found.length; next++) {
    if (found.length > MAX_SEARCHED) return reachesAnObjectTwice(record);
    const parts = valuesIn(found[next]);
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      if (typeof part !== 'object' || part === null) continue;
      if (found.includes(part) || found.length > MAX_SEARCHED) return reachesAnObjectTwice(record);
      found.push(part);
    }
  }
  return false;
}

function reachesAnObjectTwice(record: object): boolean {
  const found = new Set([record]);
  for (const object of found) {
    for (const part of valuesIn(object)) {
      if (typeof part !== 'object' || part === null) continue;
      if (found.has(part)) return true;
      found.add(part);
    }
  }
  return false;
}

const NO_PARTS: unknown[] = [];

function valuesIn(object: object): unknown[] {
  if (Array.isArray(object)) return object;
  return object instanceof Date || ArrayBuffer.isView(object) ? NO_PARTS : Object.values(object);
}
