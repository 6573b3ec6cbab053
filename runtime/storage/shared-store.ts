import type { Application } from '../rpc/messages.js';
import { FolderStore } from './folder-store.js';

/** Bytes that every executor can reach, and that outlive any of them. */
export interface SharedStore {
  /** Idempotent. Resolves to false if the store is full. */
  put(key: string, bytes: Uint8Array): Promise<boolean>;
  /** Resolves to fewer bytes than asked for, or none, if the value is short or missing. */
  getRange(key: string, start: number, end: number): Promise<Uint8Array>;
  has(key: string): Promise<boolean>;
  removePrefix(prefix: string): Promise<void>;
  /** Until then, an idle store does not keep the process alive. */
  close(): void;
}

export async function openSharedStore({ settings, storeFolder }: Application): Promise<SharedStore> {
  const url = settings['spark.redis.url'];
  if (url === undefined) return new FolderStore(storeFolder!);
  const { RedisStore } = await import('./redis-store.js');
  return RedisStore.connect(url, settings);
}
