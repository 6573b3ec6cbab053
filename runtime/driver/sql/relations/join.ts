import { BrazierError } from '../../../shared/errors.js';
import { check } from '../../arguments.js';
import { asBoolean, unify } from '../expressions/cast.js';
import {
  COLUMN_PLACEHOLDER,
  newAttributeId,
  Typed,
  typedOf,
  type Attribute,
  type Expression,
  type Scope,
} from '../expressions/expression.js';
import { compare } from '../expressions/logic.js';
import { sameName, unknownName } from '../expressions/names.js';
import type { Context } from '../text/context.js';
import { Source, type Input } from '../text/source.js';
import { fromSql, relationOver, asSubquery, selectList, type Relation } from './relation.js';

const JOIN_KINDS = {
  inner: 'INNER',
  cross: 'INNER',
  left: 'LEFT',
  leftouter: 'LEFT',
  right: 'RIGHT',
  rightouter: 'RIGHT',
  full: 'FULL',
  fullouter: 'FULL',
  outer: 'FULL',
  semi: 'SEMI',
  leftsemi: 'SEMI',
  anti: 'ANTI',
  leftanti: 'ANTI',
} as const;

export type JoinKind = (typeof JOIN_KINDS)[keyof typeof JOIN_KINDS];

export function joinKindOf(how: string): JoinKind {
  const name = String(how).toLowerCase().replaceAll('_', '');
  check(Object.hasOwn(JOIN_KINDS, name), 'The kind of a join', 'inner, left, right, full, semi, anti or cross', how);
  return JOIN_KINDS[name as keyof typeof JOIN_KINDS];
}

/** Rows match by the columns of these names, or by a condition. */
export type JoinOn = { names: readonly string[] } | { condition: Expression };

interface Side {
  from: string;
  input: Input;
  columns: Attribute[];
  hidden: Attribute[];
}

/** Both sides may come from one DataFrame, so each gets ids of its own. */
function sideOf(relation: Relation, alias: string): Side {
  const joinKeys = relation.hidden.filter((attribute) => attribute.isJoinKey);
  const { origin, columns, hidden } = asSubquery({ ...relation, hidden: joinKeys, order: [] });
  const newIds = new Map([...columns, ...hidden].map(({ id }) => [id, newAttributeId()]));
  const onSide = (attribute: Attribute) => {
    return { ...attribute, id: newIds.get(attribute.id)!, sql: attribute.sql.replace(/^t\./, `${alias}.`) };
  };
  return {
    from: fromSql(origin, alias),
    input: origin.input,
    columns: columns.map(onSide),
    hidden: hidden.map(onSide),
  };
}

interface Matching {
  condition: string;
  columns: Attribute[];
  hidden: Attribute[];
}

function keyOf(side: Side, name: string, which: string): Attribute {
  const found = side.columns.filter((column) => sameName(column.name, name));
  if (found.length > 0) return found[0];
  const names = side.columns.map((column) => column.name);
  throw unknownName(`${which} column`, name, names);
}

/** Each key is in the result once, before the other columns. */
function matchByNames(left: Side, right: Side, names: readonly string[], kind: JoinKind): Matching {
  const pairs = names.map((name) => [keyOf(left, name, 'left'), keyOf(right, name, 'right')]);
  const typed = ({ sql, type }: Attribute) => new Typed(sql, type);
  const keys = pairs.map(([leftKey, rightKey]) => {
    if (kind !== 'FULL') return kind === 'RIGHT' ? rightKey : leftKey;
    const both = unify([typed(leftKey), typed(rightKey)]);
    return {
      id: newAttributeId(),
      name: leftKey.name,
      type: both[0].type,
      sql: `coalesce(${both.join(', ')})`,
      traits: {},
    };
  });
  const used = pairs.flat();
  return {
    condition:
      pairs.map(([leftKey, rightKey]) => compare(typed(leftKey), '=', typed(rightKey))).join(' AND ') || 'TRUE',
    columns: [...keys, ...[...left.columns, ...right.columns].filter((column) => !used.includes(column))],
    hidden: used.filter((key) => !keys.includes(key)).map((key) => ({ ...key, isJoinKey: true })),
  };
}

async function matchByCondition(expression: Expression, scope: Scope): Promise<Matching> {
  const value = await expression.resolve(scope);
  if (value.traits.isAggregate || value.traits.isWindow || scope.precomputed.length > 0) {
    throw new BrazierError('INVALID_EXPRESSION', `${value.name} cannot stand in a join. Make it a column first.`);
  }
  const sqlById = new Map([...scope.columns, ...scope.hidden].map(({ id, sql }) => [id, sql]));
  const condition = asBoolean(typedOf(value)).sql.replace(COLUMN_PLACEHOLDER, (_, id) => sqlById.get(Number(id))!);
  return { condition, columns: [...scope.columns], hidden: [] };
}

export async function join(
  leftRelation: Relation,
  rightRelation: Relation,
  on: JoinOn,
  kind: JoinKind,
  context: Context,
): Promise<Relation> {
  const [left, right] = [sideOf(leftRelation, 'l'), sideOf(rightRelation, 'r')];
  const earlierKeys = [...left.hidden, ...right.hidden];
  const inputs = [left.input, right.input];
  const scope = { context, columns: [...left.columns, ...right.columns], hidden: earlierKeys, inputs, precomputed: [] };
  const matching =
    'names' in on ? matchByNames(left, right, on.names, kind) : await matchByCondition(on.condition, scope);
  const isKept = ({ sql }: Attribute) => (kind !== 'SEMI' && kind !== 'ANTI') || sql.startsWith('l.');
  const columns = matching.columns.filter(isKept);
  const attributes = [...columns, ...[...matching.hidden, ...earlierKeys].filter(isKept)];
  const sql = `SELECT ${selectList(attributes)} FROM ${left.from} ${kind} JOIN ${right.from} ON ${matching.condition}`;
  const joined = relationOver(new Source(sql, inputs), attributes);
  return { ...joined, columns: joined.columns.slice(0, columns.length), hidden: joined.columns.slice(columns.length) };
}
