// Each task keeps only the rows that could be in the result, and one task then picks among those.
import type { Limit, Operator, Sort } from '../../operators/operator.js';
import type { Exchange, PlanContext } from '../relations/context.js';
import { allOf, gather, ONE_BUCKET, readParts } from '../relations/exchange.js';
import { inEachTask, select, sideBySide, sum, type Relation } from '../relations/relation.js';
import { orderBy } from '../relations/sql-text.js';
import { describeOrder } from './sort.js';

/** DuckDB keeps the top rows in memory, so more than these take a sort, which can spill. */
const MAX_TOP_ROWS = 100_000n;
const GROWTH_OF_ROUNDS = 4;
const BYTES_PER_VALUE = 16;

export async function planLimit(limit: Limit, context: PlanContext): Promise<Relation> {
  const { count, offset, columns } = limit;
  const needed = count === undefined ? undefined : count + offset;
  const isTop = limit.input.kind === 'sort' && needed !== undefined && needed <= MAX_TOP_ROWS;
  const sort = isTop ? (limit.input as Sort) : undefined;
  const input = await context.plan(sort?.input ?? withScanLimit(limit.input, needed));

  let candidates = input;
  if (input.tasks.length > 1 && needed !== undefined) {
    candidates = sort ? keepFirst(input, sort, needed, 0n) : await firstRows(input, needed, context);
  }
  const gathered = await gather(candidates, context, needed === undefined ? 'an offset without a limit' : undefined);
  const result = select(keepFirst(gathered, sort, count, offset), columns);
  return { ...result, bytes: Math.min(result.bytes, Number(count ?? Infinity) * columns.length * BYTES_PER_VALUE) };
}

/** Tells a scan how many rows are needed, if each of its rows that meets its filters reaches the limit. */
function withScanLimit(operator: Operator, needed: bigint | undefined): Operator {
  if (operator.kind === 'scan') return { ...operator, limit: needed };
  if ((operator.kind === 'project' && !operator.unnests) || (operator.kind === 'filter' && operator.isKnownToScan)) {
    return { ...operator, input: withScanLimit(operator.input, needed) };
  }
  return operator;
}

function keepFirst(input: Relation, sort: Sort | undefined, count: bigint | undefined, offset: bigint): Relation {
  const amount = `${count ?? 'ALL'}${offset > 0n ? ` OFFSET ${offset}` : ''}`;
  const limited = inEachTask(input, {
    text: sort ? `Top ${amount} by ${describeOrder(sort.order)}` : `Limit ${amount}`,
    columns: input.columns,
    sql: (from) => `SELECT * FROM ${from}${orderBy(sort?.order ?? [])} LIMIT ${amount}`,
  });
  return { ...limited, isSorted: input.isSorted || sort !== undefined, isRepeatable: false };
}

/** Runs ever more of the tasks until they have given enough rows, so that `show()` does not read a whole table. */
async function firstRows(input: Relation, needed: bigint, context: PlanContext): Promise<Relation> {
  const limited = keepFirst(input, undefined, needed, 0n);
  // A task that ran again could give fewer rows than were counted.
  if (!input.isRepeatable) return limited;
  const rounds: Exchange[] = [];
  let start = 0;
  let size = context.settings.cores;
  do {
    const tasks = limited.tasks.slice(start, start + size);
    rounds.push(await context.store({ ...limited, tasks }, ONE_BUCKET, 'Gather, until there are enough rows'));
    start += size;
    size *= GROWTH_OF_ROUNDS;
  } while (start < limited.tasks.length && sum(rounds.map(({ rows }) => rows)) < needed);
  const parts = rounds.map((round) => readParts(round, [allOf(round)]));
  const all = sideBySide(parts, { text: 'Union', columns: input.columns, sql: (froms) => froms.join(' UNION ALL ') });
  return { ...all, isSorted: input.isSorted, step: parts[0].step };
}
