// Finds one schema for Parquet files to which columns were added, or in which they were widened.
import { BrazierError } from '../../../../shared/errors.js';
import { commonType, integerRangeOf } from '../../../../shared/sql/files/common-type.js';
import { findByName } from '../../../../shared/sql/files/names.js';
import type { StoredColumn } from '../../../../shared/sql/files/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { simpleType, sqlOfType, TIMESTAMP, type DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { nameOfType } from '../../../../shared/sql/values/type-names.js';

/** These are the different schemas of a table's files, each with the path of a file that has it. */
export type Schemas = Map<StoredColumn[], string>;

function typeOf({ type, isInt96 }: StoredColumn): DataType {
  return isInt96 ? simpleType(TIMESTAMP) : parseType(type);
}

export function mergeSchemas(schemas: Schemas): Field[] {
  const merged = new Map<string, { name: string; type: DataType; path: string }>();
  for (const [schema, path] of schemas) {
    for (const column of schema) {
      const key = column.name.toLowerCase();
      const known = merged.get(key) ?? { name: column.name, type: typeOf(column), path };
      const type = commonType(known.type, typeOf(column));
      if (!type) {
        const types = `${nameOfType(known.type)} in ${known.path}, and ${nameOfType(typeOf(column))} in ${path}`;
        const advice = 'Read those files apart, cast the column, and join the results with unionByName.';
        throw new BrazierError('BAD_FILE', `Column ${known.name} is ${types}. ${advice}`);
      }
      merged.set(key, { ...known, type });
    }
  }
  return [...merged.values()].map(({ name, type }) => ({ name, type: sqlOfType(type) }));
}

/** Refuses files whose values would change on the way to the table's types. */
export function checkSchemasFit(schemas: Schemas, fields: Field[]): void {
  for (const [schema, path] of schemas) {
    for (const field of fields) {
      const column = findByName(schema, field.name);
      if (!column || column.type === field.type || fits(typeOf(column), parseType(field.type))) continue;
      const [stored, wanted] = [typeOf(column), parseType(field.type)].map(nameOfType);
      const problem = `Column ${field.name} is ${stored} in ${path}, and cannot be read as ${wanted} without loss.`;
      throw new BrazierError('BAD_FILE', `${problem} Read it with its own type, and cast it.`);
    }
  }
}

function fits(stored: DataType, wanted: DataType): boolean {
  // A cast between integers fails on a value that is out of range, so it changes none.
  if (integerRangeOf(stored) && integerRangeOf(wanted)) return true;
  if (stored.kind === 'decimal' && wanted.kind === 'decimal') return stored.scale <= wanted.scale;
  if (stored.kind === 'list' && wanted.kind === 'list') return fits(stored.item, wanted.item);
  if (stored.kind === 'struct' && wanted.kind === 'struct') {
    return wanted.fields.every(({ name, type }) => fits(findByName(stored.fields, name)?.type ?? type, type));
  }
  const common = commonType(wanted, stored);
  return common !== undefined && sqlOfType(common) === sqlOfType(wanted);
}
