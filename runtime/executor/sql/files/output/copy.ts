// Gives the COPY statement that writes rows to one local file, whose columns are named c0, c1 and so on.
import type { FileSink } from '../../../../shared/sql/files/plans.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { csvValue, escapeFormula, jsonValue, parquetValue } from '../../../../shared/table-formats/output-values.js';

/** `from` is what follows FROM, with any WHERE. */
export function copyStatement(sink: FileSink, from: string, path: string): string {
  const names = sink.fields.map(({ name }) =>
    sink.format === 'csv' && sink.escapeFormulas !== false ? escapeFormula(name) : name,
  );
  const selectList = valuesOf(sink).map((value, index) => `${value} AS ${quoteName(names[index])}`);
  return `COPY (SELECT ${selectList.join(', ')} FROM ${from}) TO ${quoteText(path)} (${optionsOf(sink)})`;
}

function valuesOf(sink: FileSink): string[] {
  const columns = sink.fields.map(({ type }, index) => ({ value: `source.c${index}`, type: parseType(type) }));
  switch (sink.format) {
    case 'parquet':
      return columns.map(({ value, type }) => parquetValue(value, type));
    case 'json':
      return columns.map(({ value, type }) => jsonValue(value, type));
    case 'text':
      return columns.map(({ value }) => value);
    case 'csv': {
      const [first, ...rest] = columns.map(({ value, type }) => csvValue(value, type, sink.escapeFormulas !== false));
      // A line of delimiters alone reads as an empty line. An empty string is written in quotes, which keeps the row.
      const isEmptyRow = columns.map(({ value }) => `${value} IS NULL`).join(' AND ');
      return [`CASE WHEN ${isEmptyRow} THEN '' ELSE ${first} END`, ...rest];
    }
  }
}

function optionsOf(sink: FileSink): string {
  switch (sink.format) {
    case 'parquet':
      return `FORMAT parquet, COMPRESSION ${sink.compression === 'none' ? 'uncompressed' : sink.compression}`;
    case 'json':
      return 'FORMAT json';
    case 'text':
      return "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''";
    case 'csv': {
      // Alone in its row, a cell could be taken for a blank line, or for several cells with another delimiter.
      const quoting = sink.fields.length === 1 && sink.fields[0].type === 'VARCHAR' ? ', FORCE_QUOTE *' : '';
      return `FORMAT csv, HEADER ${sink.header !== false}, DELIMITER ${quoteText(sink.delimiter ?? ',')}${quoting}`;
    }
  }
}
