import type { StageInfo } from '../monitor/events.js';
import type { PlanNode, ShuffleDependency } from '../plan/node.js';
import { AccumulatorLedger } from './accumulator-ledger.js';
import type { CacheTracker } from './cache-tracker.js';
import { nodesOfStage, shufflesReadBy } from './lineage.js';
import type { MapOutputTracker } from './map-output-tracker.js';
import { Stage, type Job } from './stage.js';

/** The stages that running jobs need, and which of them waits for which. */
export class StageGraph {
  readonly stages = new Set<Stage>();
  private readonly byShuffleId = new Map<number, Stage>();
  /** A shuffle's ledger outlives its stage, because a later job may have to rerun it. */
  private readonly ledgers = new Map<number, AccumulatorLedger>();
  /** The stages whose parents must be looked at again. */
  private readonly due = new Set<Stage>();
  private nextStageId = 0;

  constructor(
    private readonly mapOutputs: MapOutputTracker,
    private readonly cache: CacheTracker,
  ) {}

  /** Ties the job to its last stage, to all that are missing before it, and to their finished parents. */
  addJob(job: Job): void {
    const firstId = this.nextStageId;
    const last = this.add(job, new AccumulatorLedger());
    this.tie(last, job);
    this.due.add(last);
    const needed = new Set([last]);
    for (const stage of needed) {
      if (!stage.active) for (const parent of this.awaitParents(stage)) needed.add(parent);
    }
    // They were found from the last backwards, and Spark numbers parents first.
    const parents = [...job.stages]
      .filter(({ id }) => id > firstId)
      .sort((a, b) => a.shuffle!.shuffleId - b.shuffle!.shuffleId);
    [...parents, last].forEach((stage, i) => (stage.id = firstId + i));
  }

  /** Returns the stages that no job needs any more. */
  removeJob(job: Job): Stage[] {
    for (const stage of job.stages) stage.jobs.delete(job);
    const unneeded = [...job.stages].filter((stage) => stage.jobs.size === 0);
    for (const stage of unneeded) {
      this.stages.delete(stage);
      if (stage.shuffle) this.byShuffleId.delete(stage.shuffle.shuffleId);
    }
    for (const stage of job.stages) {
      for (const child of stage.children) if (child.jobs.size === 0) stage.children.delete(child);
    }
    return unneeded;
  }

  /** The stage may be able to run, or may have lost a parent. */
  review(stage: Stage): void {
    this.due.add(stage);
  }

  reviewChildren(stage: Stage): void {
    for (const child of stage.children) this.due.add(child);
    stage.children.clear();
  }

  /** One at a time, since starting a stage can void the input of another. */
  nextRunnable(): Stage | undefined {
    if (this.due.size === 0) return undefined;
    for (const stage of this.due) {
      this.due.delete(stage);
      if (stage.jobs.size === 0 || stage.active || this.isComplete(stage)) continue;
      if (this.awaitParents(stage).length === 0) return stage;
    }
    return undefined;
  }

  ledgerOf(shuffleId: number): AccumulatorLedger | undefined {
    return this.ledgers.get(shuffleId);
  }

  removeShuffle(shuffleId: number): void {
    this.ledgers.delete(shuffleId);
  }

  infoOf(stage: Stage, nodes = nodesOfStage(stage.node)): StageInfo {
    const parentIds = shufflesReadBy(nodes).flatMap(({ shuffleId }) => this.byShuffleId.get(shuffleId)?.id ?? []);
    return stage.info(nodes, parentIds);
  }

  private isComplete({ shuffle }: Stage): boolean {
    return shuffle !== undefined && this.mapOutputs.isComplete(shuffle);
  }

  /** Makes the stage wait for the parents whose output is missing, and returns them. */
  private awaitParents(stage: Stage): Stage[] {
    const missing: Stage[] = [];
    for (const shuffle of this.shufflesNeededBy(stage)) {
      const parent = this.stageOf(shuffle);
      const linksBefore = parent.jobs.size + parent.children.size;
      for (const job of stage.jobs) this.tie(parent, job);
      if (this.isComplete(parent)) continue;
      parent.children.add(stage);
      if (parent.jobs.size + parent.children.size > linksBefore) this.due.add(parent);
      missing.push(parent);
    }
    return missing;
  }

  /** Not those behind a cache, unless a task has tried to read them: then the cache did not serve. */
  private shufflesNeededBy(stage: Stage): ShuffleDependency[] {
    const isCached = (node: PlanNode) => this.cache.isWhollyCached(node);
    const needed = shufflesReadBy(nodesOfStage(stage.node, isCached).filter((node) => !isCached(node)));
    if (stage.fetchFailures.size === 0) return needed;
    const failed = shufflesReadBy(nodesOfStage(stage.node)).filter((each) => stage.fetchFailures.has(each.shuffleId));
    return [...new Set([...needed, ...failed])];
  }

  private stageOf(shuffle: ShuffleDependency): Stage {
    const { shuffleId } = shuffle;
    if (!this.ledgers.has(shuffleId)) this.ledgers.set(shuffleId, new AccumulatorLedger());
    if (!this.byShuffleId.has(shuffleId)) {
      this.byShuffleId.set(shuffleId, this.add(shuffle, this.ledgers.get(shuffleId)!));
    }
    return this.byShuffleId.get(shuffleId)!;
  }

  private add(output: Stage['output'], ledger: AccumulatorLedger): Stage {
    const stage = new Stage(this.nextStageId++, output, ledger);
    this.stages.add(stage);
    return stage;
  }

  private tie(stage: Stage, job: Job): void {
    job.stages.add(stage);
    stage.jobs.add(job);
  }
}
