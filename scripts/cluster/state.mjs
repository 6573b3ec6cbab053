import { join } from 'node:path';

/** All that the test cluster keeps. `down` deletes it. */
export const STATE = '/var/tmp/brazier-cluster';
export const KUBECONFIG = join(STATE, 'kubeconfig');

export const IMAGE = 'localhost/brazier:dev';
/** The Helm release, and its namespace. */
export const RELEASE = 'brazier';
export const SYSTEM_NAMESPACE = 'brazier-system';
