// If the files of both sides are in the order of a key, each task reads one range of it from both, and no row moves.
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { stemOf } from '../../operators/names.js';
import type { Join, JoinKey, Operator, Scan } from '../../operators/operator.js';
import type { KeyedRowGroups } from '../../query/file-table.js';
import type { Stages } from '../relations/context.js';
import { boundsFor, conditionOf, rowGroupsByRange } from '../relations/key-ranges.js';
import { inEachTask, type Relation } from '../relations/relation.js';
import { taskCountFor } from '../relations/task-sizes.js';
import type { Side, Sides } from './join-sides.js';

/** With fewer, the row groups on the edges would be too large a part of what a task reads. */
const MIN_ROW_GROUPS_IN_TASK = 4;

/** Gives both sides with one task for each range of some key, or undefined if their files do not allow that. */
export function readByKeyRanges(join: Join, keys: JoinKey[], sides: Sides<Relation>, stages: Stages) {
  const { settings } = stages;
  // The rows on the edge of two ranges are computed twice, and so must come out the same.
  if (!sides.left.isRepeatable || !sides.right.isRepeatable) return undefined;
  for (const key of keys) {
    const rowGroupsOf = (side: Side) => {
      const scan = scanOf(join[side], key[side]);
      return scan && stages.rowGroupsOf(scan, key[side]);
    };
    const [left, right] = [rowGroupsOf('left'), rowGroupsOf('right')];
    if (!left || !right) continue;
    const spans = [...left.spans, ...right.spans];
    const wanted = taskCountFor(sides.left.bytes + sides.right.bytes, settings);
    const count = Math.min(wanted, Math.floor(spans.length / MIN_ROW_GROUPS_IN_TASK));
    const bounds = count >= settings.cores ? boundsFor(spans, count) : undefined;
    if (!bounds) continue;
    return {
      left: readRanges(sides.left, key.left, left, bounds),
      right: readRanges(sides.right, key.right, right, bounds),
    };
  }
  return undefined;
}

/** Finds the scan that gives the column, if only filters and projections stand between. */
function scanOf(operator: Operator, column: string): Scan | undefined {
  if (operator.kind === 'scan') return operator.columns.includes(column) ? operator : undefined;
  const isComputed = operator.kind === 'project' && operator.computed.some(({ name }) => name === column);
  const passesColumnOn = operator.kind === 'filter' || (operator.kind === 'project' && !isComputed);
  return passesColumnOn ? scanOf(operator.input, column) : undefined;
}

function readRanges(side: Relation, key: string, { spans, splitOf }: KeyedRowGroups, bounds: bigint[]): Relation {
  const [{ sql, reads }] = side.tasks;
  const splits = rowGroupsByRange(spans, bounds).map(splitOf);
  const tasks = splits.map((part) => ({ sql, reads: [{ input: reads[0].input, part }] }));
  return inEachTask(
    { ...side, tasks },
    {
      text: `Keep one of ${tasks.length} ranges of ${stemOf(key)}`,
      columns: side.columns,
      sql: (from, range) => `SELECT * FROM ${from} WHERE ${conditionOf(quoteName(key), range, bounds)}`,
    },
  );
}
