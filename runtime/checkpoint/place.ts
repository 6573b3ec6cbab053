import type { Application } from '../rpc/messages.js';
import { applicationPrefix, attemptPrefix } from '../storage/store-keys.js';

/** Where one checkpoint's files are: under a prefix of the shared store's keys, or in a folder or on S3. */
export type Place = { kind: 'shared'; prefix: string } | { kind: 'folder'; folder: string };

export function namedPlace(application: Application, folder: string | undefined, name: string): Place {
  if (folder) return { kind: 'folder', folder: `${folder}/${escaped(application.appName)}/${escaped(name)}` };
  return { kind: 'shared', prefix: `${applicationPrefix(application.applicationId)}checkpoint:${escaped(name)}:` };
}

export function unnamedPlace(application: Application, folder: string | undefined, nodeId: number): Place {
  if (!folder) return { kind: 'shared', prefix: `${attemptPrefix(application)}checkpoint:${nodeId}:` };
  const { applicationId, attempt } = application;
  return { kind: 'folder', folder: `${folder}/_unnamed/${escaped(applicationId)}-${attempt}-${nodeId}` };
}

export function describePlace(place: Place): string {
  return place.kind === 'folder' ? place.folder : `${place.prefix}*`;
}

/** One harmless segment of a path or a key, whatever the name holds. No two names give the same. */
function escaped(name: string): string {
  const hex = (byte: number) => `=${byte.toString(16).padStart(2, '0')}`;
  return name.replace(/^[._]|[^\w.-]/gu, (character) => [...Buffer.from(character)].map(hex).join(''));
}
