import { flag, period, text } from './kinds.js';

export const sharedStoreSettings = {
  'spark.redis.url': text(
    undefined,
    'The Redis for shuffle output and checkpoints: `redis://user:password@host:port`, or `rediss://` for TLS. ' +
      'For a Cluster, name any of its servers.',
  ),
  'spark.redis.tls.ca': text(undefined, "The certificates that Redis's must be signed by, as PEM. Unset, Node's own."),
  'spark.redis.timeout': period(
    '30s',
    'How long Redis may leave a command unanswered, and how long a task then keeps trying to reach it.',
  ),
  'spark.shuffle.compress': flag(true, 'Whether shuffle output for Redis is compressed, where that saves enough.'),
  'spark.checkpoint.dir': text(
    undefined,
    'A folder that every executor can reach, or an S3 URL, for checkpoints. Unset, they go to Redis.',
  ),
};
