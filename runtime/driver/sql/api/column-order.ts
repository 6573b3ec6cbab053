// An object puts a key such as `2031` first, wherever it was written. So the order of an inferred struct's fields says
// nothing about where such a field belongs.
import { isIntegerKey } from '../expressions/names.js';

interface Named {
  name: string;
}

/** Puts each field with an integer name back behind the one that it followed before the rows became objects. */
export function inEarlierOrder<Field extends Named>(fields: readonly Field[], earlier: readonly Named[]): Field[] {
  const earlierNames = earlier.map(({ name }) => name);
  const isMoved = ({ name }: Named) => isIntegerKey(name) && earlierNames.includes(name);
  const ordered = fields.filter((field) => !isMoved(field));
  for (const [index, name] of earlierNames.entries()) {
    const field = isIntegerKey(name) && fields.find((each) => each.name === name);
    if (field) ordered.splice(placeAmong(ordered, earlierNames, index), 0, field);
  }
  return ordered;
}

/** Gives the place, among the fields that have one, of the field that was at `index`. */
function placeAmong(placed: readonly Named[], earlierNames: readonly string[], index: number): number {
  if (index === 0) return 0;
  const places = new Map(placed.map(({ name }, place) => [name, place]));
  const before = earlierNames.slice(0, index).findLast((name) => places.has(name));
  if (before !== undefined) return places.get(before)! + 1;
  // The fields before it are gone, and new ones have most likely replaced them.
  const after = earlierNames.slice(index + 1).find((name) => places.has(name));
  return after === undefined ? placed.length : places.get(after)!;
}
