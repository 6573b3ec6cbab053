// Makes relations of a user's SQL, and of rows that the driver knows.
import { BrazierError, hasCode } from '../../../shared/errors.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { literalOf } from '../../../shared/sql/values/literal.js';
import type { Context } from '../text/context.js';
import { messageInUsersTerms } from '../text/error-message.js';
import { withoutLambdaPrefixes } from '../text/lambda-parameters.js';
import { isOrderedQuery, refuseIgnoredOrder } from '../text/ordered-query.js';
import { parseQuery, sourceOfQuery } from '../text/query-text.js';
import { queryOf, Source } from '../text/source.js';
import { orderedByPosition } from './positions.js';
import { relationOfFields, type Relation } from './relation.js';

export async function relationOfText(query: string, context: Context): Promise<Relation> {
  const sql = await parseQuery(query, context);
  await refuseIgnoredOrder(sql.root, context.catalog);
  const source = await sourceOfQuery(sql, context);
  const fields = await context.engine.describe(queryOf(source)).catch((error) => Promise.reject(withoutOwnSql(error)));
  const relation = relationOfFields(source, fields);
  // DuckDB names an unnamed result after its SQL, in which a user's functions and parameters have other names.
  const userNames = new Map(Array.from(context.catalog.functions, ([name, definition]) => [definition.name, name]));
  const restore = (name: string) =>
    withoutLambdaPrefixes(name).replace(/\bbrazier_function_\d+/g, (own) => userNames.get(own) ?? own);
  const named = { ...relation, columns: relation.columns.map((column) => ({ ...column, name: restore(column.name) })) };
  return (await isOrderedQuery(sql.root, context.catalog)) ? orderedByPosition(named) : named;
}

function withoutOwnSql(error: unknown): unknown {
  if (!hasCode(error, 'SQL_ERROR')) return error;
  return new BrazierError('SQL_ERROR', messageInUsersTerms(error), { cause: error });
}

/** Every column holds text. The rows keep their order. */
export function relationOfTextRows(names: readonly string[], rows: readonly (readonly string[])[]): Relation {
  const columns = names.map((name, index) => {
    return `unnest(CAST(${literalOf(rows.map((row) => row[index]))} AS VARCHAR[])) AS ${quoteName(name)}`;
  });
  const fields = names.map((name) => ({ name, type: 'VARCHAR' }));
  return relationOfFields(new Source(`SELECT ${columns.join(', ')}`, []), fields);
}
