import { BrazierError } from '../../../shared/errors.js';
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { cast } from '../expressions/cast.js';
import { newAttributeId, Typed } from '../expressions/expression.js';
import { isIntegerKey, sameName } from '../expressions/names.js';
import { fieldSql, nullIfAnyNull, structSql, withValues, type Sql } from '../expressions/snippets.js';
import { commonType, isSame, listOf, NULL, typeMismatch } from '../expressions/types.js';
import { Source } from '../text/source.js';
import { withPlainZerosInKeys } from './aggregate.js';
import { fromAndWhere, isWholeOrigin, relationOver, selectList, sourceOf, type Relation } from './relation.js';

export type SetOperator = 'UNION ALL' | 'INTERSECT' | 'INTERSECT ALL' | 'EXCEPT' | 'EXCEPT ALL';

function branchOf(relation: Relation, types: readonly DataType[], operator: SetOperator): Source {
  const { origin, columns } = relation;
  const needsCast = columns.some((column, index) => !isSame(column.type, types[index]));
  // A loop of unions makes one flat list of branches.
  if (operator === 'UNION ALL' && origin.isUnionAll && !needsCast && isWholeOrigin(relation)) {
    return origin.input as Source;
  }
  const converted = columns.map((column, index) => ({
    ...column,
    sql: cast(new Typed(column.sql, column.type), types[index]).sql,
  }));
  return sourceOf(relation, `(SELECT ${selectList(converted)} ${fromAndWhere(relation)})`);
}

/** An object, such as a record or a schema, lists a key such as `2031` first, which its writer may not have seen. */
function refuseMovedColumn(first: readonly Named[], second: readonly Named[]): void {
  const { name } = first[0];
  const place = second.findIndex((column) => column.name === name);
  const looksMoved = isIntegerKey(name) && !isIntegerKey(first.at(-1)!.name) && !isIntegerKey(second[0].name);
  if (!looksMoved || place < 0) return;
  const problem = `The column ${name} is number 1 on one side and number ${place + 1} on the other, and columns match by position.`;
  const advice = 'An object lists such a key first. Use unionByName, or select the columns in one order.';
  throw new BrazierError('AMBIGUOUS_COLUMN', `${problem} ${advice}`);
}

/** Columns match by position, and take the names of the left side. */
export function setOperation(left: Relation, operator: SetOperator, right: Relation): Relation {
  if (left.columns.length !== right.columns.length) {
    const counts = `${left.columns.length} and ${right.columns.length}`;
    throw typeMismatch(`Both DataFrames must have as many columns, but they have ${counts}.`);
  }
  refuseMovedColumn(left.columns, right.columns);
  refuseMovedColumn(right.columns, left.columns);
  const types = left.columns.map((column, index) => commonType([column.type, right.columns[index].type]));
  const [first, second] = [branchOf(left, types, operator), branchOf(right, types, operator)];
  const source = new Source(`${first.sql} ${operator} ${second.sql}`, [...first.inputs, ...second.inputs]);
  // A column that was selected twice holds two sets of values from here on.
  const attributes = left.columns.map((column, index) => ({ ...column, id: newAttributeId(), type: types[index] }));
  const relation = relationOver(source, attributes);
  if (operator !== 'UNION ALL') return withPlainZerosInKeys(relation);
  return { ...relation, origin: { ...relation.origin, isUnionAll: true } };
}

interface Named {
  name: string;
  type: DataType;
}

/** Gives the fields of both sides, those of the left first. Structs within them are merged likewise. */
function mergeByName(left: readonly Named[], right: readonly Named[], allowsMissing: boolean): Named[] {
  const find = (fields: readonly Named[], name: string) => {
    const found = fields.filter((field) => sameName(field.name, name));
    if (found.length > 1) {
      throw new BrazierError('AMBIGUOUS_COLUMN', `The name ${name} is ambiguous: two columns have it.`);
    }
    if (found.length === 1 || allowsMissing) return found.at(0);
    const problem = `Only one side has the column ${name}. Pass { allowMissingColumns: true } to fill it with nulls.`;
    throw new BrazierError('UNKNOWN_COLUMN', problem);
  };
  const mergeTypes = (a: DataType, b: DataType): DataType => {
    if (a.kind === 'list' && b.kind === 'list') return listOf(mergeTypes(a.item, b.item));
    if (a.kind !== 'struct' || b.kind !== 'struct') return commonType([a, b]);
    return { kind: 'struct', fields: mergeByName(a.fields, b.fields, allowsMissing) };
  };
  const merged = left.map(({ name, type }) => ({ name, type: mergeTypes(type, find(right, name)?.type ?? NULL) }));
  return [...merged, ...right.filter(({ name }) => !find(left, name))];
}

/** Is `cast`, but the fields of structs match by name, and those that are missing are null. */
function castByName(value: Typed, type: DataType): Sql {
  const from = value.type;
  if (isSame(from, type)) return value;
  if (from.kind === 'list' && type.kind === 'list') {
    return `list_transform(${value}, lambda item: ${castByName(new Typed('item', from.item), type.item)})`;
  }
  if (from.kind !== 'struct' || type.kind !== 'struct') return cast(value, type);
  const fields = type.fields.map((target) => {
    const field = from.fields.find(({ name }) => sameName(name, target.name));
    const given = field ? new Typed(fieldSql('whole', field.name), field.type) : new Typed('NULL', NULL);
    return [target.name, castByName(given, target.type)] as const;
  });
  return withValues({ whole: value }, nullIfAnyNull(['whole'], structSql(fields)));
}

export function unionByName(left: Relation, right: Relation, allowsMissing: boolean): Relation {
  const targets = mergeByName(left.columns, right.columns, allowsMissing);
  const arranged = (relation: Relation): Relation => {
    const columns = targets.map(({ name, type }) => {
      const absent = { id: newAttributeId(), name, type: NULL, sql: 'NULL', traits: {} };
      const column = relation.columns.find((each) => sameName(each.name, name)) ?? absent;
      return { ...column, type, sql: String(castByName(new Typed(column.sql, column.type), type)) };
    });
    return { ...relation, columns };
  };
  return setOperation(arranged(left), 'UNION ALL', arranged(right));
}
