import { hasCode } from '../errors.js';
import type { RedisConnection } from './connection.js';

/** Resolves to the `INFO memory` of each master, or to none where a managed server forbids that command. */
export async function readMemoryReports(connection: RedisConnection, retryForMs = 0): Promise<string[]> {
  try {
    return await connection.onEveryMaster((server) => server.info('memory'), retryForMs);
  } catch (error) {
    if (hasCode(error, 'REDIS_REFUSED')) return [];
    throw error;
  }
}
