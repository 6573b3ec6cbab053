import type { Span } from '../../../../shared/sql/fragments/fragment.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { stemOf } from '../../operators/names.js';
import type { Exchange, Stages } from './context.js';
import { bucketSizes, gather, readBuckets } from './exchange.js';
import { inEachTask, isGroupedBy, select, type Relation } from './relation.js';
import { nameList, selectList } from './sql-text.js';
import { bucketCountFor, spansBySize } from './task-sizes.js';

/** DuckDB's own hash tables use the bits below and well above these, and would be lopsided if we used the same. */
const HASH_SHIFT = 26;
const POSITION = 'position#';
const MAX_ROWS_IN_TASK = 2n ** 40n;

/** Equal variants of different inner types have different hashes. */
export function isHashable(type: string): boolean {
  return !/\bVARIANT\b/.test(type);
}

export async function typesOf(relation: Relation, stages: Stages): Promise<Map<string, string>> {
  const fields = await stages.fieldsOf(relation);
  return new Map(relation.columns.map((column, index) => [column, fields[index].type]));
}

export function storeByHash(relation: Relation, keys: string[], count: number, stages: Stages): Promise<Exchange> {
  const sql = () => `(hash(${nameList(keys)}) >> ${HASH_SHIFT}) % ${count}`;
  return stages.store(relation, { count, sql }, `Exchange by hash of ${keys.map(stemOf).join(', ')}`);
}

export function readHashed(exchange: Exchange, keys: string[], buckets: Span[]): Relation {
  const layout = { keys: keys.map((key) => [key]), bucketCount: exchange.sizes[0].length, buckets };
  return { ...readBuckets(exchange, buckets), layout };
}

/** Makes sure that rows which are equal in all of `keys` are in one task. `operator` is who needs that. */
export async function groupRows(relation: Relation, keys: string[], operator: string, stages: Stages) {
  if (isGroupedBy(relation, keys)) return relation;
  const types = await typesOf(relation, stages);
  const hashed = keys.filter((key) => isHashable(types.get(key)!));
  if (hashed.length === 0) return gather(relation, stages, operator);
  if (!relation.isSorted) return shuffle(relation, hashed, stages);
  return restoreOrder(await shuffle(withPositions(relation, POSITION), hashed, stages), relation.columns);
}

async function shuffle(relation: Relation, keys: string[], stages: Stages): Promise<Relation> {
  const exchange = await storeByHash(relation, keys, bucketCountFor(relation.bytes, stages.settings), stages);
  return readHashed(exchange, keys, spansBySize(bucketSizes(exchange), stages.settings));
}

/** Writing to many buckets mixes up the rows, and functions such as `list` and `first` would show it. */
export function withPositions(relation: Relation, name: string): Relation {
  const columns = [...relation.columns, name];
  return inEachTask(relation, {
    columns,
    sql(from, taskIndex) {
      const position = { name, sql: `row_number() OVER () + ${BigInt(taskIndex) * MAX_ROWS_IN_TASK}` };
      return `SELECT ${selectList(columns, [position])} FROM ${from}`;
    },
  });
}

function restoreOrder(relation: Relation, columns: string[]): Relation {
  const sql = (from: string) => `SELECT * FROM ${from} ORDER BY ${quoteName(POSITION)}`;
  return { ...select(inEachTask(relation, { columns: relation.columns, sql }), columns), isSorted: true };
}
