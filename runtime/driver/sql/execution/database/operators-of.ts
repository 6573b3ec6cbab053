// Has DuckDB bind, decorrelate and optimize a query, and turns the result into operators.
import { LIST, listValue, VARCHAR, type DuckDBConnection } from '@duckdb/node-api';
import { messageOf } from '../../../../shared/errors.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { ColumnNames } from '../../operators/names.js';
import type { NamedInput, Scan, Selection } from '../../operators/operator.js';
import type { Query } from '../../query/query.js';
import { withoutLocations } from '../../query/without-locations.js';
import type { Table } from '../../query/table.js';
import type { QueryNode } from '../../translate/syntax-tree.js';
import { translate, type Catalog } from '../../translate/translate.js';
import { Unsupported } from '../../translate/translation.js';
import type { DriverDatabase } from './driver-database.js';
import { optimizersMovingRandomFilters } from './random-filters.js';
import { refuseRoundedText } from './rounded-text.js';

const NO_SQL_FORM = 'a plan that DuckDB cannot write as SQL';
const WHOLE_DOUBLES = /("sample_rate"|"id":"DOUBLE","type_info":null\},"is_null":false,"value"):-?\d+(?=[,}])/g;
const QUOTED = /"[^"]*"|(?:'[^']*')+/g;
const PRINT = 'SELECT json_deserialize_sql(tree) FROM unnest($1) AS trees(tree)';

interface QueryOperators extends Selection {
  /** These were off for this query, and must be so in its tasks. */
  disabledOptimizers: string[];
}

/** `fields` are the query's columns. */
export async function operatorsOf(query: Query, fields: Field[], database: DriverDatabase): Promise<QueryOperators> {
  const tables = await describeTables(query);
  const userFunctions = new Set(query.functions.map(({ name }) => name));
  return database.withQuery(query, async (connection, sql) => {
    await refuseRoundedText(connection, query.sql, tables);
    const disabledOptimizers = await optimizersMovingRandomFilters(connection, sql);
    const optimize = () => optimizedTree(connection, sql);
    try {
      const tree = await database.withoutOptimizers(disabledOptimizers, connection, optimize);
      const translateWith = (print: Catalog['print']) =>
        translate(tree, fields.length, { tables, userFunctions, print });
      return { ...(await translateAndPrint(connection, translateWith)), disabledOptimizers };
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      return { ...asWritten(query, fields, [...tables.values()].map(fullScanOf), error.message), disabledOptimizers };
    }
  });
}

async function describeTables(query: Query): Promise<Catalog['tables']> {
  const entries = query.tables.map(async (table) => [table.name, { table, ...(await table.describe()) }] as const);
  return new Map(await Promise.all(entries));
}

async function optimizedTree(connection: DuckDBConnection, sql: string): Promise<QueryNode> {
  const result = await connection.runAndReadAll(`EXPLAIN (SQL) ${sql}`).catch((error: unknown) => {
    throw messageOf(error).startsWith('Not implemented Error') ? new Unsupported(NO_SQL_FORM) : error;
  });
  const [explained] = result.getRows();
  const optimized = withoutNulCharacters(String(explained.at(-1)));
  const parsed = await connection.runAndReadAll('SELECT json_serialize_sql($1::VARCHAR)', [optimized]);
  const { statements } = JSON.parse(String(parsed.value(0, 0)), withoutLocations) as {
    statements?: { node: QueryNode }[];
  };
  if (!statements) throw new Unsupported(NO_SQL_FORM);
  return statements[0].node;
}

/** The optimizer folds `chr(0)` into the text around it, and DuckDB would cut that text short when it prints a tree. */
function withoutNulCharacters(sql: string): string {
  return sql.replace(QUOTED, (quoted) =>
    quoted.includes('\0') ? quoteText(quoted.slice(1, -1).replaceAll("''", "'")) : quoted,
  );
}

/** The translation is pure and quick. So it runs once to list what it prints, and again when one call has printed all. */
async function translateAndPrint(connection: DuckDBConnection, translateWith: (print: Catalog['print']) => Selection) {
  const trees: string[] = [];
  const unprinted = translateWith((node) => {
    trees.push(jsonOf(node));
    return '';
  });
  if (trees.length === 0) return unprinted;
  const printed = (await connection.runAndReadAll(PRINT, [listValue(trees)], [LIST(VARCHAR)])).getRows();
  return translateWith(() => String(printed.shift()![0]));
}

function jsonOf(node: QueryNode): string {
  const json = JSON.stringify({ error: false, statements: [{ node, named_param_map: [] }] });
  // JavaScript writes a whole double without its point, and DuckDB would then refuse it.
  return json.replace(WHOLE_DOUBLES, '$&.0');
}

/** The query reads a table through a scan whose columns have the table's own names. */
export function fullScanOf({ table, fields }: { table: Table; fields: Field[] }): NamedInput & { input: Scan } {
  const names = new ColumnNames();
  const aliases = fields.map(({ name }) => name);
  const columns = aliases.map((alias) => names.next(alias));
  const fieldNames = new Map(columns.map((column, index) => [column, aliases[index]]));
  return { name: table.name, aliases, columns, input: { kind: 'scan', table, fieldNames, filters: [], columns } };
}

/** Keeps the query as the user wrote it, for one task to run. */
export function asWritten(query: Query, fields: Field[], inputs: NamedInput[], reason: string): Selection {
  const names = new ColumnNames();
  const columns = fields.map(({ name }) => names.next(name));
  return { input: { kind: 'wholeQuery', sql: query.sql, results: columns, inputs, reason, columns }, columns };
}
