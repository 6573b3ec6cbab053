// Finds the column that a name means. Case does not count, and a dot leads to a qualified column or into a struct.
import { BrazierError } from '../../../shared/errors.js';
import { elementOf } from './elements.js';
import {
  valueOfAttribute,
  type Attribute,
  type Expression,
  type History,
  type Scope,
  type Value,
} from './expression.js';
import { sameName, unknownName } from './names.js';
import { wrongType } from './types.js';

/** Backticks keep a dot from cutting a name, as in Spark. */
export function partsOf(name: string): string[] {
  if (!/[.`]/.test(name)) return [name];
  const parts = name.match(/(?:`[^`]*`)+|[^.]+/g) ?? [name];
  return parts.map((part) => (/^`.*`$/s.test(part) ? part.slice(1, -1).replaceAll('``', '`') : part));
}

function ambiguous(name: string, count: number): BrazierError {
  const remedy = "Give each side of a join an alias, and write col('a.name'), or rename one of them first.";
  return new BrazierError('AMBIGUOUS_COLUMN', `The name ${name} is ambiguous: ${count} columns have it. ${remedy}`);
}

/** A column that was selected twice is still one column. */
function onlyOne(matches: readonly Attribute[], name: string): Attribute | undefined {
  const ids = new Set(matches.map((attribute) => attribute.id));
  if (ids.size > 1) throw ambiguous(name, ids.size);
  return matches[0];
}

/** Gives the column with which a path starts, and the rest of the path. */
function findStart(parts: readonly string[], scope: Scope): { value: Value; rest: string[] } | undefined {
  const [first, second] = parts;
  const isQualified = (each: Attribute) =>
    parts.length > 1 && sameName(each.qualifier, first) && sameName(each.name, second);
  const isPlain = (each: Attribute) => sameName(each.name, first);
  const startAt = (attribute: Attribute | undefined, length: number) => {
    return attribute && { value: valueOfAttribute(attribute, parts[length - 1]), rest: parts.slice(length) };
  };
  const alias = scope.earlierAliases?.findLast((value) => sameName(value.alias, first));
  return (
    startAt(onlyOne(scope.columns.filter(isQualified), `${first}.${second}`), 2) ??
    startAt(onlyOne(scope.columns.filter(isPlain), first), 1) ??
    startAt(scope.hidden.find(isQualified), 2) ??
    startAt(
      scope.hidden.find((each) => isPlain(each) && !each.isJoinKey),
      1,
    ) ??
    (alias && { value: alias, rest: parts.slice(1) })
  );
}

export async function findPath(parts: readonly string[], scope: Scope): Promise<Value | undefined> {
  const start = findStart(parts, scope) ?? findStart([parts.join('.')], scope);
  if (!start) return undefined;
  let { value } = start;
  for (const field of start.rest) value = { ...(await elementOf(value, field, scope)), alias: field };
  return value;
}

type KnownNames = Pick<Scope, 'columns' | 'droppedByDistinct'>;

function droppedColumn(name: string, { droppedByDistinct }: KnownNames): BrazierError | undefined {
  if (!droppedByDistinct?.some((dropped) => sameName(dropped, name))) return undefined;
  const problem = `The column ${name} was dropped before distinct, so a row no longer has one value of it.`;
  const advice = `Keep it in the select, or use groupBy with an aggregate such as min('${name}').`;
  return new BrazierError('UNKNOWN_COLUMN', `${problem} ${advice}`);
}

export function unknownColumn(parts: readonly string[], scope: KnownNames): BrazierError {
  const { columns } = scope;
  const isQualified = parts.length > 1;
  const names = columns.map(({ name, qualifier }) => (isQualified && qualifier ? `${qualifier}.${name}` : name));
  return droppedColumn(parts[0], scope) ?? unknownName('column', parts.join('.'), names);
}

/** Gives all columns, those of one qualifier, or the fields of a struct. */
async function expandStar(path: string[], scope: Scope): Promise<Value[]> {
  if (path.length === 0) return scope.columns.map((attribute) => valueOfAttribute(attribute));
  const candidates = [...scope.hidden.filter((attribute) => attribute.isJoinKey), ...scope.columns];
  const qualified = candidates.filter((attribute) => path.length === 1 && sameName(attribute.qualifier, path[0]));
  if (qualified.length > 0) return qualified.map((attribute) => valueOfAttribute(attribute));
  const struct = await findPath(path, scope);
  if (!struct) throw unknownColumn(path, scope);
  if (struct.type.kind !== 'struct') throw wrongType(`a struct before .*`, struct.type);
  const fields: Value[] = [];
  for (const { name } of struct.type.fields) fields.push({ ...(await elementOf(struct, name, scope)), alias: name });
  return fields;
}

export function reference(name: string): Expression {
  const parts = partsOf(name);
  if (name === '*' || name.endsWith('.*')) {
    return {
      isStar: name === '*',
      expand: (scope) => expandStar(parts.slice(0, -1), scope),
      resolve: () => Promise.reject(new BrazierError('INVALID_EXPRESSION', `${name} cannot stand for one value.`)),
    };
  }
  return {
    async resolve(scope) {
      const value = await findPath(parts, scope);
      if (!value) throw unknownColumn(parts, scope);
      return value;
    },
  };
}

/** Gives the steps that the column has been through since `origin`, the latest first, or nothing if it was not there. */
function stepsSince(origin: History | undefined, { history }: Attribute): object[] | undefined {
  const steps = [];
  for (let link = history; link; link = link.earlier) {
    if (link === origin) return steps;
    steps.push(link.step);
  }
  return undefined;
}

/**
 * Finds what has become of one DataFrame's column. If both sides of a join have it, it means the side that is that very
 * DataFrame. If neither is, it is ambiguous.
 */
function descendantOf(original: Attribute, scope: Scope): Value {
  const descendants = [...scope.columns, ...scope.hidden].flatMap((attribute) => {
    const steps = stepsSince(original.history, attribute);
    return steps ? [{ attribute, steps }] : [];
  });
  // The step at which two copies meet is the first that both go through.
  const isJoinedDirectly = (steps: object[]) =>
    steps.length === 0 || descendants.every((other) => other.steps.includes(steps.at(-1)!));
  const all = descendants.map(({ attribute }) => attribute);
  const direct = descendants.filter(({ steps }) => isJoinedDirectly(steps)).map(({ attribute }) => attribute);
  const candidates = direct.length > 0 ? direct : all;
  const visible = candidates.filter((attribute) => scope.columns.includes(attribute));
  const found = onlyOne(visible.length > 0 ? visible : candidates, original.name);
  if (found) return valueOfAttribute(found);
  const problem = `The column ${original.name} is of a DataFrame that this one does not hold.`;
  throw droppedColumn(original.name, scope) ?? new BrazierError('UNKNOWN_COLUMN', problem);
}

/** Refers to a name in one DataFrame, which may be used on those that are made from it. */
export function boundReference(name: string, columnsOfOwner: () => Promise<readonly Attribute[]>): Expression {
  const parts = partsOf(name);
  if (name === '*') {
    const expand = async (scope: Scope) => (await columnsOfOwner()).map((column) => descendantOf(column, scope));
    return { ...reference(name), expand };
  }
  return {
    async resolve(scope) {
      const owner = { ...scope, columns: await columnsOfOwner(), hidden: [], earlierAliases: [] };
      const start = findStart(parts, owner) ?? findStart([name], owner);
      if (!start) throw unknownColumn(parts, owner);
      let value = descendantOf(start.value.attribute!, scope);
      for (const field of start.rest) value = { ...(await elementOf(value, field, scope)), alias: field };
      return value;
    },
  };
}
