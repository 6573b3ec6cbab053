import { findByName } from '../../../../shared/sql/files/names.js';
import type { ParquetPart, ParquetSource, ScanColumn, StoredColumn } from '../../../../shared/sql/files/plans.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import type { TaskDatabase } from '../../database/task-database.js';
import type { RowGroup } from './chunks.js';

type Bound = 'stats_min_value' | 'stats_max_value';

/** The statistics of these types are printed exactly, and are in the order in which SQL compares. */
const EXACT_TYPES = /^(?:U?(?:TINY|SMALL|BIG)INT|U?INTEGER|DECIMAL\(\d+,\d+\)|DATE|TIMESTAMP(?: WITH TIME ZONE)?)$/;

/** Leaves out the row groups whose statistics show that none of their rows passes the query's filters. */
export function withoutSkipped(
  groups: RowGroup[],
  source: ParquetSource,
  part: ParquetPart,
  path: string,
  db: TaskDatabase,
): RowGroup[] {
  const { rowGroupFilter: filter } = source;
  if (!filter) return groups;
  const schema = source.schemas[part.schemaIndex];
  const columns = source.columns.filter(({ name }) => filter.columns.includes(name));
  const bounds = (bound: Bound) =>
    columns.map((column) => `${quoteName(column.name)} := ${boundOf(column, schema, bound)}`).join(', ');
  const rows = db.run(`
    SELECT row_group_id::DOUBLE AS rowGroup
    FROM (
      SELECT
        row_group_id,
        struct_pack(${bounds('stats_min_value')}) AS lowest,
        struct_pack(${bounds('stats_max_value')}) AS highest
      FROM parquet_metadata(${quoteText(path)})
      GROUP BY row_group_id)
    WHERE (${filter.sql}) IS FALSE`);
  const skipped = new Set(rows.map(({ rowGroup }) => rowGroup));
  return groups.filter(({ number }) => !skipped.has(number));
}

function boundOf({ name, type }: ScanColumn, schema: StoredColumn[], bound: Bound): string {
  const stored = findByName(schema, name);
  const condition = stored && trustCondition(stored, type, bound);
  if (!stored || !condition) return `CAST(NULL AS ${type})`;
  const position = schema.slice(0, schema.indexOf(stored)).reduce((sum, { chunkCount }) => sum + chunkCount, 0);
  const text = `any_value(${bound}) FILTER (column_id = ${position} AND ${condition})`;
  return `TRY_CAST(TRY_CAST(${text} AS ${stored.type}) AS ${type})`;
}

/** Gives the condition under which a bound can be relied on, or undefined if it never can. */
function trustCondition(stored: StoredColumn, wantedType: string, bound: Bound): string | undefined {
  // A timestamp that changes its type on the way would be moved by the session's zone.
  if (stored.isInt96 || stored.isLegacy || (stored.type.startsWith('TIMESTAMP') && stored.type !== wantedType))
    return undefined;
  if (EXACT_TYPES.test(stored.type)) return 'true';
  // A bound may be cut within a character, and is then printed with escapes.
  if (stored.type === 'VARCHAR') return `NOT contains(${bound}, '\\')`;
  // NaN is greater than every number, and statistics leave it out.
  const isFloat = stored.type === 'FLOAT' || stored.type === 'DOUBLE';
  return isFloat && bound === 'stats_min_value' ? `NOT contains(lower(${bound}), 'nan')` : undefined;
}
