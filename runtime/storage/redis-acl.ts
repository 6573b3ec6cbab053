import { applicationPrefix } from './store-keys.js';

/**
 * All that a driver or an executor sends to Redis, besides AUTH and HELLO, which every user may. None of them can
 * reach or list a key outside the user's key pattern.
 */
const APPLICATION_COMMANDS = [
  ...['set', 'get', 'getrange', 'exists', 'unlink'],
  // The index of the application's keys.
  ...['zadd', 'zrange', 'zrem'],
  // The database number, and the eviction policy.
  ...['select', 'info'],
  // Redis Cluster.
  ...['cluster|slots', 'asking', 'readonly', 'readwrite'],
];

/** The rules of `ACL SETUSER` that confine a user to one application. */
export function applicationAclRules(applicationId: string): string[] {
  const commands = APPLICATION_COMMANDS.map((command) => `+${command}`);
  return ['resetkeys', 'resetchannels', '-@all', `~${applicationPrefix(applicationId)}*`, ...commands];
}
