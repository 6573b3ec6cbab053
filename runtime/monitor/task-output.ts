import type { Logger } from '../log/logger.js';
import type { EventOf } from './events.js';
import type { StatusStore } from './status/store.js';

/** Shows what a task printed: as it is on a terminal or in a pipe, and as a tagged record where logs are collected. */
export function showTaskOutput(event: EventOf<'taskOutput'>, store: StatusStore, log: Logger): void {
  const { executorId, taskId, stream, text } = event;
  if (!log.isCollected) return void process[stream].write(text);
  const stage = taskId === undefined ? undefined : store.stageOfRunningTask(taskId)?.id;
  log.output(stream, text.replace(/\n$/, ''), { executor: executorId, stage, task: taskId });
}
