import { formatCount, plural } from '../../shared/format.js';
import type { Logger } from '../../shared/log/logger.js';
import type { TaskMetrics } from '../../shared/plan/stage.js';
import type { SparkEvent } from '../events/events.js';

const CALL_METRICS = ['calls', 'retriedCalls', 'failedCalls', 'rejectedRecords', 'memoHits'] as const;

type CallCounts = Required<Pick<TaskMetrics, (typeof CALL_METRICS)[number]>>;

/** Logs, as a stage ends, how its calls of `mapAsync` and `mapBatchesAsync` went. All attempts of its tasks count. */
export class CallLog {
  private readonly countsByStage = new Map<number, CallCounts>();

  constructor(private readonly log: Logger) {}

  apply(event: SparkEvent): void {
    if (event.type === 'taskEnded') this.add(event.task.stageId, event.metrics);
    else if (event.type === 'stageEnded') this.report(event.stageId);
  }

  private add(stageId: number, metrics: TaskMetrics): void {
    if (!metrics.calls && !metrics.memoHits) return;
    const counts = { calls: 0, retriedCalls: 0, failedCalls: 0, rejectedRecords: 0, memoHits: 0 };
    for (const name of CALL_METRICS) {
      counts[name] = (this.countsByStage.get(stageId)?.[name] ?? 0) + (metrics[name] ?? 0);
    }
    this.countsByStage.set(stageId, counts);
  }

  private report(stageId: number): void {
    const counts = this.countsByStage.get(stageId);
    if (!counts) return;
    this.countsByStage.delete(stageId);
    const { calls, retriedCalls, failedCalls, rejectedRecords, memoHits } = counts;
    const retries = retriedCalls === 1 ? '1 was a retry' : `${formatCount(retriedCalls)} were retries`;
    const ofCalls = `${formatCount(failedCalls)} failed and ${retries}`;
    const summary = `The stage made ${plural(calls, 'call')}, of which ${ofCalls}, and had ${plural(memoHits, 'memo hit')}.`;
    if (rejectedRecords === 0) this.log.info(summary, { stage: stageId });
    else {
      this.log.warn(`${summary} onError gave the result of ${plural(rejectedRecords, 'record')}.`, { stage: stageId });
    }
  }
}
