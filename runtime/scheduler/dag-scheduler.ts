import { formatSite } from '../closure/call-site.js';
import { BrazierError, reportOf } from '../errors.js';
import type { StageInfo } from '../monitor/events.js';
import type { ShuffleDependency } from '../plan/node.js';
import type { FetchFailure, MapStatus, TaskOutcome } from '../plan/stage.js';
import type { Settings } from '../settings/settings.js';
import { CacheTracker } from './cache-tracker.js';
import { inputsOfTask, nodesOfStage, shufflesReadBy, stageNodeOf } from './lineage.js';
import { MapOutputTracker } from './map-output-tracker.js';
import type { Emit, JobRequest, StageData } from './protocol.js';
import { rddInfoOf, Stage, type Job } from './stage.js';
import type { TaskScheduler } from './task-scheduler.js';

/** Cuts jobs into stages, runs each once its parents' output is there, and reruns what was lost. */
export class DAGScheduler {
  readonly cache = new CacheTracker();
  private readonly mapOutputs = new MapOutputTracker();
  private readonly jobs = new Map<number, Job>();
  private readonly shuffleStages = new Map<number, Stage>();
  /** By shuffle id, the map partitions whose accumulator updates were counted. */
  private readonly accumulated = new Map<number, Set<number>>();
  private nextStageId = 0;
  private nextTaskSetId = 0;

  constructor(
    private readonly settings: Settings,
    private readonly tasks: TaskScheduler,
    private readonly emit: Emit,
  ) {}

  submitJob(request: JobRequest): void {
    const { jobId, action, site, properties, partitions } = request;
    const job: Job = {
      ...request,
      awaited: new Map(partitions.map((each, index) => [each, index])),
      stages: new Set(),
    };
    this.jobs.set(jobId, job);
    const last = new Stage(this.nextStageId++, job.node, { operator: action, site }, job);
    const ready = this.needStages(last, [job]);
    const stages = [...job.stages].map((stage) => this.infoOf(stage));
    this.emit({ type: 'publish', event: { type: 'jobStarted', jobId, action, site, properties, stages } });
    if (partitions.length === 0) return this.endJob(job);
    for (const stage of ready) this.startAttempt(stage);
  }

  cancelJob(jobId: number, error: Error): void {
    const job = this.jobs.get(jobId);
    if (job) this.endJob(job, error);
  }

  executorLost(executorId: string): void {
    this.cache.removeExecutor(executorId);
    this.mapOutputs.removeExecutor(executorId);
  }

  /** Ties the stage and its missing ancestors to the jobs, and returns those that can start now. */
  private needStages(last: Stage, jobs: Job[]): Stage[] {
    const ready: Stage[] = [];
    const needed = new Set([last]);
    const tie = (stage: Stage) => {
      for (const job of jobs) {
        job.stages.add(stage);
        stage.jobs.add(job);
      }
    };
    for (const stage of needed) {
      tie(stage);
      let waits = false;
      for (const parent of this.parentsOf(stage)) {
        tie(parent);
        if (this.mapOutputs.isComplete(parent.shuffle!)) continue;
        waits = true;
        parent.children.add(stage);
        needed.add(parent);
      }
      if (!waits && !stage.active) ready.push(stage);
    }
    return ready;
  }

  private parentsOf(stage: Stage): Stage[] {
    const isCached = this.cache.isWhollyCached.bind(this.cache);
    const computed = nodesOfStage(stage.node, isCached).filter((node) => !isCached(node));
    return shufflesReadBy(computed).map((shuffle) => {
      if (!this.shuffleStages.has(shuffle.shuffleId)) {
        this.shuffleStages.set(
          shuffle.shuffleId,
          new Stage(this.nextStageId++, shuffle.parent, shuffle.parent, shuffle),
        );
      }
      return this.shuffleStages.get(shuffle.shuffleId)!;
    });
  }

  private resume(stage: Stage): void {
    if (stage.jobs.size === 0 || stage.active) return;
    for (const ready of this.needStages(stage, [...stage.jobs])) this.startAttempt(ready);
  }

  private startAttempt(stage: Stage): void {
    const { shuffle, node } = stage;
    const partitions = shuffle ? this.mapOutputs.missingPartitions(shuffle) : [...(stage.output as Job).awaited.keys()];
    const data = this.dataOf(stage);
    const jobIds = [...stage.jobs].map(({ jobId }) => jobId);
    const { attempt } = data.plan;
    const info = this.infoOf(stage);
    this.emit({
      type: 'publish',
      event: { type: 'stageSubmitted', stage: info, attempt, numTasks: partitions.length, jobIds },
    });
    const { taskSetId } = data.plan;
    const isActive = () => stage.active?.data.plan.taskSetId === taskSetId;
    stage.active = this.tasks.submit({
      data,
      partitions,
      name: `stage ${stage.id} (${stage.label.operator} at ${formatSite(stage.label.site)})`,
      inputsOf: (partition) => inputsOfTask(node, partition, this.cache),
      succeeded: (partition, taskId, outcome) => this.taskSucceeded(stage, partition, taskId, outcome),
      finished: () => this.attemptFinished(stage),
      fetchFailed: (failure) => isActive() && this.fetchFailed(stage, failure),
      aborted: (error) => this.abort(stage, error),
    });
  }

