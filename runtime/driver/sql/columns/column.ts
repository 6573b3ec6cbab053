import { types } from 'node:util';
import { staysOnDriver } from '../../../shared/closure/by-name.js';
import { dataTypeOf, type ColumnType } from '../../../shared/sql/values/type-names.js';
import { check, invalidArgument } from '../../arguments.js';
import { divide, multiply, remainder, sumOrDifference } from '../expressions/arithmetic.js';
import { call, type Naming, type Template } from '../expressions/call.js';
import { asBoolean, unify } from '../expressions/cast.js';
import { elementOf, withField, withoutField } from '../expressions/elements.js';
import { resolveAll, Typed, type Expression, type SortOrder } from '../expressions/expression.js';
import { literal } from '../expressions/literal.js';
import { caseWhen, compare, connect, isInExpression } from '../expressions/logic.js';
import { aliased, castExpression } from '../expressions/naming.js';
import { partsOf, reference } from '../expressions/references.js';
import { withSortOrder } from '../expressions/sort-keys.js';
import { regexTest } from '../expressions/regex.js';
import { isNaNSql, likeTest, substringSql, textTest } from '../expressions/strings.js';
import { BOOLEAN } from '../expressions/types.js';
import { overWindow } from '../expressions/window.js';
import type {
  AnyColumn,
  ColumnIn,
  ColumnOrValue,
  CommonOf,
  FieldOf,
  PartOf,
  QuotientOf,
  TypeOfValue,
  UsesOf,
  ValueOfType,
  Unchecked,
} from './column-types.js';
import type { TYPES } from './column-types.js';
import type { WindowSpec } from './window.js';

/** This is the result of a function of the columns `C`. */
export type Computed<T, C> = Column<T, UsesOf<C>>;

/**
 * A Column says how to compute a value for each row. It holds no data, and means something only in a DataFrame's
 * method. TypeScript cannot overload operators, so they are methods, and a plain value beside one is a constant. The
 * type parameters are the type of its values, the names that it uses, and its own name.
 * @example
 * const df = spark.createDataFrame([{ price: 2, units: 3 }]);
 * await df.select(col('price').mul(col('units')).add(1).alias('total')).first(); // => { total: 7 }
 */
export class Column<out T = unknown, out Uses = Unchecked, out Name extends string = string> {
  /**
   * Only the compiler sees this.
   * @hidden
   */
  declare readonly [TYPES]: { value: T; uses: Uses; name: Name };

  /** @internal */
  constructor(/** @internal */ readonly expression: Expression) {}

  // Comparisons

