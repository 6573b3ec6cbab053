import type { ApplicationInfo } from '../settings/application-info.js';
import { applicationPrefix, attemptPrefix } from '../store/store-keys.js';

/** A checkpoint's or a lock's files are under a prefix of the shared store's keys, or in a local or S3 folder. */
export type Place = { kind: 'shared'; prefix: string } | { kind: 'folder'; folder: string };

export function namedPlace(application: ApplicationInfo, folder: string | undefined, name: string): Place {
  if (folder) return { kind: 'folder', folder: `${folder}/${escaped(application.appName)}/${escaped(name)}` };
  return { kind: 'shared', prefix: `${applicationPrefix(application.applicationId)}checkpoint:${escaped(name)}:` };
}

export function unnamedPlace(application: ApplicationInfo, folder: string | undefined, nodeId: number): Place {
  if (!folder) return { kind: 'shared', prefix: `${attemptPrefix(application)}checkpoint:${nodeId}:` };
  const { applicationId, attempt } = application;
  return { kind: 'folder', folder: `${folder}/_unnamed/${escaped(applicationId)}-${attempt}-${nodeId}` };
}

/** No checkpoint's folder is called `_memo`, and no version's `_`, because an escaped name never begins with `_`. */
export function memoFolder(
  application: ApplicationInfo,
  folder: string,
  name: string,
  version: string | number | undefined,
): string {
  const versionFolder = escaped(String(version ?? '')) || '_';
  return `${folder}/${escaped(application.appName)}/_memo/${escaped(name)}/${versionFolder}`;
}

export function describePlace(place: Place): string {
  return place.kind === 'folder' ? place.folder : `${place.prefix}*`;
}

/** Turns any name into one harmless segment of a path or a key. No two names give the same segment. */
function escaped(name: string): string {
  const hex = (byte: number) => `=${byte.toString(16).padStart(2, '0')}`;
  return name.replace(/^[._]|[^\w.-]/gu, (character) => [...Buffer.from(character)].map(hex).join(''));
}
