// A PIVOT that lists no values has the columns that its data gives it. A query must have its columns before it is
// planned, so this finds the values first and writes them into the text.
import { BrazierError } from '../../../shared/errors.js';
import { literalOf } from '../../../shared/sql/values/literal.js';
import { applyEdits, closingBracket, isKeyword, tokensOf, type Token } from './tokens.js';

/** This is the default of Spark's `spark.sql.pivotMaxValues`. */
export const MAX_PIVOT_VALUES = 10_000;

export function checkPivotValues(count: number, column: string): void {
  if (count <= MAX_PIVOT_VALUES) return;
  const problem = `The pivot column ${column} has more than ${MAX_PIVOT_VALUES} values.`;
  throw new BrazierError('INVALID_ARGUMENT', `${problem} List those that you want.`);
}

/** Runs SQL text, and gives its column `value`. */
type FindValues = (query: string) => Promise<unknown[]>;

export async function withPivotValues(given: string, findValues: FindValues): Promise<string> {
  let text = given;
  for (let pivot = firstOpenPivot(text); pivot; pivot = firstOpenPivot(text)) {
    const { withClauses, source, column, end } = pivot;
    const distinct = `SELECT DISTINCT CAST(${column} AS VARCHAR) AS value FROM ${source} WHERE (${column}) IS NOT NULL`;
    const nested = withClauses.reduceRight((inner, clause) => `${clause} SELECT * FROM (${inner})`, distinct);
    const values = await findValues(`SELECT * FROM (${nested}) ORDER BY 1 LIMIT ${MAX_PIVOT_VALUES + 1}`);
    checkPivotValues(values.length, column);
    if (values.length === 0) throw new BrazierError('SQL_ERROR', `The pivot column ${column} has no values.`);
    text = applyEdits(text, [{ start: end, end, text: ` IN (${values.map((value) => literalOf(value)).join(', ')})` }]);
  }
  return text;
}

interface OpenPivot {
  /** These define the names that the source may use. The outermost comes first. */
  withClauses: string[];
  source: string;
  column: string;
  /** The column's text ends at this offset. */
  end: number;
}

/** Finds the first column in a `PIVOT source ON columns` that has no IN after it. */
function firstOpenPivot(text: string): OpenPivot | undefined {
  const tokens = tokensOf(text);
  const pivots = tokens.flatMap((token, index) => {
    const mayStartStatement = index === 0 || ['(', ')'].includes(tokens[index - 1].text);
    return isKeyword(token, 'PIVOT', 'PIVOT_WIDER') && mayStartStatement ? openColumnsOf(text, tokens, index) : [];
  });
  // One that ends first may be the source of the others.
  return pivots.sort((a, b) => a.end - b.end)[0];
}

function openColumnsOf(text: string, tokens: Token[], pivot: number): OpenPivot[] {
  const { depth } = tokens[pivot];
  const clause: Token[] = [];
  for (const token of tokens.slice(pivot + 1)) {
    if (token.depth < depth) break;
    if (token.depth === depth && isKeyword(token, 'USING', 'GROUP', 'ORDER', 'LIMIT', 'JOIN')) break;
    if (token.depth === depth) clause.push(token);
  }
  const on = clause.findIndex((token) => isKeyword(token, 'ON'));
  if (on < 1) return [];
  const columns: Token[][] = [[]];
  for (const token of clause.slice(on + 1)) {
    if (token.text === ',') columns.push([]);
    else columns.at(-1)!.push(token);
  }
  const withClauses = withClausesAround(text, tokens, pivot);
  const source = text.slice(clause[0].start, clause[on - 1].end);
  return columns
    .filter((column) => column.length > 0 && !column.some((token) => isKeyword(token, 'IN')))
    .map((column) => {
      const { end } = column.at(-1)!;
      return { withClauses, source, column: text.slice(column[0].start, end), end };
    });
}

/** Gives the WITH clause of each query that the token stands in, the outermost first. */
function withClausesAround(text: string, tokens: Token[], position: number): string[] {
  return tokens.slice(0, position).flatMap((token, index) => {
    const startsQuery = isKeyword(token, 'WITH') && (index === 0 || tokens[index - 1].text === '(');
    if (!startsQuery) return [];
    const hasEnded = tokens.slice(index, position).some(({ depth }) => depth < token.depth);
    const end = hasEnded ? undefined : endOfCtes(tokens, index, position);
    return end === undefined ? [] : [text.slice(token.start, end)];
  });
}

/** Gives the offset after the last CTE that ends before `position`, of the WITH clause that begins at `start`. */
function endOfCtes(tokens: Token[], start: number, position: number): number | undefined {
  let end: number | undefined;
  for (let index = start + 1; index < position; index++) {
    const { depth, text } = tokens[index];
    const opensCte =
      depth === tokens[start].depth && text === '(' && isKeyword(tokens[index - 1], 'AS', 'MATERIALIZED');
    if (!opensCte) continue;
    const close = closingBracket(tokens, index);
    if (close < 0 || close > position) break;
    end = tokens[close].end;
    if (tokens[close + 1]?.text !== ',') break;
  }
  return end;
}
