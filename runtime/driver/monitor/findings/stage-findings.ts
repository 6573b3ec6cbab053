import type { StageRecord } from '../records/stage.js';
import type { Finding } from './finding.js';
import { findHeavyGc, findOverflow, findSpill } from './memory.js';
import { findTooFewPartitions, findTooManyPartitions } from './partitions.js';
import type { KnownStages } from './shuffle-input.js';
import { findSkew } from './skew.js';
import { findSlowTask, stragglerFinding } from './straggler.js';

/** Returns what the tasks of one stage attempt show so far. */
export function findingsOfStage(stage: StageRecord, known: KnownStages, now: number): Finding[] {
  const slow = findSlowTask(stage, now);
  const skew = findSkew(stage, known, now, slow);
  const findings = [
    skew ?? (slow && stragglerFinding(slow)),
    findSpill(stage, skew !== undefined),
    findOverflow(stage),
    findHeavyGc(stage),
    findTooFewPartitions(stage, now),
    findTooManyPartitions(stage),
  ];
  return findings
    .filter((finding) => finding !== undefined)
    .map((finding) => ({ ...finding, stageId: stage.id, attempt: stage.attempt }));
}
