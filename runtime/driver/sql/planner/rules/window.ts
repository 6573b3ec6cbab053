import { stemOf } from '../../operators/names.js';
import type { Window } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import { groupRows } from '../relations/hashing.js';
import { inEachTask, type Relation } from '../relations/relation.js';
import { selectList } from '../relations/sql-text.js';

/** Each window partition is brought into one task. */
export async function planWindow({ keys, calls, columns }: Window, input: Relation, stages: Stages): Promise<Relation> {
  const grouped = await groupRows(input, keys, 'a window without PARTITION BY', stages);
  const by = keys.length === 0 ? '' : ` by ${keys.map(stemOf).join(', ')}`;
  const result = inEachTask(grouped, {
    text: `Window${by}: ${calls.map(({ name }) => stemOf(name)).join(', ')}`,
    columns,
    sql: (from) => `SELECT ${selectList(columns, calls)} FROM ${from}`,
  });
  // Rows that tie in the window's order may be numbered differently by a task that runs again.
  return { ...result, isSorted: false, isRepeatable: false };
}