  private dataOf(stage: Stage): StageData {
    const nodes = nodesOfStage(stage.node);
    const [job] = stage.jobs;
    const { shuffle } = stage;
    const plan = {
      taskSetId: this.nextTaskSetId++,
      stageId: stage.id,
      attempt: stage.attempts++,
      numPartitions: stage.node.numPartitions,
      nodes: nodes.map(stageNodeOf),
      shuffle: shuffle && {
        shuffleId: shuffle.shuffleId,
        partitioner: shuffle.partitioner,
        combiner: shuffle.combiner,
      },
      properties: job.properties,
    };
    return {
      plan,
      mapStatuses: new Map(shufflesReadBy(nodes).map((read) => [read.shuffleId, this.mapOutputs.snapshot(read)])),
    };
  }

  private taskSucceeded(
    stage: Stage,
    partition: number,
    taskId: number,
    outcome: TaskOutcome & { kind: 'success' },
  ): void {
    const { output } = stage;
    const updates = outcome.accumulators;
    if (updates && (!stage.shuffle || this.isFirstSuccess(stage.shuffle, partition))) {
      this.emit({ type: 'accumulate', stageId: stage.id, taskId, updates });
    }
    if ('shuffleId' in output) return this.mapOutputs.register(output, partition, outcome.result as MapStatus);
    const index = output.awaited.get(partition)!;
    output.awaited.delete(partition);
    this.emit({ type: 'deliverResult', jobId: output.jobId, index, frames: outcome.result as Uint8Array });
  }

  private isFirstSuccess({ shuffleId }: ShuffleDependency, partition: number): boolean {
    const counted = this.accumulated.get(shuffleId) ?? new Set();
    if (counted.has(partition)) return false;
    this.accumulated.set(shuffleId, counted.add(partition));
    return true;
  }

  private attemptFinished(stage: Stage): void {
    this.endAttempt(stage);
    if (!stage.shuffle) return this.endJob(stage.output as Job);
    // An executor with overflow blocks may have been lost meanwhile.
    if (!this.mapOutputs.isComplete(stage.shuffle)) return this.resume(stage);
    stage.failedAttempts = 0;
    const children = [...stage.children];
    stage.children.clear();
    for (const child of children) this.resume(child);
  }

  private fetchFailed(stage: Stage, { shuffleId, mapTaskIds, message }: FetchFailure): void {
    this.endAttempt(stage, message);
    this.mapOutputs.removeAttempts(shuffleId, mapTaskIds);
    if (++stage.failedAttempts < this.settings['spark.stage.maxConsecutiveAttempts']) return this.resume(stage);
    const problem = `Stage ${stage.id} could not read its input in ${stage.failedAttempts} attempts: ${message}`;
    this.abort(stage, new BrazierError('STAGE_FAILED', problem));
  }

  private abort(stage: Stage, error: Error): void {
    for (const job of [...stage.jobs]) this.endJob(job, error);
  }

  private endAttempt(stage: Stage, failure?: string): void {
    if (!stage.active) return;
    const { attempt } = stage.active.data.plan;
    this.tasks.cancel(stage.active);
    stage.active = undefined;
    this.emit({ type: 'publish', event: { type: 'stageEnded', stageId: stage.id, attempt, failure } });
  }

  private endJob(job: Job, error?: Error): void {
    const { jobId } = job;
    this.jobs.delete(jobId);
    for (const stage of job.stages) {
      stage.jobs.delete(job);
      if (stage.jobs.size > 0) continue;
      this.endAttempt(stage, error?.message ?? 'No job needs this stage any more.');
      if (stage.shuffle) this.shuffleStages.delete(stage.shuffle.shuffleId);
    }
    this.emit({ type: 'publish', event: { type: 'jobEnded', jobId, error: error && reportOf(error) } });
    this.emit({ type: 'endJob', jobId, error });
  }

  private infoOf({ id, node, label }: Stage): StageInfo {
    const nodes = nodesOfStage(node);
    const parentIds = shufflesReadBy(nodes).flatMap(({ shuffleId }) => this.shuffleStages.get(shuffleId)?.id ?? []);
    const { operator, site } = label;
    return { stageId: id, operator, site, numPartitions: node.numPartitions, parentIds, rdds: nodes.map(rddInfoOf) };
  }
}
