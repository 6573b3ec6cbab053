import { ShuffleSkew } from '../records/shuffle-skew.js';
import type { StageRecord } from '../records/stage.js';

/** This is what the map stages said of the shuffles that a stage reads. */
export interface ShuffleInput {
  records: number;
  skew: ShuffleSkew;
  /** Each task reads the shuffles' partition of its own number. A union or a `coalesce` numbers them anew. */
  isAligned: boolean;
}

export interface KnownStages {
  readonly stages: StageRecord[];
  attemptsOf(stageId: number): StageRecord[];
}

export function shuffleInputOf(stage: StageRecord, known: KnownStages): ShuffleInput {
  const writers = new Set(stage.parentIds.map((id) => writerOf(known.attemptsOf(id), known)));
  const skew = new ShuffleSkew();
  let records = 0;
  for (const writer of writers) {
    if (!writer) continue;
    records += writer.totals.shuffleWriteRecords;
    if (writer.shuffleSkew) skew.merge(writer.shuffleSkew);
  }
  const { rdds, numRdds } = stage;
  const isAligned =
    rdds.length === numRdds && rdds.every(({ numPartitions }) => numPartitions === rdds[0].numPartitions);
  return { records, skew, isAligned };
}

/** Gives the attempt that wrote the most, since a retry writes only what was lost. */
function writerOf(attempts: StageRecord[], known: KnownStages): StageRecord | undefined {
  const ran = attempts.some(({ completed }) => completed > 0) ? attempts : earlierAttemptsOf(attempts[0], known);
  return ran.toSorted((a, b) => b.completed - a.completed).at(0);
}

/** A skipped stage ran in an earlier job, under another id. Two shuffles of one RDD cannot be told apart. */
function earlierAttemptsOf(skipped: StageRecord | undefined, known: KnownStages): StageRecord[] {
  const rddId = skipped?.rdds[0]?.id;
  const earlier = known.stages.filter(({ rdds, totals }) => rdds[0]?.id === rddId && totals.shuffleWriteRecords > 0);
  return new Set(earlier.map(({ id }) => id)).size === 1 ? earlier : [];
}
