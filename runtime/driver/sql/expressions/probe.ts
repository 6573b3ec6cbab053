// Asks DuckDB for the type of an expression, which also finds a function that does not take its arguments.
import { BoundedCache } from '../../../shared/bounded-cache.js';
import { sqlOfType, type DataType } from '../../../shared/sql/values/data-type.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import type { Context } from '../text/context.js';
import { queryOf, Source, type Input } from '../text/source.js';

const MAX_REMEMBERED_TYPES = 2000;

const knownTypes = new WeakMap<object, BoundedCache<string, Promise<DataType>>>();

/** Gives a FROM clause with no data, whose columns are `t.c0`, `t.c1` and so on. */
export function emptyTableOf(types: readonly DataType[]): string {
  const columns = types.map((type, index) => `CAST(NULL AS ${sqlOfType(type)}) AS c${index}`);
  return `(SELECT ${[...columns, '0 AS other'].join(', ')}) AS t`;
}

/** Gives the type of a query's first column. A loop makes the same query many times, so answers are kept. */
export function probeType(sql: string, { engine }: Context, inputs: readonly Input[] = []): Promise<DataType> {
  const cache = knownTypes.get(engine) ?? new BoundedCache(MAX_REMEMBERED_TYPES);
  knownTypes.set(engine, cache);
  const ask = async () => {
    const [field] = await engine.describe(queryOf(new Source(sql, inputs)));
    return parseType(field.type);
  };
  return inputs.length > 0 ? ask() : cache.get(sql, ask);
}
