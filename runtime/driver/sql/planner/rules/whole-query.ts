// What the planner does not know runs in one task, over all the rows of its inputs. That is slow and right.
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { WholeQuery } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import { gather } from '../relations/exchange.js';
import { rename, sum, type Relation } from '../relations/relation.js';
import { aliasList, selectList } from '../relations/sql-text.js';

export async function planWholeQuery(query: WholeQuery, inputs: Relation[], stages: Stages): Promise<Relation> {
  const renamed = inputs.map((input, index) => rename(input, query.inputs[index].columns, query.inputs[index].aliases));
  const gathered = await Promise.all(renamed.map((input) => gather(input, stages, query.reason)));
  const definitions = gathered.map(({ tasks, isRepeatable }, index) => {
    // Each use of an input computes it again, unless that could give other rows.
    const keeping = isRepeatable ? 'NOT MATERIALIZED' : 'MATERIALIZED';
    return `${quoteName(query.inputs[index].name)} AS ${keeping} (${tasks[0].sql})`;
  });
  const prefix = definitions.length === 0 ? '' : `WITH ${definitions.join(', ')} `;
  const sql = `${prefix}SELECT ${selectList(query.columns)} FROM (${query.sql}\n)${aliasList(query.results)}`;
  const text = inputs.length === 0 ? 'Compute rows in one task' : `Run in one task, because of ${query.reason}`;
  return {
    tasks: [{ sql, reads: gathered.flatMap(({ tasks }) => tasks[0].reads) }],
    columns: query.columns,
    bytes: sum(gathered.map(({ bytes }) => bytes)),
    isSorted: false,
    // Any other SQL may call `random()` or pick among equal rows.
    isRepeatable: query.isConstant === true,
    step: { text, inputs: gathered.map(({ step }) => step) },
  };
}
