import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { onTestFinished } from 'vitest';

/** Gives a function that lists the open connections of executors to drivers that this test starts. */
export function watchLinks() {
  const sockets = [];
  const record = ({ socket }) => sockets.push(socket);
  subscribe('net.server.socket', record);
  onTestFinished(() => void unsubscribe('net.server.socket', record));
  return () => sockets.filter(({ destroyed, server }) => !destroyed && server.listenerCount('upgrade') > 0);
}
