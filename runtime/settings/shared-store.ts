import { duration, text } from './kinds.js';

export const sharedStoreSettings = {
  'spark.redis.url': text(
    undefined,
    'The Redis for shuffle output and checkpoints: `redis://user:password@host:port`.',
  ),
  'spark.redis.timeout': duration('30s', 'How long a Redis command may take.'),
};
