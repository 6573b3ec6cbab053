import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { vi } from 'vitest';
import { freePort, startRedis } from './redis.js';

const SLOTS = 16384;

/** Sends one command as the default user, on a connection of its own. */
export async function ask({ port }, ...command) {
  const client = new Redis({ host: '127.0.0.1', port, retryStrategy: null });
  try {
    return await client.call(...command);
  } finally {
    client.disconnect();
  }
}

/** Starts a real Redis Cluster of three masters on loopback. */
export async function startRedisCluster() {
  const folder = mkdtempSync(join(tmpdir(), 'redis-cluster-'));
  const shards = [];
  const start = async (index, port, busPort) => {
    const cluster = ['--cluster-enabled', 'yes', '--cluster-port', String(busPort)];
    const args = [...cluster, '--dir', folder, '--cluster-config-file', `${index}.conf`];
    shards[index] = { ...(await startRedis({ port, args })), busPort };
  };
  const isWhole = async () => {
    const reports = await Promise.all(shards.map((shard) => ask(shard, 'cluster', 'info')));
    return reports.every((report) => report.includes('cluster_state:ok'));
  };
  const edge = (index) => Math.floor((index * SLOTS) / 3);
  for (const index of [0, 1, 2]) {
    await start(index, undefined, await freePort());
    await ask(shards[index], 'cluster', 'addslotsrange', edge(index), edge(index + 1) - 1);
    for (const other of shards.slice(0, index)) {
      await ask(shards[index], 'cluster', 'meet', '127.0.0.1', other.port, other.busPort);
    }
  }
  await vi.waitUntil(isWhole, { timeout: 60_000 });
  return {
    url: shards[0].url,
    shards,
    /** Restarts a shard, which keeps its slots and its address, and loses its keys. */
    async restartShard(index) {
      await shards[index].stop();
      await start(index, shards[index].port, shards[index].busPort);
    },
    async stop() {
      await Promise.all(shards.map((shard) => shard.stop()));
      rmSync(folder, { recursive: true });
    },
  };
}
