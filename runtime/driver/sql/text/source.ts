// Puts one query together from SELECT statements that name each other.
import { idCounter } from '../query/id-counter.js';
import type { Query } from '../query/query.js';
import { Table } from '../query/table.js';
import { UserFunction } from '../query/user-function.js';

/** An input is something that SQL text names. */
export type Input = Source | Table | UserFunction;

/** No SQL holds a NUL character, so these placeholders cannot be mistaken for a user's text. */
const SOURCE_PLACEHOLDER = /\0source (\d+)\0/g;

const newSourceId = idCounter();

/** A source is a SELECT statement that others read from. */
export class Source {
  readonly id = newSourceId();

  constructor(
    readonly sql: string,
    readonly inputs: readonly Input[],
    /** DuckDB otherwise copies a simple CTE into each use, which would run the RDD behind a table again. */
    readonly isMaterialized = false,
  ) {}

  /** Gives the placeholder that stands for the source after FROM, until `queryOf` replaces it. */
  get placeholder(): string {
    return `\0source ${this.id}\0`;
  }
}

/** A source that is read once becomes a subquery. One that is read twice becomes a CTE, so that it is computed once. */
export function queryOf(root: Source): Query {
  const inputs = new Set<Input>([root]);
  for (const input of inputs) {
    if (input instanceof Source) input.inputs.forEach((each) => inputs.add(each));
  }
  // A source is always younger than those that it reads.
  const sources = [...inputs].filter((input) => input instanceof Source).sort((a, b) => a.id - b.id);
  const readCounts = countReads(root, sources);
  const texts = new Map<number, string>();
  const shared: string[] = [];
  const fillPlaceholders = (sql: string) => sql.replace(SOURCE_PLACEHOLDER, (_, id) => texts.get(Number(id))!);
  for (const { id, sql, isMaterialized } of sources) {
    const reads = readCounts.get(id) ?? 0;
    if (reads === 1) texts.set(id, `(${fillPlaceholders(sql)})`);
    if (reads > 1) {
      const name = `brazier_shared_${shared.length}`;
      shared.push(`${name} AS ${isMaterialized ? 'MATERIALIZED ' : ''}(${fillPlaceholders(sql)})`);
      texts.set(id, name);
    }
  }
  const body = fillPlaceholders(root.sql);
  return {
    sql: shared.length === 0 ? body : `WITH ${shared.join(', ')} SELECT * FROM (${body})`,
    tables: [...inputs].filter((input) => input instanceof Table),
    functions: [...inputs].filter((input) => input instanceof UserFunction),
  };
}

function countReads(root: Source, oldestFirst: Source[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const source of oldestFirst.toReversed()) {
    if (source !== root && !counts.has(source.id)) continue;
    for (const [, id] of source.sql.matchAll(SOURCE_PLACEHOLDER))
      counts.set(Number(id), (counts.get(Number(id)) ?? 0) + 1);
  }
  return counts;
}
