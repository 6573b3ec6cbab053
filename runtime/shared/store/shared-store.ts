import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import type { Logger } from '../log/logger.js';
import type { ApplicationInfo } from '../settings/application-info.js';
import { ENV } from '../settings/environment.js';
import { FolderStore } from './folder-store.js';

const FREEING_TIMEOUT_MS = 5000;

export type Creation = 'created' | 'exists' | 'full';

/** The shared store holds bytes that every executor can reach, and that outlive any executor. */
export interface SharedStore {
  /** Stores a value, and is safe to repeat. Resolves to false if the store is full. */
  put(key: string, bytes: Uint8Array): Promise<boolean>;
  /** Stores a value only if the key has none. It is for small values, which count against no share of Redis. */
  create(key: string, bytes: Uint8Array): Promise<Creation>;
  /** Resolves to fewer bytes than asked for, or none, if the value is short or missing. */
  getRange(key: string, start: number, end: number): Promise<Uint8Array>;
  get(key: string): Promise<Uint8Array | undefined>;
  has(key: string): Promise<boolean>;
  /** Lists the keys that start with the prefix. */
  list(prefix: string): Promise<string[]>;
  remove(key: string): Promise<void>;
  removePrefix(prefix: string): Promise<void>;
  /** Closes the store. Even an open store does not keep the process alive while it is idle. */
  close(): void;
}

/**
 * Opens Redis, or else the local folder. A driver passes its log, and then fails at once if Redis cannot be used and is
 * warned of a risky setup. An executor connects at first use, so that it can start while Redis restarts.
 */
export async function openSharedStore(application: ApplicationInfo, driverLog?: Logger): Promise<SharedStore> {
  const url = application.settings['spark.redis.url'];
  if (url === undefined) return new FolderStore(application.storeFolder!);
  const { RedisStore } = await import('./redis-store.js');
  const store = new RedisStore(url, application, Number(process.env[ENV.redisShare] ?? 1));
  try {
    if (driverLog) await store.check(driverLog);
    return store;
  } catch (error) {
    store.close();
    throw error;
  }
}

/** Removes the keys with a prefix, for a process that has no store open. */
export async function freeSharedKeys(application: ApplicationInfo, prefix: string): Promise<void> {
  const store = await openSharedStore(application);
  await store.removePrefix(prefix).finally(() => store.close());
}

/**
 * Removes the keys through a child process, since an exiting process's event loop will not turn again. A failure leaves
 * the keys where they are.
 */
export function freeSharedKeysSync(application: ApplicationInfo, prefix: string): void {
  const program = fileURLToPath(new URL('./free-keys-main.js', import.meta.url));
  const options = { input: serialize({ application, prefix }), timeout: FREEING_TIMEOUT_MS };
  process.getBuiltinModule('node:child_process').spawnSync(process.execPath, [program], options);
}
