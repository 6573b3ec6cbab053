import type { ShuffleDependency } from '../../shared/plan/node.js';
import type { ShuffleOutput } from '../../shared/plan/stage.js';
import type { Settings } from '../../shared/settings/settings.js';
import type { Load } from './allocation.js';
import { DAGScheduler } from './dag-scheduler.js';
import type { Command, SchedulerEvent } from './protocol.js';
import { TaskScheduler } from './task-scheduler.js';

/** Joins the DAGScheduler and the TaskScheduler into one state machine. */
export class Scheduler {
  private commands: Command[] = [];
  private readonly tasks: TaskScheduler;
  private readonly dag: DAGScheduler;

  constructor(settings: Settings) {
    const emit = (command: Command) => void this.commands.push(command);
    this.tasks = new TaskScheduler(settings, emit);
    this.dag = new DAGScheduler(settings, this.tasks, emit);
  }

  /** Applies an event, and returns the commands to carry out. `now` is in milliseconds, from any origin. */
  step(event: SchedulerEvent, now: number): Command[] {
    this.handle(event, now);
    this.dag.startRunnableStages();
    this.tasks.fillSlots(now);
    const { commands } = this;
    this.commands = [];
    return commands;
  }

  outputOf(shuffle: ShuffleDependency): ShuffleOutput {
    return this.dag.mapOutputs.snapshot(shuffle);
  }

  load(): Load {
    const { waitingTasks, launchedTasks } = this.tasks;
    const executors = [...this.tasks.executors.values()]
      .filter(({ leaving }) => !leaving)
      .map(({ executorId, running, lastUsed }) => ({
        executorId,
        idleSince: running.size === 0 ? lastUsed : undefined,
        hasCachedBlocks: () => this.dag.cache.hasBlocksOn(executorId),
        hasOverflowBlocks: () => this.dag.mapOutputs.hasOverflowOn(executorId),
      }));
    return { waitingTasks, launchedTasks, executors };
  }

  private handle(event: SchedulerEvent, now: number): void {
    switch (event.type) {
      case 'jobSubmitted':
        return this.dag.submitJob(event.job);
      case 'jobCancelled':
        return this.dag.abortJob(event.jobId, { error: event.error, cancelled: true });
      case 'jobFailed':
        return this.dag.abortJob(event.jobId, { error: event.error });
      case 'executorAdded':
        this.dag.cache.addExecutor(event.executor);
        return this.tasks.addExecutor(event.executor, now);
      case 'executorLeaving':
        return this.tasks.retireExecutor(event.executorId);
      case 'executorLost':
        this.dag.executorLost(event.executorId);
        return this.tasks.removeExecutor(event.executorId, event.reason, now);
      case 'taskEnded':
        return this.tasks.taskEnded(event.taskId, event.outcome, event.metrics, now);
      case 'blockUpdated':
        return this.dag.cache.update(event.update);
      case 'unpersisted':
        return this.dag.unpersisted(event.nodeId);
      case 'shuffleDropped':
        return this.dag.shuffleDropped(event.shuffleId);
      case 'timePassed':
        return this.tasks.timePassed(now);
    }
  }
}
