import { createRequire } from 'node:module';

/** Loads CommonJS and ES modules alike, synchronously. */
export const require = createRequire(import.meta.url);
