import { randomUUID } from 'node:crypto';
import { Connection } from '../../../../shared/sql/postgres/connection.js';
import { snapshotEnded } from '../../../../shared/sql/postgres/errors.js';
import {
  CONNECT_TOPIC,
  DISCONNECT_TOPIC,
  type Access,
  type ConnectRequest,
  type Server,
} from '../../../../shared/sql/postgres/plans.js';
import type { Driver } from '../../../application/driver.js';
import { untilSettled } from '../../../jobs/until-settled.js';
import { ConnectionLimit } from './connection-limit.js';

/** A connection of the driver's own has none of these fields. */
type Holder = Partial<ConnectRequest & { executorId: string }>;

const byDriver = new WeakMap<Driver, Connections>();

/** Tells tasks where and when to connect, so that `maxConnections` holds across all executors. */
export class Connections {
  private readonly accesses = new Map<string, Access>();
  private readonly limit = new ConnectionLimit<Holder>();

  static of(driver: Driver): Connections {
    const connections = byDriver.get(driver) ?? new Connections(driver);
    byDriver.set(driver, connections);
    return connections;
  }

  private constructor({ backend, events }: Driver) {
    const { limit } = this;
    backend.answer(CONNECT_TOPIC, (request, executorId) => this.admit(request as ConnectRequest, executorId));
    backend.answer(DISCONNECT_TOPIC, (ended) => limit.release(({ taskId }) => taskId === ended));
    // A task whose thread or process has ended cannot say that it has disconnected.
    events.subscribe((event) => {
      if (event.type === 'taskEnded') limit.release(({ taskId }) => taskId === event.task.taskId);
      if (event.type === 'executorRemoved') limit.release(({ executorId }) => executorId === event.executorId);
    });
  }

  /**
   * Lets tasks connect until `revoke`, and gives the id by which they ask. The id is random, so a checkpoint's
   * fingerprint never claims that a table is as it was in an earlier run.
   */
  grant(access: Access): string {
    const accessId = randomUUID();
    this.accesses.set(accessId, access);
    return accessId;
  }

  revoke(accessId: string): void {
    this.accesses.delete(accessId);
    this.limit.release((holder) => holder.accessId === accessId);
  }

  /** Lends a connection for brief work on the driver. It counts like a task's, so `work` must not wait for tasks. */
  async use<T>(server: Server, signal: AbortSignal | undefined, work: (connection: Connection) => Promise<T>) {
    const own: Holder = {};
    try {
      await untilSettled(this.limit.acquire(own, server), signal);
      return await Connection.use(server, signal, work);
    } finally {
      this.limit.release((holder) => holder === own);
    }
  }

  private async admit(request: ConnectRequest, executorId: string): Promise<Access> {
    const access = this.accesses.get(request.accessId);
    if (!access) throw snapshotEnded();
    await this.limit.acquire({ ...request, executorId }, access);
    return access;
  }
}
