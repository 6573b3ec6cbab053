import { fork, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { BrazierError } from '../../shared/errors.js';
import { LinkServer } from '../../shared/rpc/link-server.js';
import { EXECUTOR_PATH } from '../../shared/rpc/messages.js';
import { ENV, LOOPBACK } from '../../shared/settings/environment.js';
import { makeScratchFolder, removeScratchFolder } from '../../shared/disk/scratch-folder.js';
import type { Demand, ExecutorSource, SourceHost } from './executor-source.js';

const BACKEND = new URL('../../executor/backend.js', import.meta.url);

/** A released executor has this long to dispose of its values. */
const RELEASE_GRACE_MS = 10_000;
const MAX_FAILED_STARTS = 5;

/** Starts the executors of `local-cluster[E,C,MB]` as child processes, and replaces any that ends. */
export async function startLocalCluster({ cores }: { cores: number }, host: SourceHost): Promise<ExecutorSource> {
  const secret = randomBytes(32).toString('hex');
  const server = new LinkServer(secret).route(EXECUTOR_PATH, 'v8', host.accept);
  const driverUrl = (await server.listen(LOOPBACK)) + EXECUTOR_PATH;
  const variables = { [ENV.secret]: secret, [ENV.driverUrl]: driverUrl, [ENV.executorCores]: String(cores) };
  return new LocalCluster(variables, server, host);
}

class LocalCluster implements ExecutorSource {
  private readonly children = new Map<string, ChildProcess>();
  private readonly released = new Set<ChildProcess>();
  private readonly starting = new Set<string>();
  private wanted = 0;
  private started = 0;
  private failedStarts = 0;
  private stopped = false;

  constructor(
    private readonly variables: Record<string, string>,
    private readonly server: LinkServer,
    private readonly host: SourceHost,
  ) {
    host.events.subscribe((event) => {
      if (event.type !== 'executorAdded' || !this.starting.has(event.executorId)) return;
      this.starting.delete(event.executorId);
      this.failedStarts = 0;
    });
  }

  setDemand({ executors, release }: Demand): void {
    this.wanted = executors;
    for (const executorId of release) this.release(executorId);
    this.startMissing();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.server.close();
    for (const child of this.released) child.kill('SIGKILL');
    for (const executorId of [...this.children.keys()]) this.release(executorId);
    for (const child of this.released) child.ref();
    await Promise.all([...this.released].map((child) => once(child, 'exit')));
  }

  private release(executorId: string): void {
    const child = this.children.get(executorId);
    if (!child) return;
    this.children.delete(executorId);
    this.released.add(child);
    if (child.connected) child.disconnect();
    setTimeout(() => child.kill('SIGKILL'), RELEASE_GRACE_MS).unref();
  }

  private startMissing(): void {
    while (!this.stopped && this.children.size < this.wanted) {
      this.started++;
      this.start(String(this.started));
    }
  }

  private start(executorId: string): void {
    // The folder is made and removed here, since an executor that is killed cannot remove it.
    const folder = makeScratchFolder(this.host.application.settings);
    const env = { ...process.env, ...this.variables, [ENV.executorId]: executorId, [ENV.localDir]: folder };
    const child = fork(BACKEND, { execArgv: [], env });
    child.unref();
    child.channel?.unref();
    this.children.set(executorId, child);
    this.starting.add(executorId);
    child.on('exit', (code, signal) => {
      removeScratchFolder(folder);
      this.released.delete(child);
      this.children.delete(executorId);
      this.ended(executorId, `its process ended with ${signal ?? `code ${code}`}`);
    });
  }

  private ended(executorId: string, reason: string): void {
    this.host.executorEnded(executorId, reason);
    const failedToStart = this.starting.has(executorId);
    this.starting.delete(executorId);
    if (failedToStart) this.failedStarts++;
    if (failedToStart && this.failedStarts === MAX_FAILED_STARTS) {
      this.stopped = true;
      const problem = `${MAX_FAILED_STARTS} executors in a row could not start. Of the last, ${reason}.`;
      this.host.fail(new BrazierError('NO_EXECUTORS', problem));
    }
    this.startMissing();
  }
}
