import { distance } from 'fastest-levenshtein';
import { BrazierError } from '../../../shared/errors.js';
import { nearest } from '../../../shared/settings/nearest.js';

const MAX_LISTED_NAMES = 30;

export function sameName(a: string | undefined, b: string): boolean {
  return a !== undefined && a.toLowerCase() === b.toLowerCase();
}

export function unknownName(what: string, name: string, names: readonly string[]): BrazierError {
  const lowered = names.map((each) => each.toLowerCase());
  const guess = names.length > 0 ? nearest(name.toLowerCase(), lowered) : undefined;
  // A short name is within a few typos of any other.
  const isClose = guess !== undefined && distance(guess, name.toLowerCase()) <= Math.ceil(name.length / 2);
  const question = isClose ? ` Did you mean ${names[lowered.indexOf(guess)]}?` : '';
  const listed = names.slice(0, MAX_LISTED_NAMES).join(', ') + (names.length > MAX_LISTED_NAMES ? ', ...' : '');
  return new BrazierError(
    'UNKNOWN_COLUMN',
    `There is no ${what} named ${name}.${question} The ${what}s are: ${listed}.`,
  );
}

/** Gives each name that repeats, whatever its case, a suffix: `id`, `id_1`. */
export function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const used = new Set(['']);
  return names.map((name) => {
    let distinct = name;
    const isTaken = () => used.has(distinct.toLowerCase()) || (distinct !== name && given.has(distinct.toLowerCase()));
    for (let suffix = 1; isTaken(); suffix++) distinct = `${name}_${suffix}`;
    used.add(distinct.toLowerCase());
    return distinct;
  });
}

/** Says whether JavaScript lists a key of this name before an object's other keys. */
export function isIntegerKey(name: string): boolean {
  return /^(0|[1-9]\d*)$/.test(name) && Number(name) < 2 ** 32 - 1;
}
