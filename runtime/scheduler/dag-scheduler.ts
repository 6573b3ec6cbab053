import { BrazierError, messageOf, reportOf } from '../errors.js';
import type { EventBody } from '../monitor/events.js';
import type { PlanNode } from '../plan/node.js';
import type { FetchFailure, MapStatus } from '../plan/stage.js';
import type { Settings } from '../settings/settings.js';
import type { TaskShare } from './accumulator-ledger.js';
import { CacheTracker } from './cache-tracker.js';
import { inputsOfTask, isIndeterminate, nodesOfStage, shufflesReadBy } from './lineage.js';
import { MapOutputTracker } from './map-output-tracker.js';
import type { Emit, JobRequest } from './protocol.js';
import { StageGraph } from './stage-graph.js';
import { Job, type Stage } from './stage.js';
import { Successors } from './successors.js';
import type { TaskScheduler } from './task-scheduler.js';
import type { Success } from './task-set.js';

/** Runs each stage of a job once its parents' output is there, and reruns what was lost. */
export class DAGScheduler {
  readonly cache = new CacheTracker();
  readonly mapOutputs = new MapOutputTracker();
  private readonly graph = new StageGraph(this.mapOutputs, this.cache);
  private readonly successors = new Successors();
  private readonly jobs = new Map<number, Job>();
  private nextTaskSetId = 0;

  constructor(
    private readonly settings: Settings,
    private readonly tasks: TaskScheduler,
    private readonly emit: Emit,
  ) {}

  submitJob(request: JobRequest): void {
    const { jobId, action, site, properties, partitions } = request;
    const job = new Job(request);
    this.jobs.set(jobId, job);
    if (partitions.length > 0) this.graph.addJob(job);
    const stages = [...job.stages].map((stage) => this.graph.infoOf(stage));
    this.publish({ type: 'jobStarted', jobId, action, site, properties, stages });
    if (partitions.length === 0) this.endJob(job);
  }

  cancelJob(jobId: number, error: unknown): void {
    const job = this.jobs.get(jobId);
    if (job) this.endJob(job, { error });
  }

  executorLost(executorId: string): void {
    this.cache.removeExecutor(executorId);
    this.mapOutputs.removeExecutor(executorId);
  }

  unpersisted(nodeId: number): void {
    this.cache.remove(nodeId);
    this.successors.removePersisted(nodeId);
  }

  shuffleDropped(shuffleId: number): void {
    this.mapOutputs.removeShuffle(shuffleId);
    this.graph.removeShuffle(shuffleId);
    this.successors.removeShuffle(shuffleId);
  }

  startRunnableStages(): void {
    for (let stage = this.graph.nextRunnable(); stage; stage = this.graph.nextRunnable()) {
      const { shuffle } = stage;
      if (shuffle && this.successors.wasRead(shuffle.shuffleId)) this.rollBack(stage, shuffle.shuffleId);
      else this.startAttempt(stage);
    }
  }

  private startAttempt(stage: Stage): void {
    const { shuffle, node, output } = stage;
    const partitions = output instanceof Job ? [...output.awaited.keys()] : this.mapOutputs.missingPartitions(output);
    const nodes = nodesOfStage(node);
    const plan = stage.planNextAttempt(this.nextTaskSetId++, nodes);
    const mapStatuses = new Map(shufflesReadBy(nodes).map((read) => [read.shuffleId, this.mapOutputs.snapshot(read)]));
    const persisted = nodes.filter(({ storageLevel }) => storageLevel !== 'NONE');
    this.recordSuccessors(stage, nodes, persisted);
    if (shuffle || persisted.length > 0) this.emit({ type: 'storing', shuffle, persisted });
    stage.active = this.tasks.submit({
      data: { plan, mapStatuses },
      partitions,
      name: stage.name,
      jobId: stage.firstJob.jobId,
      readsCache: persisted.some((each) => this.cache.hasBlocksOf(each)),
      neverSpeculate: nodes.some((each) => each.neverSpeculate),
      inputsOf: (partition) => inputsOfTask(node, partition, this.cache),
      succeeded: (partition, taskId, outcome) => this.taskSucceeded(stage, partition, taskId, outcome),
      finished: () => this.attemptFinished(stage),
      fetchFailed: (failure) => this.fetchFailed(stage, failure),
      aborted: (error) => this.abort(stage, error),
    });
    this.publish({
      type: 'stageSubmitted',
      stage: this.graph.infoOf(stage, nodes),
      attempt: plan.attempt,
      numTasks: partitions.length,
      jobIds: [...stage.jobs].map(({ request }) => request.jobId),
      pool: stage.active.pool,
    });
  }

  private taskSucceeded(stage: Stage, partition: number, taskId: number, { result, accumulators }: Success): void {
    const { output } = stage;
    if (accumulators) {
      const provisional = stage.indeterminateInputs.length > 0;
      this.accumulate(stage, stage.accumulators.add(partition, { taskId, updates: accumulators }, provisional));
    }
    if (!(output instanceof Job)) return this.mapOutputs.register(output, partition, result as MapStatus);
    for (const index of output.awaited.get(partition)!) {
      this.emit({ type: 'deliverResult', jobId: output.request.jobId, index, frames: result as Uint8Array });
    }
    output.awaited.delete(partition);
    output.hasResults = true;
  }

