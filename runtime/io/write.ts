import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunningTask } from '../task/running-task.js';
import type { WritePlan } from './plans.js';
import type { FileServices } from './services.js';

export interface PartitionWriter {
  write(records: unknown[]): void | Promise<void>;
  /** Gives the records of the `write` node: what the driver needs to commit this attempt. */
  close(): unknown[] | Promise<unknown[]>;
}

/** Runs in a slot. */
export async function openWriter(plan: WritePlan, task: RunningTask<FileServices>): Promise<PartitionWriter> {
  const path = join(plan.stagingFolder, String(task.task.taskId));
  const file = openSync(path, 'w');
  task.onEnd(() => closeSync(file));
  return {
    write(records) {
      writeFileSync(file, `${records.join('\n')}\n`);
      task.count('outputRecords', records.length);
    },
    close: () => [path],
  };
}
