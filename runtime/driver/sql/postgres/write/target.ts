// Matches a DataFrame's columns with those of the table that it is saved to.
import { BrazierError } from '../../../../shared/errors.js';
import { invalidOption } from '../../../../shared/file-options/options.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import type { Connection } from '../../../../shared/sql/postgres/connection.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { TIMESTAMP, type DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { checkName, type TableName } from '../server/table-name.js';

export type Mode = 'error' | 'append' | 'overwrite' | 'upsert';

interface TargetColumn {
  name: string;
  /** This is the type as Postgres's SQL. */
  type: string;
}

export interface Target extends TableName {
  mode: Mode;
  /** There is one for each column of the DataFrame, in the same order. */
  columns: TargetColumn[];
  key: string[];
  /** In an upsert, these columns of the table need a value and have no default, and the DataFrame lacks them. */
  omitted: string[];
}

/** A new table's column of any other type is `text`. */
const NEW_TYPES: Record<string, string | undefined> = {
  BOOLEAN: 'boolean',
  TINYINT: 'smallint',
  UTINYINT: 'smallint',
  SMALLINT: 'smallint',
  USMALLINT: 'integer',
  INTEGER: 'integer',
  UINTEGER: 'bigint',
  BIGINT: 'bigint',
  UBIGINT: 'numeric(20,0)',
  HUGEINT: 'numeric(38,0)',
  UHUGEINT: 'numeric(38,0)',
  BIGNUM: 'numeric',
  FLOAT: 'real',
  DOUBLE: 'double precision',
  BLOB: 'bytea',
  DATE: 'date',
  TIMESTAMP: 'timestamp',
  TIMESTAMP_S: 'timestamp',
  TIMESTAMP_MS: 'timestamp',
  TIMESTAMP_NS: 'timestamp',
  [TIMESTAMP]: 'timestamptz',
  TIME: 'time',
  INTERVAL: 'interval',
  UUID: 'uuid',
  JSON: 'jsonb',
};

const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
  WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const REQUIRED_COLUMNS = `
  SELECT attname AS name FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
  WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped AND (attnotnull OR typnotnull)
    AND NOT atthasdef AND attidentity = '' AND typdefault IS NULL`;

/** These foreign keys of other tables cascade, set null or set a default when a row is deleted. */
const CASCADES = `
  WITH parts AS (SELECT relid FROM pg_partition_tree($1::regclass) UNION SELECT $1::regclass)
  SELECT conrelid::regclass AS name FROM pg_constraint
  WHERE confdeltype IN ('c', 'n', 'd') AND confrelid IN (TABLE parts) AND conrelid NOT IN (TABLE parts)`;

export async function targetOf(
  connection: Connection,
  table: TableName,
  { fields, mode, key }: { fields: Field[]; mode: Mode; key: string[] },
): Promise<Target> {
  if (table.exists && mode === 'error') {
    const advice = "Set mode to 'append', 'overwrite' or 'upsert'.";
    throw new BrazierError('OUTPUT_EXISTS', `The table ${table.sql} exists. ${advice}`);
  }
  if (table.exists && mode === 'overwrite') await refuseCascades(connection, table);
  const columns = table.exists ? await existingColumns(connection, table, fields) : fields.map(newColumn);
  const omitted = table.exists && mode === 'upsert' ? await omittedColumns(connection, table, columns) : [];
  return { ...table, mode, columns, omitted, key: [...new Set(key.map((name) => keyColumn(columns, name)))] };
}

async function omittedColumns(connection: Connection, table: TableName, given: TargetColumn[]): Promise<string[]> {
  const required = (await connection.rows(REQUIRED_COLUMNS, [table.sql])).map(({ name }) => name);
  return required.filter((name) => !given.some((column) => column.name === name));
}

async function existingColumns(connection: Connection, table: TableName, fields: Field[]): Promise<TargetColumn[]> {
  const all = (await connection.rows(COLUMNS, [table.sql])).map(({ name, type }) => ({ name, type }));
  return fields.map(({ name }) => {
    const column = all.find((each) => each.name === name) ?? findByName(all, name);
    if (column) return column;
    const problem = `The table ${table.sql} has no column ${name}, only ${all.map((each) => each.name).join(', ')}.`;
    throw new BrazierError('UNKNOWN_COLUMN', `${problem} Drop or rename it, or add it to the table.`);
  });
}

function newColumn({ name, type }: Field): TargetColumn {
  checkName(name);
  return { name, type: newTypeOf(parseType(type)) };
}

function newTypeOf(type: DataType): string {
  switch (type.kind) {
    case 'simple':
      return NEW_TYPES[type.sql] ?? 'text';
    case 'decimal':
      return `numeric(${type.precision},${type.scale})`;
    case 'list': {
      const item = newTypeOf(type.item);
      return item === 'jsonb' ? item : `${item}[]`;
    }
    default:
      return 'jsonb';
  }
}

function keyColumn(columns: TargetColumn[], name: string): string {
  const column = findByName(columns, name);
  if (column) return column.name;
  throw invalidOption(`key names ${name}, but the DataFrame has only ${columns.map((each) => each.name).join(', ')}.`);
}

async function refuseCascades(connection: Connection, table: TableName): Promise<void> {
  const [other] = await connection.rows(CASCADES, [table.sql]);
  if (!other) return;
  const problem = `Overwriting ${table.sql} would also delete or change rows of ${other.name}, through a foreign key.`;
  throw new BrazierError('POSTGRES_ERROR', `${problem} Use mode 'upsert'.`);
}
