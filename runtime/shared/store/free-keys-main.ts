// This program frees the keys of a driver whose own process is exiting, and so can no longer wait for Redis.
import { buffer } from 'node:stream/consumers';
import { deserialize } from 'node:v8';
import type { ApplicationInfo } from '../settings/application-info.js';
import { freeSharedKeys } from './shared-store.js';

const { application, prefix } = deserialize(await buffer(process.stdin)) as {
  application: ApplicationInfo;
  prefix: string;
};
await freeSharedKeys(application, prefix);
