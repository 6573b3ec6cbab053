import type { Settings } from '../settings/settings.js';
import { DAGScheduler } from './dag-scheduler.js';
import type { Command, SchedulerEvent } from './protocol.js';
import { TaskScheduler } from './task-scheduler.js';

/** The DAGScheduler and the TaskScheduler as one state machine. */
export class Scheduler {
  private commands: Command[] = [];
  private readonly tasks: TaskScheduler;
  private readonly dag: DAGScheduler;

  constructor(settings: Settings) {
    const emit = (command: Command) => void this.commands.push(command);
    this.tasks = new TaskScheduler(settings, emit);
    this.dag = new DAGScheduler(settings, this.tasks, emit);
  }

  step(event: SchedulerEvent, _now: number): Command[] {
    this.handle(event);
    this.tasks.fillSlots();
    const { commands } = this;
    this.commands = [];
    return commands;
  }

  private handle(event: SchedulerEvent): void {
    switch (event.type) {
      case 'jobSubmitted':
        return this.dag.submitJob(event.job);
      case 'jobCancelled':
        return this.dag.cancelJob(event.jobId, event.error);
      case 'executorAdded':
        this.dag.cache.addExecutor(event.executor);
        return this.tasks.addExecutor(event.executor);
      case 'executorLeaving':
        return this.tasks.retireExecutor(event.executorId);
      case 'executorLost':
        this.dag.executorLost(event.executorId);
        return this.tasks.removeExecutor(event.executorId, event.reason);
      case 'taskEnded':
        return this.tasks.taskEnded(event.taskId, event.outcome, event.metrics);
      case 'blockUpdated':
        return this.dag.cache.update(event.update);
      case 'unpersisted':
        return this.dag.cache.remove(event.nodeId);
    }
  }
}
