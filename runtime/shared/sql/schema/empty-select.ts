import type { Field } from './field.js';
import { quoteName } from './quote.js';

/** Gives a query that has the fields and no rows. */
export function emptySelect(fields: Field[]): string {
  const columns = fields.map(({ name, type }) => `CAST(NULL AS ${type}) AS ${quoteName(name)}`);
  return `SELECT ${columns.length === 0 ? 'true' : columns.join(', ')} WHERE false`;
}
