import { locateSegments, type SegmentsQuestion } from '../../shared/plan/segments.js';
import type { MapStatus, MapStatuses, ShuffleInput, ShuffleOutput } from '../../shared/plan/stage.js';
import { mergeKeyTypes } from '../../shared/values/key-types.js';
import type { StageData } from '../scheduler/protocol.js';

/** Tells executors about the shuffles that running stages read, and never more than their tasks need. */
export class StageInputs {
  private readonly byTaskSet = new Map<number, { mapStatuses: MapStatuses; shuffles: Map<number, ShuffleInput> }>();

  /** Gives what every executor of the stage gets. Its size does not depend on the number of reducers. */
  open({ plan: { taskSetId }, mapStatuses }: StageData): Map<number, ShuffleInput> {
    if (!this.byTaskSet.has(taskSetId)) {
      const shuffles = new Map([...mapStatuses].map(([shuffleId, output]) => [shuffleId, shuffleInputOf(output)]));
      this.byTaskSet.set(taskSetId, { mapStatuses, shuffles });
    }
    return this.byTaskSet.get(taskSetId)!.shuffles;
  }

  /** A stage closes after its last task has ended, so no task is left to get the error of a later question. */
  locate(question: SegmentsQuestion): Uint8Array {
    const { reducers, statuses } = this.byTaskSet.get(question.taskSetId)!.mapStatuses.get(question.shuffleId)!;
    // A task asks only if its ShuffleInput has outputs, so no status is missing.
    return locateSegments(statuses as MapStatus[], reducers, question);
  }

  close(taskSetId: number): void {
    this.byTaskSet.delete(taskSetId);
  }
}

function shuffleInputOf({ reducers, statuses }: ShuffleOutput): ShuffleInput {
  const keyTypes = mergeKeyTypes(statuses.map((status) => status?.keyTypes));
  if (!statuses.every((status) => status !== undefined)) return { reducers, keyTypes };
  return { reducers, keyTypes, outputs: statuses.map(({ taskId, bytes, overflow }) => ({ taskId, bytes, overflow })) };
}
