import type { StageInfo } from '../events/events.js';
import type { PlanNode, ShuffleDependency } from '../../shared/plan/node.js';
import { AccumulatorLedger } from './accumulator-ledger.js';
import type { CacheTracker } from './cache-tracker.js';
import { nodesOfStage, shufflesReadBy } from './lineage.js';
import type { MapOutputTracker } from './map-output-tracker.js';
import { Stage, type Job } from './stage.js';

/** Holds the stages that running jobs need, and knows which of them waits for which. */
export class StageGraph {
  readonly stages = new Set<Stage>();
  private readonly byShuffleId = new Map<number, Stage>();
  /** A shuffle's ledger outlives its stage, because a later job may have to rerun it. */
  private readonly ledgers = new Map<number, AccumulatorLedger>();
  /** These stages may have become runnable, or may have lost a parent's output. */
  private readonly toRecheck = new Set<Stage>();
  private nextStageId = 0;

  constructor(
    private readonly mapOutputs: MapOutputTracker,
    private readonly cache: CacheTracker,
  ) {}

  /** Attaches the job to its last stage, to all missing stages before it, and to their finished parents. */
  addJob(job: Job): void {
    const firstId = this.nextStageId;
    const last = this.add(job, new AccumulatorLedger());
    this.attachToJob(last, job);
    this.toRecheck.add(last);
    const needed = new Set([last]);
    for (const stage of needed) {
      if (stage.active) continue;
      const missing = this.waitForMissingParents(stage);
      for (const parent of missing) needed.add(parent);
    }
    // The new stages were found from the last backwards. They are renumbered, since Spark numbers parents first.
    const parents = [...job.stages]
      .filter(({ id }) => id > firstId)
      .sort((a, b) => a.shuffle!.shuffleId - b.shuffle!.shuffleId);
    for (const [offset, stage] of [...parents, last].entries()) stage.id = firstId + offset;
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

  /** Marks a stage that may have become runnable, or may have lost a parent's output. */
  recheck(stage: Stage): void {
    this.toRecheck.add(stage);
  }

  recheckChildren(stage: Stage): void {
    for (const child of stage.children) this.toRecheck.add(child);
    stage.children.clear();
  }

  /** Returns one runnable stage at a time, since starting a stage can invalidate the input of another. */
  nextRunnable(): Stage | undefined {
    if (this.toRecheck.size === 0) return undefined;
    for (const stage of this.toRecheck) {
      this.toRecheck.delete(stage);
      if (stage.jobs.size === 0 || stage.active || this.isComplete(stage)) continue;
      const missing = this.waitForMissingParents(stage);
      if (missing.length === 0) return stage;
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
  private waitForMissingParents(stage: Stage): Stage[] {
    const missing: Stage[] = [];
    for (const shuffle of this.shufflesNeededBy(stage)) {
      const parent = this.stageOf(shuffle);
      const linksBefore = parent.jobs.size + parent.children.size;
      for (const job of stage.jobs) this.attachToJob(parent, job);
      if (this.isComplete(parent)) continue;
      parent.children.add(stage);
      if (parent.jobs.size + parent.children.size > linksBefore) this.toRecheck.add(parent);
      missing.push(parent);
    }
    return missing;
  }

  /**
   * Lists the shuffles that the stage must read. One behind a fully cached node is left out, unless a task has failed
   * to fetch it, which shows that the cache did not serve.
   */
  private shufflesNeededBy(stage: Stage): ShuffleDependency[] {
    const isCached = (node: PlanNode) => this.cache.isFullyCached(node);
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
    const id = this.nextStageId;
    this.nextStageId++;
    const stage = new Stage(id, output, ledger);
    this.stages.add(stage);
    return stage;
  }

  private attachToJob(stage: Stage, job: Job): void {
    job.stages.add(stage);
    stage.jobs.add(job);
  }
}
