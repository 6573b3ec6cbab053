// A common table expression is computed and stored once, however often it is used.
import { isPlainFileScan } from '../../operators/find-scans.js';
import type { CteRead, Selection } from '../../operators/operator.js';
import { pruneColumns } from '../../operators/prune-columns.js';
import type { Exchange, PlanContext } from '../relations/context.js';
import { ONE_BUCKET, readInOrder } from '../relations/exchange.js';
import { rename, type Relation } from '../relations/relation.js';

export type StoredCtes = Map<Selection, Promise<{ exchange: Exchange; isSorted: boolean }>>;

export async function planCteRead(read: CteRead, stored: StoredCtes, context: PlanContext): Promise<Relation> {
  const { definition, columns } = read;
  const sources = columns.map((column) => read.sources.get(column)!);
  if (isPlainFileScan(definition.input)) {
    const { input } = pruneColumns({ input: definition.input, columns: sources });
    return rename(await context.plan(input), sources, columns);
  }
  if (!stored.has(definition)) stored.set(definition, store(definition, context));
  const { exchange, isSorted } = await stored.get(definition)!;
  return rename({ ...readInOrder(exchange, context), isSorted }, sources, columns);
}

async function store({ input }: Selection, context: PlanContext) {
  const relation = await context.plan(input);
  return { exchange: await context.store(relation, ONE_BUCKET, 'Store for reuse'), isSorted: relation.isSorted };
}
