// The schedulers take events and give commands. They do no I/O and read no clock.
import type { CallSite } from '../../shared/closure/call-site.js';
import type { EventBody } from '../events/events.js';
import type { Invocation } from '../../shared/plan/invocation.js';
import type { PlanNode, ShuffleDependency } from '../../shared/plan/node.js';
import type {
  AccumulatorUpdate,
  MapStatuses,
  StagePlan,
  Task,
  TaskMetrics,
  TaskOutcome,
} from '../../shared/plan/stage.js';
import type { BlockUpdate, Registration } from '../../shared/rpc/messages.js';

export interface JobRequest {
  jobId: number;
  /** The job's result is this node's records. */
  node: PlanNode;
  partitions: number[];
  action: string;
  site: CallSite;
  /** These are Spark's local properties, such as the job's group, description and pool. */
  properties: Record<string, string>;
  invocation?: Invocation;
  /** If this is set, a result that was delivered cannot be replaced by a later one. */
  irrevocable: boolean;
}

export type SchedulerEvent =
  | { type: 'jobSubmitted'; job: JobRequest }
  /** The program no longer wants the job. */
  | { type: 'jobCancelled'; jobId: number; error: unknown }
  /** The job cannot go on, for a cause outside the schedulers. */
  | { type: 'jobFailed'; jobId: number; error: unknown }
  | { type: 'executorAdded'; executor: Registration }
  | { type: 'executorLeaving'; executorId: string }
  | { type: 'executorLost'; executorId: string; reason: string }
  | { type: 'taskEnded'; taskId: number; outcome: TaskOutcome; metrics: TaskMetrics }
  | { type: 'blockUpdated'; update: BlockUpdate }
  | { type: 'unpersisted'; nodeId: number }
  /** The program no longer holds anything that reads the shuffle. */
  | { type: 'shuffleDropped'; shuffleId: number }
  | { type: 'timePassed' };

/** A stage attempt's tasks run this plan, on the map output that was there when the attempt began. */
export interface StageData {
  plan: StagePlan;
  mapStatuses: MapStatuses;
}

export type Command =
  | { type: 'launch'; executorId: string; task: Task; stage: StageData }
  | { type: 'kill'; executorId: string; taskId: number }
  /** No task of the attempt runs any more, and none will. */
  | { type: 'closeStage'; taskSetId: number }
  /** `index` is the partition's place in the request. Unless the job is irrevocable, a later result may replace it. */
  | { type: 'deliverResult'; jobId: number; index: number; frames: Uint8Array }
  /** This is given once for each partition of a stage, whatever is retried. */
  | { type: 'accumulate'; stageId: number; taskId: number; updates: AccumulatorUpdate[] }
  | { type: 'endJob'; jobId: number; failure?: { error: unknown } }
  /** Tasks are about to store this shuffle and these persisted nodes, perhaps not for the first time. */
  | { type: 'storing'; shuffle?: ShuffleDependency; persisted: PlanNode[] }
  /** The node's cached blocks were made from input that has since changed. */
  | { type: 'dropBlocks'; nodeId: number }
  /** An indeterminate shuffle that was already read is about to be written again. */
  | { type: 'rolledBack'; shuffleId: number }
  /** If the scheduler learnt of the event late, `ago` says how many milliseconds ago it happened. */
  | { type: 'publish'; event: EventBody; ago?: number };

export type Emit = (command: Command) => void;
