// Takes a field from a struct, an item from an array, or a value from a map.
import type { StructType } from '../../../shared/sql/values/data-type.js';
import { apply } from './call.js';
import { asBigint, cast } from './cast.js';
import { dateBeside } from './constants.js';
import { Typed, type Scope, type Value } from './expression.js';
import { literal } from './literal.js';
import { sameName, unknownName } from './names.js';
import { failIf, fieldSql, nullIfAnyNull, structSql, type Sql } from './snippets.js';
import { commonType, listOf, typeMismatch, wrongType } from './types.js';

function fieldNamed({ fields }: StructType, name: string): StructType['fields'][number] {
  const field = fields.find((each) => sameName(each.name, name));
  if (field) return field;
  const names = fields.map((each) => each.name);
  throw unknownName('field', name, names);
}

export function mapValue(map: Typed, given: Typed): Typed {
  if (map.type.kind !== 'map') throw wrongType('an array, a map or a struct', map.type);
  const key = dateBeside(given, map.type.key);
  const keyType = commonType([map.type.key, key.type]);
  const widened = cast(map, { ...map.type, key: keyType });
  return new Typed(`map_extract_value(${widened}, ${cast(key, keyType)})`, map.type.value);
}

function element(container: Typed, key: Typed): Typed {
  const { type } = container;
  const name = key.literal?.value;
  if (type.kind === 'struct' && typeof name === 'string') {
    const field = fieldNamed(type, name);
    return new Typed(fieldSql(container, field.name), field.type);
  }
  if (type.kind !== 'list') return mapValue(container, key);
  if (type.item.kind === 'struct' && typeof name === 'string') {
    const field = fieldNamed(type.item, name);
    return new Typed(`list_transform(${container}, lambda item: ${fieldSql('item', field.name)})`, listOf(field.type));
  }
  const index = asBigint(key);
  const isOutside = `${container} IS NOT NULL AND (${index} < 0 OR ${index} >= len(${container}))`;
  const message = 'An array index is out of bounds. Use get to have null instead.';
  return new Typed(failIf(isOutside, message, `list_extract(${container}, ${index} + 1)`), type.item);
}

/** An array's items count from zero. */
export async function elementOf(container: Value, given: Value | string, scope: Scope): Promise<Value> {
  const key = typeof given === 'string' ? await literal(given).resolve(scope) : given;
  const isField = container.type.kind !== 'map' && typeof key.literal?.value === 'string';
  const name = isField ? `${container.name}.${key.name}` : `${container.name}[${key.name}]`;
  return apply(() => name, [container, key], element, scope);
}

/** Gives a struct with other fields. `change` gets the name and SQL of each field that it has now. */
function changeFields(struct: Typed, change: (fields: [string, Sql][]) => [string, Sql][]): string {
  if (struct.type.kind !== 'struct') throw wrongType('a struct', struct.type);
  const fields = change(struct.type.fields.map(({ name }) => [name, fieldSql(struct, name)]));
  if (fields.length === 0) throw typeMismatch('A struct must keep a field.');
  return nullIfAnyNull([struct], structSql(fields));
}

/** Applies `change` to the struct that holds the last field of a path such as `a.b`. */
function changeAt(
  struct: Typed,
  path: string[],
  change: (fields: [string, Sql][], name: string) => [string, Sql][],
): string {
  const [first, ...rest] = path;
  return changeFields(struct, (fields) => {
    if (rest.length === 0) return change(fields, first);
    const inner = fieldNamed(struct.type as StructType, first);
    const changed = changeAt(new Typed(fieldSql(struct, inner.name), inner.type), rest, change);
    return fields.map(([name, sql]) => [name, name === inner.name ? changed : sql]);
  });
}

export function withField(struct: Typed, path: string[], value: Typed): string {
  return changeAt(struct, path, (fields, name) => {
    const index = fields.findIndex(([each]) => sameName(each, name));
    return index < 0 ? [...fields, [name, value]] : fields.with(index, [name, value]);
  });
}

export function withoutField(struct: Typed, path: string[]): string {
  return changeAt(struct, path, (fields, name) => fields.filter(([each]) => !sameName(each, name)));
}
