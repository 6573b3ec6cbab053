import { mayBeStored, type ScanColumn, type TableFile } from '../../../../shared/sql/files/plans.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import type { ScanRequest } from '../../query/file-table.js';
import type { FileContext } from './context.js';

/** Gives the files whose folders meet all the filters that name only partition columns. */
export async function pruneFolders(
  files: TableFile[],
  columns: ScanColumn[],
  filters: ScanRequest['filters'],
  context: FileContext,
): Promise<TableFile[]> {
  const partitionColumns = columns.filter((column) => !mayBeStored(column));
  const names = new Set(partitionColumns.map(({ name }) => name));
  const usable = filters.filter(
    (filter) => filter.columns.length > 0 && filter.columns.every((name) => names.has(name)),
  );
  if (usable.length === 0) return files;

  const folderOf = ({ folderValues }: TableFile) => JSON.stringify(folderValues);
  const folders = [...new Set(files.map(folderOf))];
  const values = partitionColumns.map(
    ({ name, type, folderIndex }) => `CAST(folder ->> ${folderIndex} AS ${type}) AS ${quoteName(name)}`,
  );
  const source = `unnest(json_extract(${quoteText(`[${folders.join(',')}]`)}, '$[*]')) AS folders(folder)`;
  // A condition may fail on a folder that another one rules out. If the failure matters, the query reports it.
  const conditions = usable.map(({ sql }) => `coalesce(try(coalesce(${sql}, false)), true)`);
  const sql = `SELECT ${conditions.join(' AND ')} FROM (SELECT ${values.join(', ')} FROM ${source})`;
  const result = await context.withConnection((connection) => connection.runAndReadAll(sql));
  const matches = result.getRows();
  const kept = new Set(folders.filter((_, index) => matches[index][0]));
  return files.filter((file) => kept.has(folderOf(file)));
}
