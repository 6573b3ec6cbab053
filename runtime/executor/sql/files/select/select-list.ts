import { mayBeStored, type ScanColumn, type TableFile } from '../../../../shared/sql/files/plans.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';

/** Gives the SQL of a partition column, for one call of a DuckDB reader that reads these files in this order. */
export function folderValueOf({ type, folderIndex }: ScanColumn, files: TableFile[]): string {
  const values = files.map(({ folderValues }) => folderValues[folderIndex!]);
  const literals = values.map((value) => (value === null ? 'NULL' : quoteText(value)));
  if (new Set(literals).size === 1) return `CAST(${literals[0]} AS ${type})`;
  return `CAST([${literals.join(', ')}] AS ${type}[])[CAST(file_index AS BIGINT) + 1]`;
}

/**
 * Gives the SELECT list of a scan. `storedValueOf` gives a column's SQL, or undefined if the files do not hold it.
 * Such a column comes from the folders, or else is null.
 */
export function selectListOf(
  columns: ScanColumn[],
  files: TableFile[],
  storedValueOf: (column: ScanColumn) => string | undefined,
): string {
  const items = columns.map((column) => {
    const stored = mayBeStored(column) ? storedValueOf(column) : undefined;
    const fallback = column.folderIndex === undefined ? `CAST(NULL AS ${column.type})` : folderValueOf(column, files);
    return `${stored ?? fallback} AS ${quoteName(column.name)}`;
  });
  return items.length > 0 ? items.join(', ') : 'true AS present';
}

/** Gives the rows of the SELECTs end to end. The union is a balanced tree, since DuckDB limits a query's depth. */
export function unionOf(selects: string[], columns: ScanColumn[]): string {
  if (selects.length === 0) {
    const nulls = columns.map(({ name, type }) => ({ name, type }));
    return `SELECT ${selectListOf(nulls, [], () => undefined)} WHERE false`;
  }
  if (selects.length === 1) return selects[0];
  const middle = Math.ceil(selects.length / 2);
  return `(${unionOf(selects.slice(0, middle), columns)}) UNION ALL (${unionOf(selects.slice(middle), columns)})`;
}
