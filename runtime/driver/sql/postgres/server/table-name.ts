// A table's name is only ever a name. It reaches SQL as a parameter or in quotes.
import { invalidOption } from '../../../../shared/file-options/options.js';
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';

/** Postgres cuts a longer name short, so that it could mean another table or column. */
const MAX_NAME_BYTES = 63;

const PART = '("(?:[^"]|"")+"|[^."][^.]*)';
const TABLE_NAME = new RegExp(`^(?:${PART}\\.)?${PART}$`);

interface NamePart {
  exact: string;
  /** This is what the part would mean in SQL, where a name without quotes is in lower case. */
  folded: string;
}

export interface TableName {
  schema: string;
  name: string;
  /** This is the name with its schema, as SQL. */
  sql: string;
  exists: boolean;
  isView: boolean;
}

export function checkName(name: string): void {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES && !name.includes('\0')) return;
  const rule = `A name in Postgres has at most ${MAX_NAME_BYTES} bytes, and no NUL character`;
  throw invalidOption(`${rule}: ${JSON.stringify(name.slice(0, 100))}.`);
}

/** Gives the table's name, after its schema's if it has one. */
export function parseTableName(text: string): NamePart[] {
  const match = TABLE_NAME.exec(text);
  if (!match) {
    const forms = 'orders, shop.orders or, for a name with a dot in it, "orders.old"';
    throw invalidOption(`table must be a name such as ${forms}. To read a SELECT, give it as query.`);
  }
  const parts = match.slice(1).flatMap((part) => (part === undefined ? [] : [partOf(part)]));
  for (const { exact } of parts) checkName(exact);
  return parts;
}

function partOf(text: string): NamePart {
  if (!text.startsWith('"')) return { exact: text, folded: text.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) };
  const exact = text.slice(1, -1).replaceAll('""', '"');
  return { exact, folded: exact };
}

export function qualifiedName(schema: string, name: string): string {
  return `${quoteName(schema)}.${quoteName(name)}`;
}

/** Finds the table of exactly this name, or else of the name in lower case. Otherwise it gives where it would be. */
export async function findTable(connection: Connection, text: string): Promise<TableName> {
  const parts = parseTableName(text);
  const spelt = (spelling: keyof NamePart) => parts.map((part) => quoteName(part[spelling])).join('.');
  const [found] = await connection.rows(
    `SELECT nspname AS schema, relname AS name, relkind AS kind
     FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
     WHERE pg_class.oid = coalesce(to_regclass($1), to_regclass($2))`,
    [spelt('exact'), spelt('folded')],
  );
  const schema = found?.schema ?? (parts.length > 1 ? parts[0].exact : await defaultSchema(connection));
  const name = found?.name ?? parts.at(-1)!.exact;
  return { schema, name, sql: qualifiedName(schema, name), exists: found !== undefined, isView: found?.kind === 'v' };
}

async function defaultSchema(connection: Connection): Promise<string> {
  const [{ schema }] = await connection.rows("SELECT coalesce(current_schema(), 'public') AS schema");
  return schema;
}
