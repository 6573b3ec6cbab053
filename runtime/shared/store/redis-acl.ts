import { applicationPrefix } from './store-keys.js';

/**
 * A driver or an executor sends only these commands, besides AUTH and HELLO, which every user may send. None of them
 * can reach or list a key outside the user's key pattern.
 */
const APPLICATION_COMMANDS = [
  ...['set', 'get', 'getrange', 'exists', 'unlink'],
  // These keep the index of the application's keys.
  ...['zadd', 'zrange', 'zrem'],
  // These count the bytes that the application holds.
  ...['incrby', 'strlen'],
  // These choose the database, and read the size and the eviction policy.
  ...['select', 'info'],
  // A client of Redis Cluster needs these.
  ...['cluster|slots', 'asking', 'readonly', 'readwrite'],
];

/** Returns the rules of `ACL SETUSER` that confine a user to one application. */
export function applicationAclRules(applicationId: string): string[] {
  const commands = APPLICATION_COMMANDS.map((command) => `+${command}`);
  return ['resetkeys', 'resetchannels', '-@all', `~${applicationPrefix(applicationId)}*`, ...commands];
}
