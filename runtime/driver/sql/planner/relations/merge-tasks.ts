// Each task of a broadcast join builds its own hash table, so a large broadcast calls for fewer and larger tasks.
import { isDeepStrictEqual } from 'node:util';
import { MIB } from '../../../../shared/settings/units.js';
import type { PlanSettings } from './context.js';
import type { Relation, Task } from './relation.js';
import { evenSpans } from './task-sizes.js';

/** A smaller table is built in less time than a task takes to start. */
const MIN_BROADCAST_BYTES = 8 * MIB;
/** Building takes as long as reading and probing several times as many bytes. */
const BYTES_FOR_EACH_BROADCAST_BYTE = 32;
/** A task downloads its files, and is run again whole if it fails. */
const MAX_MERGED = 4;

/** Merges neighbouring tasks, if they differ only in the Parquet files that they read. No core is left without one. */
export function mergeTasksFor(broadcastBytes: number, relation: Relation, { cores }: PlanSettings): Relation {
  const { tasks, bytes } = relation;
  const wanted = Math.max(bytes / broadcastBytes / BYTES_FOR_EACH_BROADCAST_BYTE, tasks.length / MAX_MERGED);
  const count = Math.ceil(wanted / cores) * cores;
  if (broadcastBytes < MIN_BROADCAST_BYTES || count >= tasks.length) return relation;
  const scanAt = tasks[0].reads.findIndex(({ input }, at) => input.parquet?.canMerge && differOnlyAt(at, tasks));
  if (scanAt === -1) return relation;
  const equalSizes = tasks.map(() => 1);
  const merged = evenSpans(equalSizes, count).map(({ start, end }) => mergeAt(scanAt, tasks.slice(start, end)));
  return { ...relation, tasks: merged };
}

/** Tasks that all read the same part each have a copy of that table, from an earlier broadcast. */
function differOnlyAt(at: number, tasks: Task[]): boolean {
  const [first, second] = tasks;
  const withoutPart = ({ sql, reads }: Task) => ({ sql, input: reads[at]?.input, others: reads.toSpliced(at, 1) });
  const areAlike = tasks.every((task) => isDeepStrictEqual(withoutPart(task), withoutPart(first)));
  return areAlike && !isDeepStrictEqual(first.reads[at].part, second.reads[at].part);
}

function mergeAt(at: number, tasks: Task[]): Task {
  const [{ sql, reads }] = tasks;
  const part = tasks.flatMap((task) => task.reads[at].part as unknown[]);
  return { sql, reads: reads.with(at, { input: reads[at].input, part }) };
}
