import type { Logger } from '../log/logger.js';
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

/**
 * A driver passes its log: it then fails at once if Redis cannot be used, and hears of a risky setup. An executor
 * connects at first use, so that it can start while Redis restarts.
 */
export async function openSharedStore(application: Application, driverLog?: Logger): Promise<SharedStore> {
  const url = application.settings['spark.redis.url'];
  if (url === undefined) return new FolderStore(application.storeFolder!);
  const { RedisStore } = await import('./redis-store.js');
  const store = new RedisStore(url, application);
  try {
    if (driverLog) await store.check(driverLog);
    return store;
  } catch (error) {
    store.close();
    throw error;
  }
}
