import type { Manifest } from '../../checkpoint/format.js';

type Identity = Pick<Manifest, 'version' | 'fingerprint' | 'determinism'>;

const CHANGES = [
  ['input', 'its input has changed'],
  ['code', 'a function, a captured value, a broadcast, a seed or a library has changed'],
  ['plan', 'its operators or their partitions have changed'],
] as const;

/** Why none of a stored checkpoint may be used for the wanted one. Undefined if all that it has may. */
export function reasonToRecompute(stored: Identity, wanted: Identity, isComplete: boolean): string | undefined {
  if (stored.version !== wanted.version) {
    return `its version was ${stored.version ?? 'unset'}, and is now ${wanted.version ?? 'unset'}`;
  }
  const vouched = wanted.version !== undefined;
  if (vouched && isComplete) return undefined;
  // No version can make old and new partitions fit together, if they divide the records differently.
  const changes = CHANGES.filter(([aspect]) => !(vouched && aspect === 'code'));
  const change = changes.find(([aspect]) => stored.fingerprint[aspect] !== wanted.fingerprint[aspect]);
  if (change) return change[1];
  if (!isComplete && [stored.determinism, wanted.determinism].includes('indeterminate')) {
    return 'it is incomplete, and its stage is indeterminate';
  }
  return undefined;
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function ageOf({ createdAt }: Pick<Manifest, 'createdAt'>, now: number): string {
  const age = Math.max(0, now - Date.parse(createdAt));
  const [unit, length] = UNITS.find(([, each]) => age >= 2 * each) ?? ['second', 1000];
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(Math.floor(age / length));
}
