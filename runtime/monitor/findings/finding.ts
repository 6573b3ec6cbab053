/** A likely reason for slowness, in plain words. Code in `remedy` stands between backticks. */
export interface Finding {
  kind: 'skew' | 'straggler' | 'spill' | 'garbage' | 'fewPartitions' | 'manyPartitions' | 'recomputed';
  title: string;
  evidence: string;
  remedy: string;
  stageId: number;
  attempt: number;
  /** A rough guess of the milliseconds lost, by which findings are ranked. */
  cost: number;
}

export type Observation = Omit<Finding, 'stageId' | 'attempt'>;
