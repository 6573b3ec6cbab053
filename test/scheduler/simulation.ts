// Plays the executors and the shared store around the real schedulers, and checks every command that they give.
import assert from 'node:assert/strict';
import { determinismThrough } from '../../dist/runtime/shared/plan/determinism.js';
import { Scheduler } from '../../dist/runtime/driver/scheduler/scheduler.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { seededRandom } from '../support/random.js';
import { randomDag, SITE } from './random-dag.js';

const MANY_RETRIES = { 'spark.task.maxFailures': 1000, 'spark.stage.maxConsecutiveAttempts': 1000 };
const SETTINGS = [
  {},
  { 'spark.speculation': true, 'spark.speculation.quantile': 0.3 },
  { 'spark.scheduler.mode': 'FAIR' },
].map((conf) => parseSettings({ ...MANY_RETRIES, ...conf }));
const STEPS_WITH_FAULTS = 120;
const MAX_STEPS = 5000;
/** These commands concern the event log, the cleaner and cached blocks, none of which is simulated. */
const UNCHECKED_COMMANDS = new Set(['publish', 'storing', 'dropBlocks', 'rolledBack']);

/** Output remembers which attempt of each indeterminate map partition it was made from. Two of one is a wrong answer. */
function mergeOrigins(all) {
  const merged = new Map();
  for (const [partition, taskId] of all.flatMap((origins) => [...origins])) {
    assert.equal(merged.get(partition) ?? taskId, taskId, 'a result mixes two runs of one shuffle');
    merged.set(partition, taskId);
  }
  return merged;
}

export class Simulation {
  executors = new Map();
  /** These tasks were launched, and have not ended. */
  tasks = new Map();
  /** Maps a task's id to its map output, while that can be read. */
  store = new Map();
  jobs = new Map();
  openStages = new Set();
  counted = new Set();
  partitionsByTask = new Map();
  /** These events may arrive late, or again. */
  lateEvents = [];
  now = 0;
  nextId = 0;
  outcomes = { succeeded: 0, refused: 0, fetchFailures: 0 };

  constructor(seed) {
    this.random = seededRandom(seed);
    this.scheduler = new Scheduler(this.pick(SETTINGS));
    this.nodes = randomDag(this.random);
    const shuffles = this.nodes.flatMap(({ dependencies }) => dependencies.filter(({ kind }) => kind === 'shuffle'));
    this.indeterminate = new Set(
      shuffles.filter((each) => determinismThrough(each) === 'indeterminate').map((each) => each.shuffleId),
    );
  }

  run() {
    this.addExecutor();
    this.submit(this.nodes.at(-1));
    const faults = [
      this.submit,
      this.cancel,
      this.addExecutor,
      this.loseExecutor,
      this.retire,
      this.loseOutput,
      this.loseOutput,
      this.sendLateEvent,
      this.sendLateEvent,
      this.failTask,
    ];
    for (let step = 0; this.jobs.size > 0 || this.tasks.size > 0; step++) {
      assert.ok(step < MAX_STEPS, 'a job never ends');
      if (![...this.executors.values()].some(({ leaving }) => !leaving)) this.addExecutor();
      if (step < STEPS_WITH_FAULTS && this.random(3) === 0) this.pick(faults).call(this);
      else if (this.tasks.size > 0 && this.random(8) > 0) this.finishTask();
      else this.send({ type: 'timePassed' });
    }
    assert.deepEqual([...this.openStages], [], 'a stage is never closed');
    assert.equal(this.scheduler.load().launchedTasks + this.scheduler.load().waitingTasks, 0, 'a task is left over');
    return this.outcomes;
  }

  pick(items) {
    const all = [...items];
    return all[this.random(all.length)];
  }

  submit(node = this.pick(this.nodes)) {
    const jobId = this.nextId++;
    const partitions = Array.from({ length: node.numPartitions }, (_, i) => i).filter(
      (i) => i === 0 || this.random(5) > 0,
    );
    const irrevocable = this.random(4) === 0;
    this.jobs.set(jobId, { partitions, irrevocable, results: new Map() });
    this.send({
      type: 'jobSubmitted',
      job: { jobId, node, partitions, irrevocable, action: 'collect', site: SITE, properties: {} },
    });
  }

  cancel() {
    if (this.random(4) === 0)
      this.send({ type: 'jobCancelled', jobId: this.pick(this.jobs.keys()), error: 'cancelled' });
  }

  addExecutor() {
    const executor = { executorId: String(this.nextId++), cores: 1 + this.random(2) };
    this.executors.set(executor.executorId, executor);
    this.send({ type: 'executorAdded', executor });
  }

  retire() {
    const executor = this.pick(this.executors.values());
    executor.leaving = true;
    this.send({ type: 'executorLeaving', executorId: executor.executorId });
  }

