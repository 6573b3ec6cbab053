/** A finding is a likely reason why a stage is slow, in plain words. Code in `remedy` stands between backticks. */
export interface Finding {
  kind: 'skew' | 'straggler' | 'spill' | 'overflow' | 'garbage' | 'fewPartitions' | 'manyPartitions' | 'recomputed';
  title: string;
  evidence: string;
  remedy: string;
  stageId: number;
  attempt: number;
  /** Findings are ranked by this rough guess of the milliseconds lost. */
  cost: number;
}

export type StageFinding = Omit<Finding, 'stageId' | 'attempt'>;
