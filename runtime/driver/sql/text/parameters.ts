// Puts the values that a user gives in the places of `$name`, `$1` and `?`.
import { BrazierError } from '../../../shared/errors.js';
import { applyEdits, tokensOf, type Edit } from './tokens.js';

/** `sqlByName` holds the SQL of each value. The names of positional ones are 1, 2 and so on. */
export function fillParameters(text: string, sqlByName: ReadonlyMap<string, string>, usesAll: boolean): string {
  const unused = new Set(sqlByName.keys());
  const edits: Edit[] = [];
  let questionMarks = 0;
  for (const token of tokensOf(text)) {
    if (token.kind !== 'parameter') continue;
    if (token.text === '?') questionMarks++;
    const name = token.text === '?' ? String(questionMarks) : token.text.slice(1);
    const sql = sqlByName.get(name);
    if (sql === undefined) throw new BrazierError('INVALID_ARGUMENT', `The SQL uses $${name}, which has no value.`);
    unused.delete(name);
    // The spaces keep a value from joining the word before it, as in E'\n'.
    edits.push({ ...token, text: ` ${sql} ` });
  }
  if (usesAll && unused.size > 0) {
    const problem = `Value ${[...unused][0]} has no place in the SQL.`;
    throw new BrazierError('INVALID_ARGUMENT', `${problem} A value cannot stand within quotes or a comment.`);
  }
  return applyEdits(text, edits);
}
