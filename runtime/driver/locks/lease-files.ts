// The files of locks and leases are a stored format, which docs/saving.md describes.
import { openFiles, type PlaceFiles } from '../../shared/checkpoint/files.js';
import type { Place } from '../../shared/checkpoint/place.js';
import { processIdentitySchema, thisProcess } from '../../shared/file-systems/process-identity.js';
import { CONTROL_FOLDER, controlFolderOf, parseJson, SAVE_FORMAT } from '../../shared/file-systems/save-intent.js';
import type { ApplicationInfo } from '../../shared/settings/application-info.js';
import * as z from '../../shared/settings/zod.js';
import type { SharedStore } from '../../shared/store/shared-store.js';

const leaseRecordSchema = z.object({
  format: z.int(),
  holder: processIdentitySchema,
  /** The holder's own timeout counts, as that sets how often it renews. */
  timeoutMs: z.number(),
  createdAt: z.iso.datetime(),
});

export type LeaseRecord = z.infer<typeof leaseRecordSchema>;

/** Only a place in Redis needs the store. */
export interface LeaseHost {
  application: ApplicationInfo;
  store?: SharedStore;
}

/** Opens the control folder of a place, which holds its locks and leases. */
export function openLeaseFiles(place: Place, { application, store }: LeaseHost): Promise<PlaceFiles> {
  const control: Place =
    place.kind === 'folder'
      ? { kind: 'folder', folder: controlFolderOf(place.folder) }
      : { kind: 'shared', prefix: `${place.prefix}${CONTROL_FOLDER}/` };
  return openFiles(control, store!, application.settings);
}

export function newLeaseRecord(timeoutMs: number): Uint8Array {
  const record: LeaseRecord = {
    format: SAVE_FORMAT,
    holder: thisProcess(),
    timeoutMs,
    createdAt: new Date().toISOString(),
  };
  return Buffer.from(JSON.stringify(record));
}

/** Resolves to undefined if the file is gone, damaged or still being written. */
export async function readLeaseRecord(files: PlaceFiles, name: string): Promise<LeaseRecord | undefined> {
  return leaseRecordSchema.safeParse(parseJson(await files.get(name))).data;
}

/** Renewals go to a file of their own, so that a late one cannot bring back a lock that was taken away. */
export function renewalFileOf(name: string): string {
  return `${name}.renewed`;
}

/** Gives the time of the last renewal by the holder's clock, or undefined if there has been none. */
export async function readRenewal(files: PlaceFiles, name: string): Promise<string | undefined> {
  const bytes = await files.get(renewalFileOf(name));
  return bytes && new TextDecoder().decode(bytes);
}

export async function removeLease(files: PlaceFiles, name: string): Promise<void> {
  await files.remove(renewalFileOf(name));
  await files.remove(name);
}
