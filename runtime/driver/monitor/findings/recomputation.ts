import { formatSite } from '../../../shared/closure/call-site.js';
import type { RddInfo } from '../../events/events.js';
import { formatDuration } from '../../../shared/format.js';
import type { StageRecord } from '../records/stage.js';
import { rddName, type StorageStatus } from '../records/storage.js';
import type { Finding } from './finding.js';

const MAX_REMEMBERED = 5000;
const MAX_REPEATS = 100;
/** A cache is not advised unless the repeating stages ran tasks for at least this long. */
const MIN_REPEATED_MS = 200;
/** These sources have their records in memory already, or make them at no cost. */
const CHEAP_SOURCES = new Set(['parallelize', 'range', 'emptyRDD']);
/** These actions stop reading as soon as they have enough. */
const PARTIAL_ACTIONS = new Set(['first', 'take', 'isEmpty']);

interface Repeat {
  rdd: RddInfo;
  times: number;
  firstStageId: number;
  stageId: number;
  runTime: number;
  cores: number;
}

/** Notices an RDD that is not cached and that several stages computed in full. */
export class Recomputation {
  /** Maps an RDD's id to the stage that first computed it. */
  private readonly computedBy = new Map<number, number>();
  private readonly computing = new Map<StageRecord, RddInfo[]>();
  private readonly repeats = new Map<number, Repeat>();

  constructor(private readonly storage: StorageStatus) {}

  get findings(): Finding[] {
    return [...this.repeats.values()].filter(({ runTime }) => runTime >= MIN_REPEATED_MS).map(findingOf);
  }

  /** What a stage computes depends on what was cached when it began. */
  stageSubmitted(stage: StageRecord): void {
    const [last] = stage.rdds;
    if (stage.attempt > 0 || stage.numTasks !== last?.numPartitions) return;
    const byId = new Map(stage.rdds.map((rdd) => [rdd.id, rdd]));
    const reached = new Set([last]);
    for (const rdd of reached) {
      if (this.storage.rdds.has(rdd.id)) continue;
      for (const id of rdd.parentIds) if (byId.has(id)) reached.add(byId.get(id)!);
    }
    const uncached = [...reached].filter((rdd) => rdd.storageLevel === 'NONE' && !CHEAP_SOURCES.has(rdd.operator));
    this.computing.set(stage, uncached);
  }

  stageEnded(stage: StageRecord): void {
    const rdds = this.computing.get(stage);
    this.computing.delete(stage);
    if (!rdds || stage.status !== 'COMPLETE' || PARTIAL_ACTIONS.has(stage.operator)) return;
    // Only the RDD nearest the stage's end is reported, since caching it spares all before it.
    const repeated = rdds.find(({ id }) => this.computedBy.has(id));
    if (repeated) this.noteRepeat(repeated, stage);
    for (const { id } of rdds) if (!this.computedBy.has(id)) this.computedBy.set(id, stage.id);
    keepNewest(this.computedBy, MAX_REMEMBERED);
  }

  private noteRepeat(rdd: RddInfo, { id: stageId, totals, cores }: StageRecord): void {
    const { times = 1, runTime = 0 } = this.repeats.get(rdd.id) ?? {};
    const firstStageId = this.computedBy.get(rdd.id)!;
    this.repeats.set(rdd.id, {
      rdd,
      times: times + 1,
      firstStageId,
      stageId,
      runTime: runTime + totals.runTime,
      cores,
    });
    keepNewest(this.repeats, MAX_REPEATS);
  }
}

/**
 * Drops the older half of a full Map. Dropping one at a time is slow, as deleted keys pile up before the oldest one.
 */
function keepNewest(entries: Map<number, unknown>, limit: number): void {
  if (entries.size <= limit) return;
  for (const id of [...entries.keys()].slice(0, -limit / 2)) entries.delete(id);
}

function findingOf({ rdd, times, firstStageId, stageId, runTime, cores }: Repeat): Finding {
  const when =
    times === 2 ? `twice, in stages ${firstStageId} and ${stageId}` : `${times} times, last in stage ${stageId}`;
  return {
    kind: 'recomputed',
    title: 'Computed more than once',
    evidence: `RDD ${rdd.id} (${rddName(rdd)} at ${formatSite(rdd.site)}) was computed ${when}. The stages that repeated it ran tasks for ${formatDuration(runTime)}.`,
    remedy: 'Call `cache()` on it before its first action, or `persist(StorageLevel.MEMORY_AND_DISK)` if it is large.',
    stageId,
    attempt: 0,
    cost: runTime / Math.max(1, cores),
  };
}
