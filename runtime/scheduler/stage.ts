import { formatSite, type CallSite } from '../closure/call-site.js';
import type { RddInfo, StageInfo } from '../monitor/events.js';
import type { PlanNode, ShuffleDependency } from '../plan/node.js';
import type { StagePlan } from '../plan/stage.js';
import type { AccumulatorLedger } from './accumulator-ledger.js';
import { stageNodeOf } from './lineage.js';
import type { JobRequest } from './protocol.js';
import type { TaskSetManager } from './task-set-manager.js';

export class Job {
  readonly stages = new Set<Stage>();
  /** By partition, its places in the request, for the results that are still to come. */
  readonly awaited = new Map<number, number[]>();
  hasResults = false;

  constructor(readonly request: JobRequest) {
    this.awaitAll();
  }

  awaitAll(): void {
    const { awaited } = this;
    awaited.clear();
    this.request.partitions.forEach((each, index) => awaited.set(each, [...(awaited.get(each) ?? []), index]));
    this.hasResults = false;
  }
}

/** Writes a shuffle, or gives a job its results. It exists while some job needs it. */
export class Stage {
  readonly jobs = new Set<Job>();
  /** The stages that wait for this one. */
  readonly children = new Set<Stage>();
  /** By shuffle id, the attempts that could not read it since the stage last succeeded. */
  readonly fetchFailures = new Map<number, number>();
  /** The attempt that launches tasks. */
  active?: TaskSetManager;
  /** The ids of the indeterminate shuffles that its last attempt read. */
  indeterminateInputs: number[] = [];
  /** The persisted nodes that were made from its earlier output. */
  voidedNodeIds: number[] = [];
  private attempts = 0;

  constructor(
    public id: number,
    readonly output: ShuffleDependency | Job,
    readonly accumulators: AccumulatorLedger,
  ) {}

  get shuffle(): ShuffleDependency | undefined {
    return this.output instanceof Job ? undefined : this.output;
  }

  get node(): PlanNode {
    return this.output instanceof Job ? this.output.request.node : this.output.parent;
  }

  /** For messages. */
  get name(): string {
    return `stage ${this.id} (${this.label.operator} at ${formatSite(this.label.site)})`;
  }

  /** The oldest job that needs it gives the stage its priority and its properties. */
  get firstJob(): JobRequest {
    return [...this.jobs].reduce((a, b) => (a.request.jobId < b.request.jobId ? a : b)).request;
  }

  planNextAttempt(taskSetId: number, nodes: PlanNode[]): StagePlan {
    const { shuffle } = this;
    return {
      taskSetId,
      stageId: this.id,
      attempt: this.attempts++,
      numPartitions: this.node.numPartitions,
      nodes: nodes.map(stageNodeOf),
      shuffle: shuffle && {
        shuffleId: shuffle.shuffleId,
        partitioner: shuffle.partitioner,
        combiner: shuffle.combiner,
      },
      properties: this.firstJob.properties,
    };
  }

  info(nodes: PlanNode[], parentIds: number[]): StageInfo {
    const { operator, site } = this.label;
    const { numPartitions } = this.node;
    return { stageId: this.id, operator, site, numPartitions, parentIds, rdds: nodes.map(rddInfoOf) };
  }

  private get label(): { operator: string; site: CallSite } {
    const { output } = this;
    return output instanceof Job ? { operator: output.request.action, site: output.request.site } : output.parent;
  }
}

function rddInfoOf({ id, operator, name, site, numPartitions, storageLevel, dependencies }: PlanNode): RddInfo {
  const parentIds = dependencies.map(({ parent }) => parent.id);
  return { id, operator, name, site, numPartitions, storageLevel, parentIds };
}
