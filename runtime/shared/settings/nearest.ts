import { closest, distance } from 'fastest-levenshtein';

const MAX_TYPOS = 4;

/** Returns the name that was probably meant, if any is close. */
export function nearest(given: string, names: string[]): string | undefined {
  const guess = closest(given, names);
  return distance(given, guess) <= MAX_TYPOS ? guess : undefined;
}