  /**
   * Tests for equality. A comparison with null gives null, and NaN equals NaN.
   * @example
   * await spark.range(1).select({ x: lit(1).eq(1) }).first(); // => { x: true }
   */
  eq<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '=', other);
  }

  /**
   * Tests for a difference. A comparison with null gives null, so `where` drops that row.
   * @example
   * await spark.range(1).select({ x: lit(1).neq(null) }).first(); // => { x: null }
   */
  neq<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '<>', other, (a, b) => `(NOT (${a} = ${b}))`);
  }

  /**
   * Tests for equality, and takes null to equal null.
   * @example
   * await spark.range(1).select({ x: lit(null).eqNullSafe(null) }).first(); // => { x: true }
   */
  eqNullSafe<A extends ColumnOrValue>(other: A): Column<boolean, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, 'IS NOT DISTINCT FROM', other, (a, b) => `(${a} <=> ${b})`);
  }

  /**
   * Tests whether this is greater. Text beside a date or a number is read as one.
   * @example
   * await spark.range(1).select({ x: toDate(lit('2031-02-01')).gt('2031-01-31') }).first(); // => { x: true }
   */
  gt<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '>', other);
  }

  /**
   * Tests whether this is greater or equal.
   * @example
   * await spark.range(1).select({ x: lit(2).gte(2) }).first(); // => { x: true }
   */
  gte<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '>=', other);
  }

  /**
   * Tests whether this is less.
   * @example
   * await spark.range(1).select({ x: lit(2).lt(2) }).first(); // => { x: false }
   */
  lt<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '<', other);
  }

  /**
   * Tests whether this is less or equal.
   * @example
   * await spark.range(1).select({ x: lit(2).lte(2) }).first(); // => { x: true }
   */
  lte<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return comparison(this, '<=', other);
  }

  /**
   * Tests whether this lies between two bounds, which are included.
   * @example
   * await spark.range(1).select({ x: lit(3).between(1, 3) }).first(); // => { x: true }
   */
  between<A extends ColumnOrValue, B extends ColumnOrValue>(
    lower: A,
    upper: B,
  ): Column<boolean | null, Uses | UsesOf<ColumnIn<A>> | UsesOf<ColumnIn<B>>> {
    return columnOf(connect(this.gte(lower).expression, 'AND', this.lte(upper).expression));
  }

  /**
   * Tests whether this is among the values, which may also be given as one array or set.
   * @example
   * await spark.range(1).select({ x: lit('b').isin(['a', 'b']) }).first(); // => { x: true }
   */
  isin<A extends ColumnOrValue[]>(...values: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A[number]>>> {
    const [first] = values;
    const isCollection = values.length === 1 && (Array.isArray(first) || types.isSet(first));
    const candidates = (isCollection ? [...first] : values).map(valueExpression);
    return columnOf(isInExpression(this.expression, candidates));
  }

  /**
   * Tests for null.
   * @example
   * await spark.range(1).select({ x: lit(null).isNull() }).first(); // => { x: true }
   */
  isNull(): Column<boolean, Uses> {
    return method(
      this,
      (a) => `(${a} IS NULL)`,
      [],
      (a) => new Typed(`(${a} IS NULL)`, BOOLEAN),
    );
  }

  /**
   * Tests for any value but null.
   * @example
   * await spark.range(1).select({ x: lit(1).isNotNull() }).first(); // => { x: true }
   */
  isNotNull(): Column<boolean, Uses> {
    return method(
      this,
      (a) => `(${a} IS NOT NULL)`,
      [],
      (a) => new Typed(`(${a} IS NOT NULL)`, BOOLEAN),
    );
  }

  /**
   * Tests for NaN. Null is not NaN.
   * @example
   * await spark.range(1).select({ x: lit(NaN).isNaN() }).first(); // => { x: true }
   */
  isNaN(): Column<boolean, Uses> {
    return method(this, 'isnan', [], isNaNSql);
  }

  // Conditions

  /**
   * Is true if both are. Null stands for unknown, so null and false is false.
   * @example
   * await spark.range(1).select({ x: lit(true).and(false) }).first(); // => { x: false }
   */
  and<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return columnOf(connect(this.expression, 'AND', valueExpression(other)));
  }

  /**
   * Is true if either is.
   * @example
   * await spark.range(1).select({ x: lit(true).or(null) }).first(); // => { x: true }
   */
  or<A extends ColumnOrValue>(other: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return columnOf(connect(this.expression, 'OR', valueExpression(other)));
  }

  /**
   * Gives the opposite of a condition. The opposite of null is null.
   * @example
   * await spark.range(1).select({ x: lit(true).not() }).first(); // => { x: false }
   */
  not(): Column<boolean | null, Uses> {
    return method(
      this,
      (a) => `(NOT ${a})`,
      [],
      (a) => new Typed(`(NOT ${asBoolean(a)})`, BOOLEAN),
    );
  }

  /**
   * Adds a branch to the function `when`.
   * @example
   * await spark.range(1).select({ x: when(lit(false), 'a').when(lit(true), 'b') }).first(); // => { x: 'b' }
   */
  when<C extends AnyColumn, V extends ColumnOrValue>(
    condition: C,
    value: V,
  ): Column<CommonOf<T | TypeOfValue<V>>, Uses | UsesOf<C | ColumnIn<V>>> {
    return columnOf(caseWhen([...branchesOf(this, 'when'), conditionExpression(condition), valueExpression(value)]));
  }

  /**
   * Gives the value of `when` for rows that meet no condition. Without it they get null.
   * @example
   * await spark.range(1).select({ x: when(lit(false), 'a').otherwise('b') }).first(); // => { x: 'b' }
   */
  otherwise<A extends ColumnOrValue>(value: A): Column<CommonOf<T | TypeOfValue<A>>, Uses | UsesOf<ColumnIn<A>>> {
    return columnOf(caseWhen([...branchesOf(this, 'otherwise'), valueExpression(value)]));
  }

  // Arithmetic

  /**
   * Adds a number, or days to a date. An overflow fails the query.
   * @example
   * await spark.range(1).select({ x: lit(1).add(2) }).first(); // => { x: 3 }
   */
  add<A extends ColumnOrValue>(other: A): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return columnOf(sumOrDifference(this.expression, '+', valueExpression(other)));
  }

  /**
   * Subtracts a number, or days from a date.
   * @example
   * await spark.range(1).select({ x: lit(1).sub(2) }).first(); // => { x: -1 }
   */
  sub<A extends ColumnOrValue>(other: A): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return columnOf(sumOrDifference(this.expression, '-', valueExpression(other)));
  }

  /**
   * Multiplies. A decimal times an integer or a decimal is exact, and times a fraction such as 1.1 is a number.
   * @example
   * await spark.range(1).select({ x: lit('0.1').cast('decimal(2,1)').mul(3) }).first(); // => { x: '0.3' }
   */
  mul<A extends ColumnOrValue>(other: A): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('*'), [other], multiply);
  }

  /**
   * Divides. Integers divide as numbers, decimals stay decimals, and a divisor of zero fails the query.
   * @example
   * await spark.range(1).select({ x: lit(7).div(2) }).first(); // => { x: 3.5 }
   */
  div<A extends ColumnOrValue>(other: A): Column<QuotientOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('/'), [other], divide);
  }

  /**
   * Gives the remainder, which has the sign of this column.
   * @example
   * await spark.range(1).select({ x: lit(-7).mod(3) }).first(); // => { x: -1 }
   */
  mod<A extends ColumnOrValue>(other: A): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('%'), [other], (a, b) => remainder(a, b));
  }

  /**
   * Keeps the bits that both integers have.
   * @example
   * await spark.range(1).select({ x: lit(6).bitwiseAND(3) }).first(); // => { x: 2 }
   */
  bitwiseAND<A extends ColumnOrValue>(
    other: A,
  ): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('&'), [other], (a, b) => `(${unify([a, b]).join(' & ')})`);
  }

  /**
   * Keeps the bits that either integer has.
   * @example
   * await spark.range(1).select({ x: lit(6).bitwiseOR(3) }).first(); // => { x: 7 }
   */
  bitwiseOR<A extends ColumnOrValue>(
    other: A,
  ): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('|'), [other], (a, b) => `(${unify([a, b]).join(' | ')})`);
  }

  /**
   * Keeps the bits that only one of the integers has.
   * @example
   * await spark.range(1).select({ x: lit(6).bitwiseXOR(3) }).first(); // => { x: 5 }
   */
  bitwiseXOR<A extends ColumnOrValue>(
    other: A,
  ): Column<CommonOf<T | TypeOfValue<A>> | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, infix('^'), [other], (a, b) => `xor(${unify([a, b]).join(', ')})`);
  }

  // Text

  /**
   * Matches a whole text against a pattern in which `%` is any text and `_` any character. A backslash escapes them.
   * @example
   * await spark.range(1).select({ x: lit('bolt').like('b%') }).first(); // => { x: true }
   */
  like<A extends AnyColumn | string>(pattern: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, (a, b) => `${a} LIKE ${b}`, [pattern], likeTest('LIKE'));
  }

  /**
   * Works like `like`, but case does not count.
   * @example
   * await spark.range(1).select({ x: lit('Bolt').ilike('b%') }).first(); // => { x: true }
   */
  ilike<A extends AnyColumn | string>(pattern: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'ilike', [pattern], likeTest('ILIKE'));
  }

  /**
   * Tests whether a regular expression matches anywhere in the text.
   * @example
   * await spark.range(1).select({ x: lit('bolt').rlike('o.t') }).first(); // => { x: true }
   */
  rlike<A extends AnyColumn | string>(pattern: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'RLIKE', [pattern], regexTest);
  }

  /**
   * Tests whether the text holds another.
   * @example
   * await spark.range(1).select({ x: lit('bolt').contains('ol') }).first(); // => { x: true }
   */
  contains<A extends AnyColumn | string>(part: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'contains', [part], textTest('contains'));
  }

  /**
   * Tests whether the text starts with another.
   * @example
   * await spark.range(1).select({ x: lit('bolt').startsWith('bo') }).first(); // => { x: true }
   */
  startsWith<A extends AnyColumn | string>(prefix: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'startswith', [prefix], textTest('starts_with'));
  }

  /**
   * This is PySpark's spelling of `startsWith`.
   * @example
   * await spark.range(1).select({ x: lit('bolt').startswith('lt') }).first(); // => { x: false }
   */
  startswith<A extends AnyColumn | string>(prefix: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return this.startsWith(prefix);
  }

  /**
   * Tests whether the text ends with another.
   * @example
   * await spark.range(1).select({ x: lit('bolt').endsWith('lt') }).first(); // => { x: true }
   */
  endsWith<A extends AnyColumn | string>(suffix: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'endswith', [suffix], textTest('ends_with'));
  }

  /**
   * This is PySpark's spelling of `endsWith`.
   * @example
   * await spark.range(1).select({ x: lit('bolt').endswith('bo') }).first(); // => { x: false }
   */
  endswith<A extends AnyColumn | string>(suffix: A): Column<boolean | null, Uses | UsesOf<ColumnIn<A>>> {
    return this.endsWith(suffix);
  }

  /**
   * Gives a part of the text. Positions count from 1, and a negative one counts from the end.
   * @example
   * await spark.range(1).select({ x: lit('bolt').substr(2, 2) }).first(); // => { x: 'ol' }
   */
  substr<A extends ColumnOrValue, B extends ColumnOrValue>(
    position: A,
    length: B,
  ): Column<PartOf<T> | null, Uses | UsesOf<ColumnIn<A>> | UsesOf<ColumnIn<B>>> {
    return method(this, 'substr', [position, length], substringSql);
  }

  // Arrays, maps and structs

  /**
   * Gives an array's item, counting from 0, or a map's value. An index outside the array fails the query.
   * @example
   * await spark.range(1).select({ x: lit(['a', 'b']).getItem(1) }).first(); // => { x: 'b' }
   */
  getItem<K extends AnyColumn | string | number>(key: K): Column<FieldOf<T, K> | null, Uses | UsesOf<ColumnIn<K>>> {
    const operands = [this.expression, valueExpression(key)];
    return columnOf({
      async resolve(scope) {
        const [container, index] = await resolveAll(operands, scope);
        return elementOf(container, index, scope);
      },
    });
  }

  /**
   * Gives a field of a struct, or of each struct in an array.
   * @example
   * await spark.range(1).select({ x: lit({ city: 'Oslo' }).getField('city') }).first(); // => { x: 'Oslo' }
   */
  getField<Field extends string>(name: Field): Column<FieldOf<T, Field> | null, Uses> {
    return columnOf(this.getItem(name).expression);
  }

  /**
   * Adds a field to a struct, or replaces one. A name such as `a.b` leads into a nested struct.
   * @example
   * await spark.range(1).select({ x: lit({ a: 1 }).withField('b', lit(2)) }).first(); // => { x: { a: 1, b: 2 } }
   */
  withField<A extends ColumnOrValue>(name: string, value: A): Column<unknown, Uses | UsesOf<ColumnIn<A>>> {
    return method(this, 'update_fields', [value], (struct, field) => withField(struct, partsOf(name), field));
  }

  /**
   * Takes fields out of a struct.
   * @example
   * await spark.range(1).select({ x: lit({ a: 1, b: 2 }).dropFields('a') }).first(); // => { x: { b: 2 } }
   */
  dropFields(...names: string[]): Column<unknown, Uses> {
    const dropOne = (column: Column, name: string) =>
      method(column, 'update_fields', [], (struct) => withoutField(struct, partsOf(name)));
    return names.reduce(dropOne, this);
  }

  // Names, types, order and windows

  /**
   * Names the column. A function that makes several columns, such as `posexplode`, takes a name for each.
   * @example
   * await spark.range(1).select(col('id').alias('key')).columns(); // => ['key']
   */
  alias<Names extends [string, ...string[]]>(
    ...names: Names
  ): Column<Names extends [string] ? T : unknown, Uses, Names[number]> {
    names.forEach(checkName);
    return columnOf(aliased(this.expression, names));
  }

  /**
   * Converts to a type, which is written as in a schema. A fraction is cut off to make an integer, and a value that
   * does not fit fails the query.
   * @example
   * await spark.range(1).select({ x: lit(2.9).cast('int') }).first(); // => { x: 2 }
   */
  cast<const Type extends ColumnType>(type: Type): Column<ValueOfType<Type> | null, Uses, Name> {
    return columnOf(castExpression(this.expression, dataTypeOf(type), 'CAST'));
  }

  /**
   * Works like `cast`, but a value that does not fit becomes null.
   * @example
   * await spark.range(1).select({ x: lit('many').tryCast('int') }).first(); // => { x: null }
   */
  tryCast<const Type extends ColumnType>(type: Type): Column<ValueOfType<Type> | null, Uses, Name> {
    return columnOf(castExpression(this.expression, dataTypeOf(type), 'TRY_CAST'));
  }

  /**
   * Sorts from the least value, with nulls first. That is the default.
   * @example
   * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
   * await df.orderBy(col('n').asc()).first(); // => { n: null }
   */
  asc(): Column<T, Uses> {
    return this.ascNullsFirst();
  }

  /**
   * Sorts from the least value, with nulls first.
   * @example
   * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
   * await df.orderBy(col('n').ascNullsFirst()).first(); // => { n: null }
   */
  ascNullsFirst(): Column<T, Uses> {
    return sorted(this, { descending: false, nullsFirst: true });
  }

  /**
   * Sorts from the least value, with nulls last.
   * @example
   * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
   * await df.orderBy(col('n').ascNullsLast()).first(); // => { n: 1 }
   */
  ascNullsLast(): Column<T, Uses> {
    return sorted(this, { descending: false, nullsFirst: false });
  }

  /**
   * Sorts from the greatest value, with nulls last.
   * @example
   * await spark.range(3).orderBy(col('id').desc()).first(); // => { id: 2n }
   */
  desc(): Column<T, Uses> {
    return this.descNullsLast();
  }

  /**
   * Sorts from the greatest value, with nulls first.
   * @example
   * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
   * await df.orderBy(col('n').descNullsFirst()).first(); // => { n: null }
   */
  descNullsFirst(): Column<T, Uses> {
    return sorted(this, { descending: true, nullsFirst: true });
  }

  /**
   * Sorts from the greatest value, with nulls last.
   * @example
   * const df = spark.createDataFrame([{ n: 1 }, { n: null }]);
   * await df.orderBy(col('n').descNullsLast()).first(); // => { n: 1 }
   */
  descNullsLast(): Column<T, Uses> {
    return sorted(this, { descending: true, nullsFirst: false });
  }

  /**
   * Computes an aggregate or a window function for each row, from the rows of its window.
   * @example
   * const df = spark.range(3).withColumns({ x: sum('id').over(Window.orderBy('id')) }).orderBy('id');
   * (await df.collect()).map((row) => row.x); // => [0n, 1n, 3n]
   */
  over<WindowUses>(window: WindowSpec<WindowUses>): Column<T, Uses | WindowUses> {
    check(Boolean(window?.parts), 'What over takes', 'a window, such as Window.partitionBy(...)', window);
    return columnOf(overWindow(this.expression, window.parts));
  }

  /**
   * Without this, `col('a') + 1` would silently be text.
   * @internal
   */
  [Symbol.toPrimitive](): never {
    throw invalidArgument(
      'A Column cannot be used with + or >, or within a string. Use its methods, such as add and gt.',
    );
  }
}

