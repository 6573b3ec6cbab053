// Keeps the lowest and highest value of each integer column in each row group, so that a join can cut its files by key.
import type { ColumnMetaData, FileMetaData } from 'hyparquet';
import type { StoredColumn } from '../../../../shared/sql/files/plans.js';
import type { KeySpan } from '../../query/file-table.js';

/** All writers agree on the order of these types, which they do not for text and unsigned integers. */
export const KEY_TYPES = ['INTEGER', 'BIGINT'];

/** The arrays have an item for each row group. They are typed, since a large table has millions of column chunks. */
export interface KeyStatistics {
  name: string;
  lowest: BigInt64Array;
  highest: BigInt64Array;
  mayHaveNulls: Uint8Array;
}

/** Leaves out a column if any of its row groups has no statistics. */
export function keyStatisticsOf({ row_groups: groups }: FileMetaData, schema: StoredColumn[]): KeyStatistics[] {
  const statistics: KeyStatistics[] = [];
  let position = 0;
  for (const { name, type, chunkCount } of schema) {
    const spans = KEY_TYPES.includes(type) ? groups.map(({ columns }) => spanOf(columns[position].meta_data!)) : [];
    position += chunkCount;
    if (spans.length === 0 || !spans.every((span) => span !== undefined)) continue;
    statistics.push({
      name,
      lowest: BigInt64Array.from(spans, ({ lowest }) => lowest),
      highest: BigInt64Array.from(spans, ({ highest }) => highest),
      mayHaveNulls: Uint8Array.from(spans, ({ mayHaveNulls }) => Number(mayHaveNulls)),
    });
  }
  return statistics;
}

export function spanAt({ lowest, highest, mayHaveNulls }: KeyStatistics, rowGroup: number): KeySpan {
  return { lowest: lowest[rowGroup], highest: highest[rowGroup], mayHaveNulls: mayHaveNulls[rowGroup] === 1 };
}

function spanOf({ statistics }: ColumnMetaData): KeySpan | undefined {
  const { min_value: lowest, max_value: highest, null_count: nulls } = statistics ?? {};
  if (!isInteger(lowest) || !isInteger(highest) || lowest > highest) return undefined;
  return { lowest: BigInt(lowest), highest: BigInt(highest), mayHaveNulls: nulls !== 0n };
}

function isInteger(value: unknown): value is number | bigint {
  return typeof value === 'bigint' || Number.isInteger(value);
}
