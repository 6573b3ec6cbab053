import { join } from 'node:path';

/** The test cluster keeps everything in this folder, which `down` deletes. */
export const STATE = '/var/tmp/brazier-cluster';
export const KUBECONFIG = join(STATE, 'kubeconfig');

export const IMAGE = 'localhost/brazier:dev';
/** These name the Helm release and its namespace. */
export const RELEASE = 'brazier';
export const SYSTEM_NAMESPACE = 'brazier-system';

/** The upgrade test starts from this commit, which is the last release. */
export const LAST_RELEASE_COMMIT = '3050226';
export const LAST_RELEASE_IMAGE = 'localhost/brazier:last-release';
