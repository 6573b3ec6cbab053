import { isDeepStrictEqual } from 'node:util';
import type { Fingerprint, Manifest } from '../../shared/checkpoint/format.js';
import type { StoredCheckpoint } from './stored-checkpoint.js';

export interface WantedCheckpoint {
  description: Omit<Manifest, 'format' | 'id' | 'createdAt'>;
  /** This is set if a stored fingerprint of version 1 cannot prove that its records are the same. */
  dependsOnWhatVersion1Missed: boolean;
}

interface Aspect {
  name: keyof Fingerprint;
  change: string;
  /** A checkpoint's `version` is the user's promise that a change to this aspect does not matter. */
  isCoveredByVersion?: boolean;
  /** Fingerprints of version 1 lack this aspect. */
  isNew?: boolean;
}

const ASPECTS: Aspect[] = [
  { name: 'input', change: 'its input has changed' },
  {
    name: 'code',
    change: 'a function, a captured value, a broadcast, a seed or a library has changed',
    isCoveredByVersion: true,
  },
  { name: 'plan', change: 'its operators, their options or their partitions have changed' },
  { name: 'options', change: 'the options of a reader have changed', isNew: true },
  {
    name: 'environment',
    change: 'an environment variable or an argument that its functions read has changed',
    isCoveredByVersion: true,
    isNew: true,
  },
];

/** Says why none of what is stored may be used for the wanted checkpoint. It gives undefined if all of it may. */
export function reasonToStartOver(stored: StoredCheckpoint, wanted: WantedCheckpoint): string | undefined {
  const { manifest } = stored;
  if (!manifest) return stored.hasDamagedManifest ? 'its manifest is damaged' : 'none is stored yet';
  const change = changeSince(manifest, wanted, stored.isComplete);
  if (change) return change;
  // A node that was planned before it got its checkpoint has children that count on its partitions.
  const { numPartitions, partitioner } = wanted.description;
  const fits = manifest.numPartitions === numPartitions && isDeepStrictEqual(manifest.partitioner, partitioner);
  return fits ? undefined : 'its partitions have changed';
}

function changeSince(
  stored: Manifest,
  { description: wanted, dependsOnWhatVersion1Missed }: WantedCheckpoint,
  isComplete: boolean,
): string | undefined {
  if (stored.version !== wanted.version) {
    return `its version was ${stored.version ?? 'unset'}, and is now ${wanted.version ?? 'unset'}`;
  }
  const hasVersion = wanted.version !== undefined;
  if (hasVersion && isComplete) return undefined;
  const isOfVersion1 = stored.fingerprint.version === undefined;
  for (const { name, change, isCoveredByVersion, isNew } of ASPECTS) {
    // No version can make old and new partitions fit together, if they divide the records differently.
    if ((hasVersion && isCoveredByVersion) || (isOfVersion1 && isNew)) continue;
    if (stored.fingerprint[name] !== wanted.fingerprint[name]) return change;
  }
  if (isOfVersion1 && dependsOnWhatVersion1Missed && !hasVersion) {
    return 'an earlier release stored it, whose fingerprint missed a variable, an argument or an order that it depends on';
  }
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
