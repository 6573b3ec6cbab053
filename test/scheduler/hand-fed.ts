// Feeds events to the real schedulers by hand, with a clock that moves only when a test says so.
import { Scheduler } from '../../dist/runtime/driver/scheduler/scheduler.js';
import { blockIdOf } from '../../dist/runtime/shared/plan/node.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';

const SITE = { file: 'story.ts', line: 1 };

export function source(numPartitions, fields = {}) {
  const node = { id: 0, operator: 'parallelize', site: SITE, operation: { kind: 'parallelize' }, dependencies: [] };
  return { ...node, numPartitions, determinism: 'determinate', storageLevel: 'NONE', ...fields };
}

/** Makes a job's last node. Stage 0 runs the maps, and stage 1 the reducers. */
export function shuffleOf({ maps, reducers, determinism = 'determinate' }) {
  const partitioner = { kind: 'hash', numPartitions: reducers };
  const shuffle = { kind: 'shuffle', shuffleId: 0, parent: source(maps, { determinism }), partitioner };
  return source(reducers, { id: 1, operator: 'partitionBy', dependencies: [shuffle], determinism });
}

export class HandFedScheduler {
  now = 0;
  commands = [];
  /** Holds each task that was launched and has not ended. */
  tasks = [];
  /** Maps a map partition to the id of the task that last wrote it. */
  mapTaskIds = new Map();
  nextJobId = 0;

  /** `executors` maps each executor's id to its cores. */
  constructor(executors, conf = {}) {
    this.scheduler = new Scheduler(parseSettings(conf));
    for (const [executorId, cores] of Object.entries(executors)) {
      this.send({ type: 'executorAdded', executor: { executorId, cores } });
    }
  }

  submit(node, { irrevocable = false } = {}) {
    const partitions = Array.from({ length: node.numPartitions }, (_, partition) => partition);
    const jobId = this.nextJobId++;
    const job = { jobId, node, partitions, irrevocable, action: 'collect', site: SITE, properties: {} };
    this.send({ type: 'jobSubmitted', job });
  }

  /** Lists the tasks that run and were not told to stop. */
  running() {
    return this.tasks.filter(({ killed }) => !killed).map(({ stage, partition }) => ({ stage, partition }));
  }

  /** Lists the executors that run a partition, and were not told to stop it. */
  executorsOf(partition) {
    return this.tasks.filter((task) => task.partition === partition && !task.killed).map(({ executor }) => executor);
  }

  /** Returns the oldest task with the given fields. */
  task(fields) {
    const found = this.tasks.find((task) => Object.entries(fields).every(([name, value]) => task[name] === value));
    if (!found) throw new Error(`No task has ${JSON.stringify(fields)}. These run: ${JSON.stringify(this.tasks)}`);
    return found;
  }

  succeed(fields, { overflow = false } = {}) {
    const task = this.task(fields);
    const { taskId, executor } = task;
    if (task.isMap) this.mapTaskIds.set(task.partition, taskId);
    const result = { taskId, overflow: overflow ? { executorId: executor, blocks: [0] } : undefined };
    this.end(task, { kind: 'success', result });
  }

  finishStage(stage) {
    while (this.running().some((task) => task.stage === stage)) this.succeed({ stage, killed: false });
  }

  fail(fields) {
    this.end(this.task(fields), { kind: 'error', error: { name: 'Error', message: 'no good' } });
  }

  failFetch({ reducer, lostMap, mapTaskId = this.mapTaskIds.get(lostMap) }) {
    const task = this.task({ stage: 1, partition: reducer, killed: false });
    this.end(task, { kind: 'fetchFailed', shuffleId: 0, mapTaskIds: [mapTaskId], message: 'A block is missing.' });
  }

  loseExecutor(executorId) {
    this.tasks = this.tasks.filter(({ executor }) => executor !== executorId);
    this.send({ type: 'executorLost', executorId, reason: 'killed' });
  }

  cache(node, partition, executorId) {
    const update = { blockId: blockIdOf(node.id, partition), executorId, memoryBytes: 1, diskBytes: 0 };
    this.send({ type: 'blockUpdated', update });
  }

  wait(milliseconds) {
    this.now += milliseconds;
    this.send({ type: 'timePassed' });
  }

  /** Lists the partitions whose results were delivered, in order. */
  delivered() {
    return this.commands.filter(({ type }) => type === 'deliverResult').map(({ index }) => index);
  }

  /** Returns `running`, `succeeded`, or the code of the error that ended the latest job. */
  jobState() {
    const end = this.commands.find(({ type, jobId }) => type === 'endJob' && jobId === this.nextJobId - 1);
    if (!end) return 'running';
    return end.failure?.error.code ?? 'succeeded';
  }

  end(task, outcome) {
    this.tasks = this.tasks.filter((other) => other !== task);
    this.send({ type: 'taskEnded', taskId: task.taskId, outcome, metrics: {} });
  }

  send(event) {
    for (const command of this.scheduler.step(event, this.now)) {
      this.commands.push(command);
      if (command.type === 'kill') this.task({ taskId: command.taskId }).killed = true;
      if (command.type !== 'launch') continue;
      const { taskId, partition } = command.task;
      const { stageId: stage, shuffle } = command.stage.plan;
      const executor = command.executorId;
      this.tasks.push({ taskId, stage, partition, executor, isMap: Boolean(shuffle), killed: false });
    }
  }
}
