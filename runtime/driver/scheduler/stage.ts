import { formatSite, type CallSite } from '../../shared/closure/call-site.js';
import type { RddInfo, StageInfo } from '../events/events.js';
import type { PlanNode, ShuffleDependency } from '../../shared/plan/node.js';
import type { StagePlan } from '../../shared/plan/stage.js';
import type { AccumulatorLedger } from './accumulator-ledger.js';
import type { StageDependencies } from './flatten-unions.js';
import { stageNodeOf } from './lineage.js';
import type { JobRequest } from './protocol.js';
import type { TaskSetManager } from './task-set-manager.js';

export class Job {
  readonly stages = new Set<Stage>();
  /** Maps each partition whose result is still to come to its indexes in the request, which may name it twice. */
  readonly pendingResults = new Map<number, number[]>();
  hasResults = false;

  constructor(readonly request: JobRequest) {
    this.resetResults();
  }

  resetResults(): void {
    this.pendingResults.clear();
    for (const [index, partition] of this.request.partitions.entries()) {
      const earlierIndexes = this.pendingResults.get(partition) ?? [];
      this.pendingResults.set(partition, [...earlierIndexes, index]);
    }
    this.hasResults = false;
  }
}

/** A stage writes a shuffle, or gives a job its results. It exists while some job needs it. */
export class Stage {
  readonly jobs = new Set<Job>();
  /** These stages wait for this one. */
  readonly children = new Set<Stage>();
  /** Counts, for each shuffle id, the attempts that could not read it since the stage last succeeded. */
  readonly fetchFailures = new Map<number, number>();
  /** This is the attempt that now launches tasks, if any does. */
  active?: TaskSetManager;
  /** The stage's last attempt read the indeterminate shuffles with these ids. */
  indeterminateInputs: number[] = [];
  /** These persisted nodes were made from output of this stage that a rollback has discarded. */
  staleNodeIds: number[] = [];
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

  /** Names the stage in messages. */
  get name(): string {
    return `stage ${this.id} (${this.label.operator} at ${formatSite(this.label.site)})`;
  }

  /** The oldest job that needs it gives the stage its priority and its properties. */
  get firstJob(): JobRequest {
    return [...this.jobs].reduce((a, b) => (a.request.jobId < b.request.jobId ? a : b)).request;
  }

  planNextAttempt(taskSetId: number, nodes: StageDependencies): StagePlan {
    const { shuffle } = this;
    const attempt = this.attempts;
    this.attempts++;
    return {
      taskSetId,
      stageId: this.id,
      attempt,
      numPartitions: this.node.numPartitions,
      nodes: [...nodes].map(([node, dependencies]) => stageNodeOf(node, dependencies)),
      shuffle: shuffle && {
        shuffleId: shuffle.shuffleId,
        partitioner: shuffle.partitioner,
        combiner: shuffle.combiner,
      },
      properties: this.firstJob.properties,
      invocation: this.firstJob.invocation,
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
