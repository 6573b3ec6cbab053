import type { Context } from './context.js';
import { renameLambdaParameters } from './lambda-parameters.js';
import { withPivotValues } from './pivot-values.js';
import { refuseRepeatedDraws } from './repeated-draws.js';
import { Source } from './source.js';
import { parseSql, type ParsedSql } from './syntax-tree.js';
import { replaceInputs } from './tables.js';
import { refuseMisreadTimes } from './time-constants.js';
import { applyEdits } from './tokens.js';

/** Parses a user's query, whose values are already in its text. It first lists the values of any PIVOT that has none. */
export async function parseQuery(query: string, context: Context): Promise<ParsedSql> {
  const text = await withPivotValues(query, async (valuesQuery) => {
    const rows = await context.collect(await sourceOfQuery(await parseQuery(valuesQuery, context), context));
    return rows.map((row) => row.value);
  });
  return parseSql(text, context);
}

/** Turns a user's query into one that names only Brazier's tables. */
export async function sourceOfQuery(sql: ParsedSql, context: Context): Promise<Source> {
  refuseMisreadTimes(sql);
  refuseRepeatedDraws(sql);
  const replacements = await replaceInputs(sql, context);
  const inputs = replacements.map((replacement) => replacement.input);
  return new Source(applyEdits(sql.text, [...renameLambdaParameters(sql), ...replacements]), inputs);
}
