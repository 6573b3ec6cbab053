// These are the options of `spark.read.postgres` and `df.write.postgres`.
import { BrazierError } from '../../../shared/errors.js';
import { checkOptions, invalidOption } from '../../../shared/file-options/options.js';
import type { Settings } from '../../../shared/settings/settings.js';
import * as z from '../../../shared/settings/zod.js';
import type { Server } from '../../../shared/sql/postgres/plans.js';
import type { Schema } from '../../../shared/sql/values/type-names.js';
import { parseTableName } from './server/table-name.js';

interface PostgresOptions {
  /** The URL has the form `postgres://user:password@host:5432/database`. */
  url: string;
  /** At most this many tasks of the application are connected to the URL at once. The default is 8. */
  maxConnections?: number;
}

export interface PostgresReadOptions extends PostgresOptions {
  /** This names a table or a view, as `orders` or `shop.orders`. Give either this or `query`. */
  table?: string;
  /** This is one SELECT, in Postgres's SQL. */
  query?: string;
  /** Each task reads a range of this column's values, which are numbers, dates or timestamps. */
  partitionColumn?: string;
  /** At most this many tasks read. By default the size of the rows decides. */
  numPartitions?: number;
  /** This gives other types to some columns, such as `{ ratio: 'number' }` for a `numeric`. */
  customSchema?: Schema | string;
}

export interface PostgresWriteOptions extends PostgresOptions {
  /** This names the table, as `orders` or `shop.orders`. It is created if it does not exist. */
  table: string;
  /** The mode says what to do if the table exists. The default is `'error'`. */
  mode?: 'error' | 'append' | 'overwrite' | 'upsert';
  /** An upsert matches rows by these columns, which have a unique index. */
  key?: string | readonly string[];
  /** Tasks write to a staging table in this schema. By default it is the schema of `table`. */
  stagingSchema?: string;
}

const DEFAULT_MAX_CONNECTIONS = 8;
const MAX_PARTITIONS = 100_000;

/** With an `@` after the host, part of a password that was not escaped would be taken for the host, and be shown. */
const URL_FORM = /^postgres(ql)?:\/\/[^/?#]*([/?][^@#]*)?$/;

/** DuckDB puts `GMT+5` east of Greenwich, and Postgres west of it. They also differ on short names such as `BST`. */
const UNAMBIGUOUS_ZONE = /^(UTC|GMT)$|\//i;

const name = z.string().min(1);
const serverShape = { url: z.string(), maxConnections: z.int().min(1), table: name };
const READ_SHAPE = {
  ...serverShape,
  query: name,
  partitionColumn: name,
  numPartitions: z.int().min(1).max(MAX_PARTITIONS),
  customSchema: z.string().or(z.looseObject({})),
};
export const POSTGRES_WRITE_SHAPE = {
  ...serverShape,
  mode: z.enum(['error', 'append', 'overwrite', 'upsert']),
  key: name.or(z.array(name).min(1)),
  stagingSchema: name,
};

export function checkPostgresReadOptions(options: PostgresReadOptions): void {
  checkServerOptions('read.postgres', options, READ_SHAPE);
  if ((options.table === undefined) === (options.query === undefined)) {
    throw invalidOption('In read.postgres, give either table or query.');
  }
  if (options.query?.includes('\0')) throw invalidOption('In read.postgres, query has a NUL character.');
}

export function checkPostgresWriteOptions(options: PostgresWriteOptions, method = 'write.postgres'): void {
  checkServerOptions(method, options, POSTGRES_WRITE_SHAPE);
  if (options.table === undefined) throw invalidOption(`${method} needs a table.`);
  if ((options.mode === 'upsert') !== (options.key !== undefined)) {
    throw invalidOption(`In ${method}, mode 'upsert' needs a key, and no other mode takes one.`);
  }
}

/** No message here shows what was given, since that may hold a password. */
function checkServerOptions(method: string, options: PostgresReadOptions, shape: Record<string, z.ZodType>): void {
  checkUrl(method, options);
  checkOptions(method, options, shape);
  if (options.table !== undefined) parseTableName(options.table);
}

export function checkUrl(method: string, options: PostgresOptions): void {
  if (typeof options?.url === 'string' && URL_FORM.test(options.url)) return;
  const form = "{ url: 'postgres://user:password@host:5432/database' }";
  const advice = 'Write the user and the password with encodeURIComponent.';
  throw invalidOption(`${method} needs options with a URL of the form ${form}. ${advice}`);
}

/** Gives `host:port/database` of a checked URL. The user and the parameters are left out, as they may hold a password. */
export function addressOf(url: string): string {
  return url.replace(/^\w+:\/\/(.*@)?/s, '').replace(/\?.*/s, '');
}

export function serverOf({ url, maxConnections }: PostgresOptions, settings: Settings): Server {
  const timeZone = settings['spark.sql.session.timeZone'];
  if (!UNAMBIGUOUS_ZONE.test(timeZone)) {
    const problem = `spark.sql.session.timeZone is "${timeZone}", which Postgres may take for another zone.`;
    throw new BrazierError('INVALID_SETTING', `${problem} Give UTC, or a name such as Europe/Oslo or Etc/GMT-5.`);
  }
  return { url, timeZone, maxConnections: maxConnections ?? DEFAULT_MAX_CONNECTIONS };
}