  private attemptFinished(stage: Stage): void {
    const { output } = stage;
    // An executor with overflow blocks may have been lost meanwhile.
    const isWhole = output instanceof Job || this.mapOutputs.isComplete(output);
    if (isWhole) this.accumulate(stage, stage.accumulators.close());
    this.endAttempt(stage);
    if (output instanceof Job) return this.endJob(output);
    if (!isWhole) return this.graph.review(stage);
    stage.fetchFailures.clear();
    // Again, since a task that the rollback killed may have stored its block just after it.
    this.dropBlocks(stage.voidedNodeIds.splice(0));
    this.graph.reviewChildren(stage);
  }

  /** Failures count by shuffle, so that one loss which takes many of a stage's inputs does not use up its attempts. */
  private fetchFailed(stage: Stage, { shuffleId, mapTaskIds, message }: FetchFailure): void {
    this.endAttempt(stage, message);
    this.mapOutputs.removeAttempts(shuffleId, mapTaskIds);
    const failures = (stage.fetchFailures.get(shuffleId) ?? 0) + 1;
    stage.fetchFailures.set(shuffleId, failures);
    if (failures < this.settings['spark.stage.maxConsecutiveAttempts']) return this.graph.review(stage);
    const problem = `The input of ${stage.name} could not be read in ${failures} attempts`;
    this.abort(stage, new BrazierError('STAGE_FAILED', `${problem} (spark.stage.maxConsecutiveAttempts): ${message}`));
  }

  private recordSuccessors(stage: Stage, nodes: PlanNode[], persisted: PlanNode[]): void {
    const indeterminateIds = (within: PlanNode[]) =>
      shufflesReadBy(within).flatMap((shuffle) => (isIndeterminate(shuffle) ? [shuffle.shuffleId] : []));
    stage.indeterminateInputs = indeterminateIds(nodes);
    if (stage.indeterminateInputs.length === 0) return;
    for (const shuffleId of stage.indeterminateInputs) this.successors.addReader(shuffleId, stage.shuffle?.shuffleId);
    for (const node of persisted.filter((each) => !this.cache.isWhollyCached(each))) {
      for (const shuffleId of indeterminateIds(nodesOfStage(node))) this.successors.addPersisted(shuffleId, node);
    }
  }

  /** An indeterminate shuffle that was read is about to be written anew: nothing made from the old one may stay. */
  private rollBack(source: Stage, shuffleId: number): void {
    this.emit({ type: 'rolledBack', shuffleId });
    const { shuffleIds, cachedNodeIds } = this.successors.takeAll(shuffleId);
    for (const id of shuffleIds) {
      this.mapOutputs.removeShuffle(id);
      this.graph.ledgerOf(id)?.discardProvisional();
    }
    this.graph.review(source);
    const readers = [...this.graph.stages].filter((each) => each.indeterminateInputs.some((id) => shuffleIds.has(id)));
    for (const reader of readers) this.restart(reader, source);
    source.voidedNodeIds.push(...cachedNodeIds);
    this.dropBlocks(cachedNodeIds);
  }

  private restart(stage: Stage, source: Stage): void {
    const { output } = stage;
    const cause = `The output of ${source.name} was lost, and a rerun may deal its records differently.`;
    if (output instanceof Job && output.hasResults && output.request.irrevocable) {
      const problem = `${cause} The finished tasks of ${stage.name} cannot be taken back.`;
      const error = new BrazierError('INDETERMINATE_STAGE', `${problem} Call checkpoint() on the RDD first.`);
      return this.endJob(output, { error });
    }
    if (stage.active) this.graph.review(stage);
    this.endAttempt(stage, cause);
    stage.accumulators.discardProvisional();
    if (output instanceof Job) output.awaitAll();
  }

  private dropBlocks(nodeIds: number[]): void {
    for (const nodeId of nodeIds) {
      this.cache.remove(nodeId);
      this.emit({ type: 'dropBlocks', nodeId });
    }
  }

  private accumulate(stage: Stage, shares: TaskShare[]): void {
    for (const share of shares) this.emit({ type: 'accumulate', stageId: stage.id, ...share });
  }

  private abort(stage: Stage, error: Error): void {
    for (const job of [...stage.jobs]) this.endJob(job, { error });
  }

  private endAttempt(stage: Stage, failure?: string): void {
    if (!stage.active) return;
    const { attempt } = stage.active.data.plan;
    this.tasks.cancel(stage.active);
    stage.active = undefined;
    this.publish({ type: 'stageEnded', stageId: stage.id, attempt, failure });
  }

  private endJob(job: Job, failure?: { error: unknown }): void {
    const { jobId } = job.request;
    this.jobs.delete(jobId);
    const reason = failure ? messageOf(failure.error) : 'No job needs this stage any more.';
    for (const stage of this.graph.removeJob(job)) this.endAttempt(stage, reason);
    this.publish({ type: 'jobEnded', jobId, error: failure && reportOf(failure.error) });
    this.emit({ type: 'endJob', jobId, failure });
  }

  private publish(event: EventBody): void {
    this.emit({ type: 'publish', event });
  }
}
