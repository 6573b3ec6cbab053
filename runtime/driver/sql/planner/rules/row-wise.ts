// These operators need no other rows, so they stay in the tasks of their input.
import { stemOf, unique } from '../../operators/names.js';
import type { Filter, Lateral, Project, Sample } from '../../operators/operator.js';
import { inEachTask, select, type Relation } from '../relations/relation.js';
import { aliasList, selectList } from '../relations/sql-text.js';

const MAX_SEED = 2 ** 31;

export function planFilter({ columns, condition }: Filter, input: Relation): Relation {
  return inEachTask(input, {
    text: `Filter ${condition.sql}`,
    columns,
    sql: (from) => `SELECT ${selectList(columns)} FROM ${from} WHERE ${condition.sql}`,
    evaluates: [condition],
  });
}

export function planProject({ columns, computed, unnests, description }: Project, input: Relation): Relation {
  if (computed.length === 0) return select(input, columns);
  const all = unique([...columns, ...computed.map(({ name }) => name)]);
  const projected = inEachTask(input, {
    text: description ?? `${unnests ? 'Unnest' : 'Compute'} ${computed.map(({ sql }) => sql).join(', ')}`,
    columns: all,
    sql: (from) => `SELECT ${selectList(all, computed)} FROM ${from}`,
    evaluates: computed,
  });
  return all.length === columns.length ? projected : select(projected, columns);
}

export function planLateral({ columns, call, made }: Lateral, input: Relation): Relation {
  const joined = inEachTask(input, {
    text: `Call ${stemOf(made[0])} for each row`,
    columns,
    sql: (from) => `SELECT ${selectList(columns)} FROM ${from} CROSS JOIN ${call.sql}${aliasList(made)}`,
    evaluates: [call],
  });
  return { ...joined, isSorted: false };
}

export function planSample({ columns, percent, method, seed }: Sample, input: Relation): Relation {
  const sampled = inEachTask(input, {
    text: `Sample ${percent}%`,
    columns,
    sql(from, taskIndex) {
      // With one seed for all, every task would pick the rows at the same places.
      const options = seed === undefined ? method : `${method}, ${(seed + taskIndex) % MAX_SEED}`;
      return `SELECT * FROM ${from} USING SAMPLE ${percent} PERCENT (${options})`;
    },
  });
  return { ...sampled, isRepeatable: false };
}
