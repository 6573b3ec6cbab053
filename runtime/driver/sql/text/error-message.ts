import { messageOf } from '../../../shared/errors.js';
import { withoutLambdaPrefixes } from './lambda-parameters.js';

/** DuckDB's message ends by quoting the query. That is cut off, since Brazier has rewritten the user's text. */
export function messageInUsersTerms(error: unknown): string {
  const [beforeQuote] = withoutLambdaPrefixes(messageOf(error)).split(/\n+LINE \d+:/);
  return beforeQuote;
}
