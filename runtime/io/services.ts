import type { Application } from '../rpc/messages.js';

/** The file work that runs on an executor's I/O thread. Slots reach it through `task.io`. */
export function fileServices(_application: Application) {
  return {};
}

export type FileServices = ReturnType<typeof fileServices>;
