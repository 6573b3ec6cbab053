// Puts a query's plan together with the stages that ran it.
import type { FragmentInfo, StepInfo } from '../../events/query-events.js';
import type { QueryRecord } from '../records/query.js';
import type { StageRecord } from '../records/stage.js';
import type { Metric } from '../records/totals.js';
import type { StatusStore } from '../store/status-store.js';

/** This is one part of a query, with every stage attempt that ran it. */
export interface QueryStage {
  /** This is the id of its last RDD. */
  id: number;
  parentIds: number[];
  /** The last fragment comes first. There is none in a stage of an RDD that the query reads. */
  fragments: FragmentInfo[];
  /** There is none if the part never ran, or if the store has forgotten its stages. */
  attempts: StageRecord[];
}

export function stagesOfQuery(query: QueryRecord, store: StatusStore): QueryStage[] {
  const all = [...query.stageIds].flatMap((id) => store.attemptsOf(id));
  const mapStageIds = new Set(all.flatMap(({ parentIds }) => parentIds));
  const parts = new Map<number, QueryStage>();
  for (const stage of all.filter(({ submitted }) => submitted !== undefined)) {
    const fragments = stage.rdds.flatMap(({ id }) => query.fragments.get(id) ?? []);
    // The job that runs an exchange ends with a task that does nothing.
    if (fragments.length === 0 && !mapStageIds.has(stage.id)) continue;
    const { id } = stage.rdds[0];
    const parentIds = stage.rdds.flatMap((rdd) => rdd.parentIds).filter((parentId) => parentId !== id);
    if (!parts.has(id)) parts.set(id, { id, parentIds, fragments, attempts: [] });
    parts.get(id)!.attempts.push(stage);
  }
  const placed = new Set([...parts.values()].flatMap(({ fragments }) => fragments));
  for (const fragment of query.fragments.values()) {
    if (placed.has(fragment)) continue;
    const parentIds = fragment.steps.flatMap(({ source }) => source ?? []);
    parts.set(fragment.rddId, { id: fragment.rddId, parentIds, fragments: [fragment], attempts: [] });
  }
  const startOf = ({ attempts }: QueryStage) => attempts[0]?.id ?? Number.MAX_SAFE_INTEGER;
  return [...parts.values()].sort((a, b) => startOf(a) - startOf(b));
}

export function totalOf({ attempts }: QueryStage, metric: Metric | 'taskTime' | 'succeeded'): number {
  return attempts.reduce((sum, { totals }) => sum + totals[metric], 0);
}

export function elapsedIn({ attempts }: QueryStage, now: number): number {
  return attempts.reduce((sum, { submitted = now, ended = now }) => sum + ended - submitted, 0);
}

/** Gives what a stage has made so far, or nothing if its rows go on into the steps of an RDD. */
export function outputOf(stage: QueryStage): { verb: string; rows: number; bytes: number } | undefined {
  const of = (verb: string, rows: Metric, bytes: Metric) => ({
    verb,
    rows: totalOf(stage, rows),
    bytes: totalOf(stage, bytes),
  });
  const [last] = stage.fragments;
  if (stage.attempts.length === 0) return undefined;
  if (last?.output === 'exchange' || totalOf(stage, 'shuffleWriteBytes') > 0) {
    return of('Shuffled', 'shuffleWriteRecords', 'shuffleWriteBytes');
  }
  if (last?.output === 'sink') return of('Saved', 'outputRecords', 'outputBytes');
  return last?.output === 'rows' ? of('Returned', 'resultRecords', 'resultSize') : undefined;
}

export function stepsOf({ fragments }: QueryStage): StepInfo[] {
  return fragments.flatMap(({ steps }) => steps);
}

/** Writes the plan as it ran, one fragment after another, with each step above its inputs. */
export function planTextOf(stages: QueryStage[]): string {
  const textOf = (stage: QueryStage) => {
    const title = stage.attempts.length > 0 ? `Stage ${stage.attempts[0].id}` : 'No stage';
    return [title, ...stepsOf(stage).map(({ text, depth }) => `${'  '.repeat(depth + 1)}${text}`)].join('\n');
  };
  return stages
    .filter(({ fragments }) => fragments.length > 0)
    .map(textOf)
    .join('\n\n');
}
