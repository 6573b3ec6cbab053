import type { Context } from './context.js';
import { renameLambdaParameters } from './lambda-parameters.js';
import { withPivotValues } from './pivot-values.js';
import { Source } from './source.js';
import { parseSql } from './syntax-tree.js';
import { replaceInputs } from './tables.js';
import { refuseMisreadTimes } from './time-constants.js';
import { applyEdits } from './tokens.js';

/** Turns a user's query, whose values are already in its text, into one that names only Brazier's tables. */
export async function sourceOfText(query: string, context: Context): Promise<Source> {
  const text = await withPivotValues(query, async (valuesQuery) => {
    const rows = await context.collect(await sourceOfText(valuesQuery, context));
    return rows.map((row) => row.value);
  });
  const sql = await parseSql(text, context);
  refuseMisreadTimes(sql);
  const replacements = await replaceInputs(sql, context);
  const inputs = replacements.map((replacement) => replacement.input);
  return new Source(applyEdits(text, [...renameLambdaParameters(sql), ...replacements]), inputs);
}
