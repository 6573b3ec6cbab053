// A Relation is a DataFrame with its names resolved: one SELECT that is still open to more columns and conditions.
// DuckDB takes seconds to plan 200 nested SELECTs, so a step goes into the open one unless that changes its meaning.
import type { Field } from '../../../shared/sql/schema/field.js';
import { quoteName } from '../../../shared/sql/schema/quote.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { invalidArgument } from '../../arguments.js';
import { COLUMN_PLACEHOLDER, newAttributeId, type Attribute } from '../expressions/expression.js';
import { distinctNames, sameName } from '../expressions/names.js';
import { unknownColumn } from '../expressions/references.js';
import { Table } from '../query/table.js';
import { Source, type Input } from '../text/source.js';

/** A SELECT reads from its origin, under the alias `t`. */
export interface Origin {
  input: Source | Table;
  names: string[];
  isUnionAll?: boolean;
}

export interface SortKey {
  attribute: Attribute;
  direction: string;
}

export interface Relation {
  origin: Origin;
  conditions: string[];
  columns: Attribute[];
  /** These are join keys and dropped columns, the latest first. */
  hidden: Attribute[];
  /** These columns were dropped before a `distinct`, which leaves no one value of them for a row. */
  droppedByDistinct?: string[];
  /** The order is carried along, and written only where it counts: under a LIMIT, and in the last SELECT. */
  order: SortKey[];
  /** The origin gives its rows in that order already. */
  isSorted?: boolean;
  /** This stands in for `order` while the rows come in an order whose keys are not known. See `positions.ts`. */
  pendingPosition?: SortKey;
  /**
   * This holds the SQL of the aggregates that the last `agg` computed, for a `where` or an `orderBy` that repeats one.
   */
  aggregation?: { input: Relation; idsBySql: Map<string, number> };
}

/** The SQL of a longer column is not copied into those that use it. They get a SELECT of their own. */
const MAX_INLINED_LENGTH = 250;

/** DuckDB may take a lambda's parameter for a column of the same name, so columns get names that no parameter has. */
function innerName(name: string): string {
  return quoteName(`${name}#`);
}

export function fromSql({ input, names }: Origin, alias = 't'): string {
  return `${input instanceof Source ? input.placeholder : input.sql} AS ${alias}(${names.map(innerName).join(', ')})`;
}

export function columnSql(name: string): string {
  return `t.${innerName(name)}`;
}

/** Makes the relation of an input's columns as they are. */
export function relationOfFields(input: Source | Table, fields: readonly Field[]): Relation {
  const columns = fields.map(({ name, type }) => {
    return { id: newAttributeId(), name, type: parseType(type), sql: columnSql(name), traits: {} };
  });
  const origin = { input, names: fields.map((field) => field.name) };
  return { origin, conditions: [], columns, hidden: [], order: [] };
}

export async function relationOfTable(table: Table): Promise<Relation> {
  return relationOfFields(table, (await table.describe()).fields);
}

/** Gives the attributes as they are read from an input that has them in this order, under these names. */
function asReadFromInput(attributes: readonly Attribute[], names: readonly string[]): Attribute[] {
  return attributes.map((attribute, index) => ({ ...attribute, sql: columnSql(names[index]), traits: {} }));
}

export function namesOf(attributes: readonly Attribute[]): string[] {
  return distinctNames(attributes.map((attribute) => attribute.name));
}

export function selectList(attributes: readonly Attribute[], names = namesOf(attributes)): string {
  if (attributes.length === 0) throw invalidArgument('A DataFrame must have a column.');
  return attributes.map(({ sql }, index) => `${sql} AS ${quoteName(names[index])}`).join(', ');
}

export function fromAndWhere({ origin, conditions }: Relation): string {
  return `FROM ${fromSql(origin)}${conditions.length > 0 ? ` WHERE ${conditions.join(' AND ')}` : ''}`;
}

export function orderByClause({ order }: Relation): string {
  const keys = order.map(({ attribute, direction }) => `${attribute.sql} ${direction}`);
  return keys.length > 0 ? ` ORDER BY ${keys.join(', ')}` : '';
}

/**
 * Makes a source with the tables and functions that the relation's SQL names. Its conditions and columns name no others
 * than `extra`.
 */
