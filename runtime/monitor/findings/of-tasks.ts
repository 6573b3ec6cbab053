import type { StageRecord } from '../status/stage.js';
import type { StatusStore } from '../status/store.js';
import type { Finding } from './finding.js';
import { garbage, spill } from './memory.js';
import { fewPartitions, manyPartitions } from './partitions.js';
import { skew, straggler } from './uneven.js';

/** What the tasks of one stage attempt show, so far. */
export function findingsOfTasks(stage: StageRecord, store: StatusStore, now = store.now): Finding[] {
  const observations = [
    skew(stage, () => store.stages) ?? straggler(stage, now),
    spill(stage),
    garbage(stage),
    fewPartitions(stage, now),
    manyPartitions(stage),
  ];
  return observations
    .filter((it) => it !== undefined)
    .map((it) => ({ ...it, stageId: stage.id, attempt: stage.attempt }));
}
