import type { CallSite } from '../closure/call-site.js';
import type { RddInfo } from '../monitor/events.js';
import type { PlanNode, ShuffleDependency } from '../plan/node.js';
import type { JobRequest } from './protocol.js';
import type { TaskSetManager } from './task-set-manager.js';

export interface Job extends JobRequest {
  /** By partition, the place in the request of each result that is still to come. */
  awaited: Map<number, number>;
  stages: Set<Stage>;
}

/** Writes a shuffle, or gives a job its results. It exists while some job needs it. */
export class Stage {
  readonly jobs = new Set<Job>();
  /** The stages that wait for this one. */
  readonly children = new Set<Stage>();
  /** The attempt that launches tasks. */
  active?: TaskSetManager;
  attempts = 0;
  failedAttempts = 0;

  constructor(
    readonly id: number,
    readonly node: PlanNode,
    readonly label: { operator: string; site: CallSite },
    readonly output: ShuffleDependency | Job,
  ) {}

  get shuffle(): ShuffleDependency | undefined {
    return 'shuffleId' in this.output ? this.output : undefined;
  }
}

export function rddInfoOf({ id, operator, name, site, numPartitions, storageLevel, dependencies }: PlanNode): RddInfo {
  return {
    id,
    operator,
    name,
    site,
    numPartitions,
    storageLevel,
    parentIds: dependencies.map(({ parent }) => parent.id),
  };
}
