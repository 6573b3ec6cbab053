// Chooses the values of `--param` that a statement uses.
import { isKeyword, tokensOf, type Token } from '../../runtime/driver/sql/text/tokens.js';
import { BrazierError } from '../../runtime/shared/errors.js';

const FRACTION = /^\s*[+-]?(\d*\.\d*[1-9]\d*(e[+-]?\d+)?|\d+(\.\d*)?e-\d+)\s*$/i;

export function valuesNamedIn(statement: string, values: Record<string, string>): Record<string, string> {
  const names = new Set(tokensOf(statement).map(({ text }) => text));
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.has(`$${name}`)));
}

/** DuckDB rounds text to the type of the column beside it, so `units > '1.5'` would leave out the rows that have 2. */
export function refuseUncastFractions(statement: string, values: Record<string, string>): void {
  const fractions = new Map(Object.entries(values).filter(([, value]) => FRACTION.test(value)));
  const tokens = tokensOf(statement);
  for (const [index, { kind, text }] of tokens.entries()) {
    const value = kind === 'parameter' ? fractions.get(text.slice(1)) : undefined;
    if (value === undefined || isCast(tokens, index)) continue;
    const problem = `${text} is the text '${value}', which would be rounded beside a column with fewer decimal places.`;
    throw new BrazierError('INVALID_ARGUMENT', `${problem} Give its type, as in ${text}::DOUBLE or ${text}::TEXT.`);
  }
}

function isCast(tokens: Token[], index: number): boolean {
  const isBeforeColons = tokens[index + 1]?.text === ':' && tokens[index + 2]?.text === ':';
  const isInCast = isKeyword(tokens[index - 2], 'CAST', 'TRY_CAST') && isKeyword(tokens[index + 1], 'AS');
  return isBeforeColons || isInCast;
}
