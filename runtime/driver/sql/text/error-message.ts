import { messageOf } from '../../../shared/errors.js';
import { withoutLambdaPrefixes } from './lambda-parameters.js';

/** DuckDB's message ends by quoting the query. That part is cut off, since Brazier has rewritten what the user typed. */
export function messageInUsersTerms(error: unknown): string {
  const [beforeQuote] = withoutLambdaPrefixes(messageOf(error)).split(/\n+LINE \d+:/);
  return beforeQuote;
}
