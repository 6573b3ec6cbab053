import { BrazierError, messageOf, reportOf } from '../../shared/errors.js';
import type { EventBody } from '../events/events.js';
import type { PlanNode } from '../../shared/plan/node.js';
import type { FetchFailure, MapStatus } from '../../shared/plan/stage.js';
import type { Settings } from '../../shared/settings/settings.js';
import type { TaskUpdates } from './accumulator-ledger.js';
import { CacheTracker } from './cache-tracker.js';
import { flattenUnions } from './flatten-unions.js';
import { inputsOfTask, isIndeterminate, nodesOfStage, shufflesReadBy } from './lineage.js';
import { MapOutputTracker } from './map-output-tracker.js';
import type { Emit, JobRequest } from './protocol.js';
import { StageGraph } from './stage-graph.js';
import { Job, type Stage } from './stage.js';
import { DerivedData } from './derived-data.js';
import type { TaskScheduler } from './task-scheduler.js';
import type { Success } from './task-set.js';

interface JobFailure {
  error: unknown;
  cancelled?: boolean;
}

/** Runs each stage of a job once its parents' output is there, and reruns what was lost. */
export class DAGScheduler {
  readonly cache = new CacheTracker();
  readonly mapOutputs = new MapOutputTracker();
  private readonly graph = new StageGraph(this.mapOutputs, this.cache);
  private readonly derivedData = new DerivedData();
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

  abortJob(jobId: number, failure: JobFailure): void {
    const job = this.jobs.get(jobId);
    if (job) this.endJob(job, failure);
  }

  executorLost(executorId: string): void {
    this.cache.removeExecutor(executorId);
    this.mapOutputs.removeExecutor(executorId);
  }

  unpersisted(nodeId: number): void {
    this.cache.remove(nodeId);
    this.derivedData.removePersisted(nodeId);
  }

  shuffleDropped(shuffleId: number): void {
    this.mapOutputs.removeShuffle(shuffleId);
    this.graph.removeShuffle(shuffleId);
    this.derivedData.removeShuffle(shuffleId);
  }

  startRunnableStages(): void {
    for (let stage = this.graph.nextRunnable(); stage; stage = this.graph.nextRunnable()) {
      const { shuffle } = stage;
      if (shuffle && this.derivedData.wasRead(shuffle.shuffleId)) this.rollBack(stage, shuffle.shuffleId);
      else this.startAttempt(stage);
    }
  }

