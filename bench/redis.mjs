import { Redis } from 'ioredis';
import { tsImport } from 'tsx/esm/api';

const { startRedis } = await tsImport('../test/support/redis.ts', import.meta.url);

/** Starts a new Redis, so that its peak memory and its counters belong to one run. */
export async function startBenchRedis(maxMemory = '0') {
  const server = await startRedis({ args: ['--maxmemory', maxMemory] });
  async function traffic() {
    const client = new Redis(server.url);
    const stats = await client.info('stats');
    client.disconnect();
    const counter = (name) => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(stats)[1]);
    return {
      hits: counter('keyspace_hits'),
      commands: counter('total_commands_processed'),
      receivedBytes: counter('total_net_input_bytes'),
    };
  }
  return { ...server, traffic };
}
