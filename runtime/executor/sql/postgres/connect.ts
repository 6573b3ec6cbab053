import { once } from 'node:events';
import { Connection } from '../../../shared/sql/postgres/connection.js';
import {
  CONNECT_TOPIC,
  DISCONNECT_TOPIC,
  type Access,
  type ConnectRequest,
} from '../../../shared/sql/postgres/plans.js';
import type { RunningTask } from '../../../shared/task/running-task.js';

/** Waits until the driver allows one more connection, and keeps that for as long as `work` runs. */
export async function withTaskConnection<T>(
  task: RunningTask,
  accessId: string,
  work: (connection: Connection, access: Access) => Promise<T>,
): Promise<T> {
  const { signal } = task;
  const request: ConnectRequest = { accessId, taskId: task.task.taskId };
  signal.throwIfAborted();
  try {
    const access = (await Promise.race([task.askDriver(CONNECT_TOPIC, request), once(signal, 'abort')])) as Access;
    signal.throwIfAborted();
    return await Connection.use(access, signal, (connection) => work(connection, access));
  } finally {
    await task.askDriver(DISCONNECT_TOPIC, request.taskId);
  }
}