  loseExecutor() {
    const executorId = this.pick(this.executors.keys());
    this.executors.delete(executorId);
    for (const [taskId, output] of this.store) if (output.overflowedOn === executorId) this.store.delete(taskId);
    for (const [taskId, launch] of this.tasks) {
      if (launch.executorId !== executorId) continue;
      this.tasks.delete(taskId);
      this.lateEvents.push({ type: 'taskEnded', taskId, outcome: this.outcomeOf(launch), metrics: {} });
    }
    const event = { type: 'executorLost', executorId, reason: 'killed' };
    this.lateEvents.push(event);
    this.send(event);
  }

  loseOutput() {
    if (this.random(4) === 0) this.store.clear();
    else this.store.delete(this.pick(this.store.keys()));
  }

  sendLateEvent() {
    if (this.lateEvents.length > 0) this.send(this.pick(this.lateEvents));
  }

  failTask() {
    if (this.tasks.size > 0)
      this.end(this.pick(this.tasks.values()), { kind: 'error', error: { name: 'Error', message: 'no' } });
  }

  /** A task that was told to stop may have finished already. */
  finishTask() {
    const launch = this.pick(this.tasks.values());
    this.end(launch, launch.killed && this.random(2) === 0 ? { kind: 'killed' } : this.outcomeOf(launch));
  }

  end({ task: { taskId } }, outcome) {
    const event = { type: 'taskEnded', taskId, outcome, metrics: { runTime: 1 } };
    this.tasks.delete(taskId);
    this.lateEvents.push(event);
    this.send(event);
  }

  outcomeOf({ executorId, task: { taskId, partition }, stage: { plan, mapStatuses } }) {
    const inputs = [];
    for (const [shuffleId, { statuses }] of mapStatuses) {
      const mapTaskIds = statuses.map((status) => status.taskId).filter((id) => !this.store.has(id));
      if (mapTaskIds.length > 0) {
        this.outcomes.fetchFailures++;
        return { kind: 'fetchFailed', shuffleId, mapTaskIds, message: 'gone' };
      }
      inputs.push(...statuses.flatMap((status) => this.store.get(status.taskId).origins));
    }
    const origins = [...new Set(inputs)];
    const accumulators = [{ accumulatorId: 0 }];
    if (!plan.shuffle) return { kind: 'success', result: { origins }, accumulators };
    const { shuffleId } = plan.shuffle;
    if (this.indeterminate.has(shuffleId)) origins.push(new Map([[`${shuffleId} ${partition}`, taskId]]));
    const overflow = this.random(6) === 0 ? { executorId, blocks: [0] } : undefined;
    if (!overflow || this.executors.has(executorId))
      this.store.set(taskId, { origins, overflowedOn: overflow?.executorId });
    return { kind: 'success', result: { taskId, overflow }, accumulators };
  }

  send(event) {
    this.now += this.random(200);
    for (const command of this.scheduler.step(event, this.now)) this.dispatch(command);
  }

  dispatch(command) {
    if (UNCHECKED_COMMANDS.has(command.type)) return;
    const handler = this[`on_${command.type}`];
    assert.ok(handler, `the simulation does not know the command ${command.type}`);
    handler.call(this, command);
  }

  on_launch(launch) {
    const { executorId, task, stage } = launch;
    assert.ok(
      this.executors.has(executorId) && !this.executors.get(executorId).leaving,
      'a task goes to an executor that is gone',
    );
    assert.ok(!this.partitionsByTask.has(task.taskId), 'a task id is used twice');
    for (const { statuses } of stage.mapStatuses.values())
      assert.ok(!statuses.includes(undefined), 'a task starts before its input');
    this.partitionsByTask.set(task.taskId, task.partition);
    this.tasks.set(task.taskId, { ...launch });
    this.openStages.add(task.taskSetId);
  }

  on_kill({ taskId }) {
    if (this.tasks.has(taskId)) this.tasks.get(taskId).killed = true;
  }

  on_closeStage({ taskSetId }) {
    assert.ok(
      ![...this.tasks.values()].some(({ task }) => task.taskSetId === taskSetId),
      'a stage closes under a task',
    );
    this.openStages.delete(taskSetId);
  }

  on_accumulate({ stageId, taskId }) {
    const partition = `${stageId} ${this.partitionsByTask.get(taskId)}`;
    assert.ok(!this.counted.has(partition), 'a partition is counted twice');
    this.counted.add(partition);
  }

  on_deliverResult({ jobId, index, frames }) {
    const { results, irrevocable } = this.jobs.get(jobId);
    assert.ok(!(irrevocable && results.has(index)), 'a result that cannot be taken back is replaced');
    results.set(index, frames.origins);
  }

  on_endJob({ jobId, failure }) {
    const { partitions, results, irrevocable } = this.jobs.get(jobId);
    this.jobs.delete(jobId);
    if (failure?.error === 'cancelled') return;
    this.outcomes[failure ? 'refused' : 'succeeded']++;
    if (failure) return assert.ok(irrevocable && failure.error.code === 'INDETERMINATE_STAGE', failure.error);
    assert.equal(results.size, partitions.length, 'a job ends without all its results');
    mergeOrigins([...results.values()].flat());
  }
}
