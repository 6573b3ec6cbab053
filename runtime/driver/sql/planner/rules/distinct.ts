import { stemOf } from '../../operators/names.js';
import type { Distinct } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import { groupRows } from '../relations/hashing.js';
import { inEachTask, isGroupedBy, select, type Relation } from '../relations/relation.js';
import { nameList, orderBy } from '../relations/sql-text.js';
import { hasMostlyDistinctKeys } from './distinct-keys.js';

/** Each task drops its own duplicates first, so that fewer rows move. */
export async function planDistinct(distinct: Distinct, input: Relation, stages: Stages): Promise<Relation> {
  let rows = input;
  if (!isGroupedBy(input, distinct.keys)) {
    const savesLittle = await hasMostlyDistinctKeys(input, distinct.keys, stages);
    const moved = savesLittle ? input : dropDuplicates(distinct, input, 'Partial distinct');
    rows = await groupRows(moved, distinct.keys, 'its keys', stages);
  }
  return select(dropDuplicates(distinct, rows, 'Distinct'), distinct.columns);
}

function dropDuplicates({ keys, order }: Distinct, input: Relation, text: string): Relation {
  const result = inEachTask(input, {
    text: `${text} by ${keys.map(stemOf).join(', ')}`,
    columns: input.columns,
    sql: (from) => `SELECT DISTINCT ON (${nameList(keys)}) * FROM ${from}${orderBy(order)}`,
  });
  const picksARow = input.columns.some((column) => !keys.includes(column));
  return { ...result, isSorted: false, isRepeatable: result.isRepeatable && !picksARow };
}
