// A union runs the tasks of all its branches. INTERSECT and EXCEPT hash every branch by the whole row.
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { SetOperation } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import { bucketSizes, gather } from '../relations/exchange.js';
import { isHashable, readHashed, storeByHash } from '../relations/hashing.js';
import { rename, select, sideBySide, sum, type Relation } from '../relations/relation.js';
import { bucketCountFor, spansBySize } from '../relations/task-sizes.js';

export async function planSetOperation(operation: SetOperation, inputs: Relation[], stages: Stages): Promise<Relation> {
  const { operator, columns } = operation;
  const combine = (branches: Relation[]) =>
    sideBySide(branches, { text: operator, columns, sql: (froms) => froms.join(` ${operator} `) });
  const renamed = inputs.map((input, index) => rename(input, operation.branches[index].columns, columns));

  // Branches that never meet in one task must still agree on their types.
  const fields = await stages.fieldsOf(combine(renamed.map((branch) => ({ ...branch, tasks: [branch.tasks[0]] }))));
  const casts = columns.map((name, index) => ({ name, sql: `CAST(${quoteName(name)} AS ${fields[index].type})` }));
  const branches = renamed.map((branch) => select(branch, columns, casts));
  if (operator === 'UNION ALL') return unionOf(branches, columns);

  const keys = columns.filter((_, index) => isHashable(fields[index].type));
  if (keys.length === 0 || branches.every(({ tasks }) => tasks.length === 1)) {
    return combine(await Promise.all(branches.map((branch) => gather(branch, stages, operator))));
  }
  const count = bucketCountFor(sum(branches.map(({ bytes }) => bytes)), stages.settings);
  const exchanges = await Promise.all(branches.map((branch) => storeByHash(branch, keys, count, stages)));
  const spans = spansBySize(bucketSizes(...exchanges), stages.settings);
  const hashed = exchanges.map((exchange) => readHashed(exchange, keys, spans));
  return { ...combine(hashed), layout: hashed[0].layout };
}

function unionOf(branches: Relation[], columns: string[]): Relation {
  return {
    tasks: branches.flatMap(({ tasks }) => tasks),
    columns,
    bytes: sum(branches.map(({ bytes }) => bytes)),
    isSorted: false,
    isRepeatable: branches.every(({ isRepeatable }) => isRepeatable),
    step: { text: 'Union', inputs: branches.map(({ step }) => step) },
  };
}