  private startAttempt(stage: Stage): void {
    const { shuffle, node, output } = stage;
    const partitions =
      output instanceof Job ? [...output.pendingResults.keys()] : this.mapOutputs.missingPartitions(output);
    const nodes = nodesOfStage(node);
    const taskSetId = this.nextTaskSetId;
    this.nextTaskSetId++;
    const flattened = flattenUnions(node);
    const plan = stage.planNextAttempt(taskSetId, flattened);
    const mapStatuses = new Map(shufflesReadBy(nodes).map((read) => [read.shuffleId, this.mapOutputs.snapshot(read)]));
    const persisted = nodes.filter(({ storageLevel }) => storageLevel !== 'NONE');
    this.recordDerivedData(stage, nodes, persisted);
    if (shuffle || persisted.length > 0) this.emit({ type: 'storing', shuffle, persisted });
    stage.active = this.tasks.submit({
      data: { plan, mapStatuses },
      partitions,
      name: stage.name,
      jobId: stage.firstJob.jobId,
      readsCache: persisted.some((each) => this.cache.hasBlocksOf(each)),
      neverSpeculate: nodes.some((each) => each.neverSpeculate),
      inputsOf: (partition) => inputsOfTask(flattened, partition, this.cache),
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
      const toApply = stage.accumulators.add(partition, { taskId, updates: accumulators }, provisional);
      this.accumulate(stage, toApply);
    }
    if (!(output instanceof Job)) return this.mapOutputs.register(output, partition, result as MapStatus);
    for (const index of output.pendingResults.get(partition)!) {
      this.emit({ type: 'deliverResult', jobId: output.request.jobId, index, frames: result as Uint8Array });
    }
    output.pendingResults.delete(partition);
    output.hasResults = true;
  }

  private attemptFinished(stage: Stage): void {
    const { output } = stage;
    // An executor with overflow blocks may have been lost meanwhile.
    const isComplete = output instanceof Job || this.mapOutputs.isComplete(output);
    if (isComplete) this.accumulate(stage, stage.accumulators.close());
    this.endAttempt(stage);
    if (output instanceof Job) return this.endJob(output);
    if (!isComplete) return this.graph.recheck(stage);
    stage.fetchFailures.clear();
    // The stale blocks are dropped again, since a task that the rollback killed may have stored one just afterwards.
    this.dropBlocks(stage.staleNodeIds);
    stage.staleNodeIds = [];
    this.graph.recheckChildren(stage);
  }

  /** Failures count by shuffle, so that one loss which takes many of a stage's inputs does not use up its attempts. */
  private fetchFailed(stage: Stage, { shuffleId, mapTaskIds, message }: FetchFailure): void {
    this.endAttempt(stage, message);
    this.mapOutputs.removeAttempts(shuffleId, mapTaskIds);
    const failures = (stage.fetchFailures.get(shuffleId) ?? 0) + 1;
    stage.fetchFailures.set(shuffleId, failures);
    if (failures < this.settings['spark.stage.maxConsecutiveAttempts']) return this.graph.recheck(stage);
    const problem = `The input of ${stage.name} could not be read in ${failures} attempts`;
    this.abort(stage, new BrazierError('STAGE_FAILED', `${problem} (spark.stage.maxConsecutiveAttempts): ${message}`));
  }

  /** Notes what the stage makes from indeterminate shuffles, so that a rollback can find it. */
  private recordDerivedData(stage: Stage, nodes: PlanNode[], persisted: PlanNode[]): void {
    const indeterminateIds = (within: PlanNode[]) =>
      shufflesReadBy(within).flatMap((shuffle) => (isIndeterminate(shuffle) ? [shuffle.shuffleId] : []));
    stage.indeterminateInputs = indeterminateIds(nodes);
    if (stage.indeterminateInputs.length === 0) return;
    for (const shuffleId of stage.indeterminateInputs) this.derivedData.addReader(shuffleId, stage.shuffle?.shuffleId);
    for (const node of persisted.filter((each) => !this.cache.isFullyCached(each))) {
      for (const shuffleId of indeterminateIds(nodesOfStage(node))) this.derivedData.addPersisted(shuffleId, node);
    }
  }

  /** Discards everything made from an indeterminate shuffle that is about to be written again. */
  private rollBack(source: Stage, shuffleId: number): void {
    this.emit({ type: 'rolledBack', shuffleId });
    const { shuffleIds, cachedNodeIds } = this.derivedData.takeDescendants(shuffleId);
    for (const id of shuffleIds) {
      this.mapOutputs.removeShuffle(id);
      this.graph.ledgerOf(id)?.discardProvisional();
    }
    this.graph.recheck(source);
    const readers = [...this.graph.stages].filter((each) => each.indeterminateInputs.some((id) => shuffleIds.has(id)));
    for (const reader of readers) this.restart(reader, source);
    source.staleNodeIds.push(...cachedNodeIds);
    this.dropBlocks(cachedNodeIds);
  }

  /**
   * Starts a reader of a rolled-back shuffle from scratch, or fails its job if delivered results cannot be replaced.
   */
  private restart(stage: Stage, source: Stage): void {
    const { output } = stage;
    const cause = `The output of ${source.name} was lost, and a rerun may divide its records differently.`;
    if (output instanceof Job && output.hasResults && output.request.irrevocable) {
      const problem = `${cause} The finished tasks of ${stage.name} cannot be taken back.`;
      const error = new BrazierError('INDETERMINATE_STAGE', `${problem} Call checkpoint() on the RDD first.`);
      return this.endJob(output, { error });
    }
    if (stage.active) this.graph.recheck(stage);
    this.endAttempt(stage, cause);
    stage.accumulators.discardProvisional();
    if (output instanceof Job) output.resetResults();
  }

  private dropBlocks(nodeIds: number[]): void {
    for (const nodeId of nodeIds) {
      this.cache.remove(nodeId);
      this.emit({ type: 'dropBlocks', nodeId });
    }
  }

  private accumulate(stage: Stage, taskUpdates: TaskUpdates[]): void {
    for (const update of taskUpdates) this.emit({ type: 'accumulate', stageId: stage.id, ...update });
  }

  private abort(stage: Stage, error: Error): void {
    for (const job of [...stage.jobs]) this.endJob(job, { error });
  }

  private endAttempt(stage: Stage, failure?: string, cancelled?: boolean): void {
    if (!stage.active) return;
    const { attempt } = stage.active.data.plan;
    this.tasks.cancel(stage.active);
    stage.active = undefined;
    this.publish({ type: 'stageEnded', stageId: stage.id, attempt, failure, cancelled });
  }

  private endJob(job: Job, failure?: JobFailure): void {
    const { jobId } = job.request;
    this.jobs.delete(jobId);
    const reason = failure ? messageOf(failure.error) : 'No job needs this stage any more.';
    const cancelsStages = failure ? failure.cancelled : true;
    for (const stage of this.graph.removeJob(job)) this.endAttempt(stage, reason, cancelsStages);
    this.publish({ type: 'jobEnded', jobId, error: failure && reportOf(failure.error), cancelled: failure?.cancelled });
    this.emit({ type: 'endJob', jobId, failure });
  }

  private publish(event: EventBody): void {
    this.emit({ type: 'publish', event });
  }
}
