import type { Settings } from './settings.js';

/** All processes of one application share this information. */
export interface ApplicationInfo {
  applicationId: string;
  appName: string;
  /** The attempt counts the application's drivers, from 1. */
  attempt: number;
  settings: Settings;
  /** In local mode without Redis, this folder is the shared store. */
  storeFolder?: string;
}