staysOnDriver(Column, "A Column means something only in a DataFrame's method. Use the row's own field in a function.");

/** The result fits any Column type, so the signature of the function that returns it says which it is. */
export function columnOf(expression: Expression): Column<never, never, never> {
  return new Column(expression);
}

export function checkName(name: unknown): void {
  check(typeof name === 'string' && !name.includes('\0'), "A column's name", 'a string with no NUL character', name);
}

/** A string is a column's name. */
export function columnExpression(column: unknown): Expression {
  if (column instanceof Column) return column.expression;
  check(typeof column === 'string', 'A column', 'a name or a Column, such as lit(1) for a constant', column);
  return reference(column as string);
}

/** A string is a constant. */
export function valueExpression(value: unknown): Expression {
  if (value instanceof Column) return value.expression;
  check(value !== undefined, 'A value', 'a Column, a constant or null', value);
  if (Array.isArray(value) && value.some((item) => item instanceof Column)) {
    throw invalidArgument('An array of constants cannot hold a Column. Use the function array.');
  }
  return literal(value);
}

export function conditionExpression(condition: unknown): Expression {
  check(condition instanceof Column, 'A condition', "a Column, such as col('a').eq(1)", condition);
  return (condition as Column).expression;
}

/** Columns may be given one by one, or in arrays. */
export function columnExpressions(columns: readonly unknown[]): Expression[] {
  return columns.flat().map(columnExpression);
}

function method(self: Column, naming: Naming, others: unknown[], template: Template) {
  return columnOf(call(naming, [self.expression, ...others.map(valueExpression)], template));
}

function infix(operator: string): Naming {
  return (a, b) => `(${a} ${operator} ${b})`;
}

function comparison(self: Column, operator: string, other: unknown, naming = infix(operator)) {
  return method(self, naming, [other], (a, b) => compare(a, operator, b));
}

function sorted(self: Column, sortOrder: SortOrder) {
  return columnOf(withSortOrder(self.expression, sortOrder));
}

function branchesOf({ expression: { chain } }: Column, name: string): Expression[] {
  if (chain?.operator === 'WHEN') return chain.operands;
  throw invalidArgument(`${name} must follow when(...), and nothing may follow otherwise.`);
}
