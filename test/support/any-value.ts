import fc from 'fast-check';

export class Point {
  constructor(fields) {
    Object.assign(this, fields);
  }
}
export class Pixel extends Point {}

/** Spells out all that must survive, the order of keys included. */
export function described(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return ['Date', value.getTime()];
  return [value.constructor.name, ...Reflect.ownKeys(value).map((key) => [key, described(value[key])])];
}

const primitive = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.double(),
  fc.constantFrom('', 'a', '\ud83d', true, false, null, undefined, 1n),
);
const date = fc.constantFrom(0, 1.7e12, NaN).map((time) => new Date(time));
export const { value: anyValue } = fc.letrec((tie) => {
  const key = fc.constantFrom('a', 'b', 'c', '0', '"]', 'valueOf');
  const object = fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries);
  const instance = fc.tuple(fc.constantFrom(Point, Pixel), object).map(([type, fields]) => new type(fields));
  return {
    value: fc.oneof({ maxDepth: 2 }, primitive, date, fc.array(tie('value'), { maxLength: 3 }), object, instance),
  };
});
