// Turns DuckDB's `read_csv` and its kin into Brazier's tables, which are split, read from S3 and fingerprinted.
import { BrazierError } from '../../../shared/errors.js';
import type { AnyTableOptions, TableFormat } from '../files/options/read-options.js';
import { tableOfPath } from '../files/table-of-path.js';
import type { Table } from '../query/table.js';
import type { Context } from './context.js';
import type { SyntaxNode } from './syntax-tree.js';

const FORMATS = new Map<string, TableFormat>([
  ...['read_parquet', 'parquet_scan'].map((name) => [name, 'parquet'] as const),
  ...['read_csv', 'read_csv_auto'].map((name) => [name, 'csv'] as const),
  ...['read_json', 'read_json_auto', 'read_ndjson', 'read_ndjson_auto'].map((name) => [name, 'json'] as const),
]);

/** These options of DuckDB mean what an option of `spark.read` does. */
const RENAMED_OPTIONS = new Map([
  ['skip', 'skipRows'],
  ['nullstr', 'nullValue'],
  ['columns', 'schema'],
  ['decimal_separator', 'decimal'],
]);

/** Brazier always does what these options ask for when they are true. */
const IMPLIED_OPTIONS = new Set(['auto_detect', 'hive_partitioning', 'union_by_name']);

export function isFileFunction(name: string): boolean {
  return FORMATS.has(name);
}

function constantOf(node: SyntaxNode, functionName: string): unknown {
  const { kind, text = '' } = node.literal ?? {};
  if (kind === 'STRING') return text;
  if (kind === 'BOOLEAN') return text.toLowerCase() === 'true';
  if (kind === 'INTEGER') return Number(text);
  const parts = node.arguments ?? [];
  if (node.function_name === 'list_value') return parts.map(({ expression }) => constantOf(expression, functionName));
  if (node.function_name === 'struct_pack') {
    return Object.fromEntries(
      parts.map(({ name, expression }) => [name ?? expression.alias, constantOf(expression, functionName)]),
    );
  }
  throw new BrazierError('UNSUPPORTED_SQL', `The arguments of ${functionName}() must be constants.`);
}

/** An option is written as `name := value` or `name = value`. Any other name is taken for one of `spark.read`. */
function optionsOf(call: SyntaxNode): AnyTableOptions {
  const options: Record<string, unknown> = {};
  for (const { name: label, expression } of call.arguments!.slice(1)) {
    const name = label ?? expression.left?.column_names?.[0];
    if (name === undefined) {
      throw new BrazierError('UNSUPPORTED_SQL', `Each option of ${call.function_name}() needs a name.`);
    }
    const value = constantOf(label ? expression : expression.right!, call.function_name!);
    const lowered = name.toLowerCase();
    if (IMPLIED_OPTIONS.has(lowered) && value === true) continue;
    if (lowered === 'all_varchar') options.inferSchema = !value;
    else if (lowered === 'delim' || lowered === 'sep') options.delimiter = value === '\\t' ? '\t' : value;
    else options[RENAMED_OPTIONS.get(lowered) ?? name] = value;
  }
  return options;
}

export function tableOfFileFunction(call: SyntaxNode, { engine }: Context): Table {
  const name = call.function_name!.toLowerCase();
  const paths = call.arguments && constantOf(call.arguments[0].expression, name);
  if (![paths].flat().every((path) => typeof path === 'string')) {
    throw new BrazierError('UNSUPPORTED_SQL', `${name}() takes a path, or a list of paths.`);
  }
  return tableOfPath(engine, paths as string | string[], FORMATS.get(name), optionsOf(call));
}
