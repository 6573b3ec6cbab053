import { fork, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { LinkServer } from '../rpc/link-server.js';
import { EXECUTOR_PATH } from '../rpc/messages.js';
import { ENV, LOOPBACK } from '../settings/environment.js';
import type { ExecutorSource, SourceHost } from './executor-source.js';

const BACKEND = new URL('../executor/backend.js', import.meta.url);

/** `local-cluster[E,C,MB]`: executors are child processes, and one that ends is replaced. */
export async function startLocalCluster(
  master: { executors: number; cores: number },
  host: SourceHost,
): Promise<ExecutorSource> {
  const secret = randomBytes(32).toString('hex');
  const server = new LinkServer(secret).route(EXECUTOR_PATH, 'v8', host.accept);
  const driverUrl = (await server.listen(LOOPBACK)) + EXECUTOR_PATH;
  const children = new Map<string, ChildProcess>();
  let wanted = master.executors;
  let started = 0;

  function startMissing(): void {
    while (children.size < wanted) {
      const executorId = String(++started);
      const variables = {
        [ENV.secret]: secret,
        [ENV.driverUrl]: driverUrl,
        [ENV.executorId]: executorId,
        [ENV.executorCores]: String(master.cores),
      };
      const child = fork(BACKEND, { execArgv: [], env: { ...process.env, ...variables } });
      child.unref();
      child.channel?.unref();
      children.set(executorId, child);
      child.on('exit', (code, signal) => {
        children.delete(executorId);
        host.executorEnded(executorId, `its process ended with ${signal ?? `code ${code}`}`);
        startMissing();
      });
    }
  }

  startMissing();
  return {
    setDemand({ executors, release }) {
      wanted = executors;
      for (const executorId of release) children.get(executorId)?.kill();
      startMissing();
    },
    async stop() {
      wanted = 0;
      server.close();
      const exits = [...children.values()].map((child) => {
        child.ref();
        child.disconnect();
        return once(child, 'exit');
      });
      await Promise.all(exits);
    },
  };
}