export function sourceOf(relation: Relation, sql: string, extra: readonly Input[] = []): Source {
  return new Source(sql, [relation.origin.input, ...extra]);
}

function attributesById({ columns, hidden, order }: Relation): Map<number, Attribute> {
  const all = [...columns, ...hidden, ...order.map((key) => key.attribute)];
  const byId = new Map<number, Attribute>();
  for (const attribute of all) {
    if (!byId.has(attribute.id)) byId.set(attribute.id, attribute);
  }
  return byId;
}

/** Closes the SELECT, with `suffix` at its end, and opens one over it that has the same attributes. */
export function asSubquery(relation: Relation, { suffix = '', inputs = [] as readonly Input[] } = {}): Relation {
  const attributes = [...attributesById(relation).values()];
  const names = namesOf(attributes);
  const input = sourceOf(
    relation,
    `SELECT ${selectList(attributes, names)} ${fromAndWhere(relation)}${suffix}`,
    inputs,
  );
  const sqlById = new Map(attributes.map(({ id }, index) => [id, columnSql(names[index])]));
  const fromSubquery = (attribute: Attribute) => ({ ...attribute, sql: sqlById.get(attribute.id)!, traits: {} });
  return {
    ...relation,
    origin: { input, names },
    conditions: [],
    columns: relation.columns.map(fromSubquery),
    hidden: relation.hidden.map(fromSubquery),
    order: relation.order.map((key) => ({ ...key, attribute: fromSubquery(key.attribute) })),
  };
}

/**
 * Gives a function that replaces placeholders with the SQL of the relation's columns. If `texts` use a column whose SQL
 * cannot be copied, the relation first becomes a subquery.
 */
export function resolvePlaceholders(
  given: Relation,
  texts: readonly string[],
): { relation: Relation; fill(sql: string): string } {
  const usedIds = texts.flatMap((text) => Array.from(text.matchAll(COLUMN_PLACEHOLDER), ([, id]) => Number(id)));
  const known = attributesById(given);
  const isInlined = ({ sql, traits }: Attribute) => !traits.isWindow && sql.length <= MAX_INLINED_LENGTH;
  const relation = usedIds.every((id) => isInlined(known.get(id)!)) ? given : asSubquery(given);
  const attributes = attributesById(relation);
  return { relation, fill: (sql) => sql.replace(COLUMN_PLACEHOLDER, (_, id) => attributes.get(Number(id))!.sql) };
}

export function hasWindow(relation: Relation): boolean {
  return [...attributesById(relation).values()].some((attribute) => attribute.traits.isWindow);
}

/** Says whether the relation is its origin, with nothing added, dropped or renamed. */
export function isWholeOrigin({ origin, conditions, columns, order, isSorted }: Relation): boolean {
  const isUnchanged = ({ name, sql }: Attribute, index: number) =>
    name === origin.names[index] && sql === columnSql(name);
  const hasSameRows = conditions.length === 0 && (order.length === 0 || isSorted === true);
  return hasSameRows && columns.length === origin.names.length && columns.every(isUnchanged);
}

/** Gives the SELECT of the relation's own columns, in its order. */
export function resultOf(relation: Relation): Source {
  const { input } = relation.origin;
  if (input instanceof Source && isWholeOrigin(relation)) return input;
  const orderBy = relation.isSorted ? '' : orderByClause(relation);
  return sourceOf(relation, `SELECT ${selectList(relation.columns)} ${fromAndWhere(relation)}${orderBy}`);
}

/** Makes the relation of a SELECT that gives these attributes, under the names that `namesOf` gives them. */
export function relationOver(input: Source | Table, attributes: readonly Attribute[]): Relation {
  const names = namesOf(attributes);
  return {
    origin: { input, names },
    conditions: [],
    columns: asReadFromInput(attributes, names),
    hidden: [],
    order: [],
  };
}

/** Gives the columns that have a name, which is taken as it is, with any dots. There is at least one. */
export function columnsNamed({ columns }: Relation, name: string): Attribute[] {
  const found = columns.filter((column) => sameName(column.name, name) || sameName(`\`${column.name}\``, name));
  if (found.length === 0) throw unknownColumn([name], { columns });
  return found;
}
