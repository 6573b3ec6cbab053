// These types let the compiler follow columns. A Column does not know its DataFrame, so its type is a type rule such as
// `SumOf<Reference<'total'>>`, which `Evaluate` works out once the type of the rows is known. Nothing here runs.
import type { SimpleValues } from '../../../shared/sql/values/type-names.js';

/** A Column carries its type parameters under this key. No object has it at run time. */
export declare const TYPES: unique symbol;

/**
 * This is the type of a column of 32-bit integers. Its values are plain numbers. The compiler tells it from `number`,
 * since the sum of integers is a `bigint`.
 */
export type Int = number & { readonly int?: true };

/**
 * This stands where the compiler must allow a value both ways, which neither `unknown` nor `never` does. A Column whose
 * names it does not know fits every DataFrame, and every Column can be assigned to a plain `Column`.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Unchecked = any;

/** This is a Column that names no other columns than these. */
export interface ColumnUsing<Names> {
  readonly [TYPES]: { value: unknown; uses: Names; name: string };
}

export type AnyColumn = ColumnUsing<string>;

/** Where a function takes a column, a string is a column's name. */
export type ColumnOrName = AnyColumn | string;

/** Where a function takes a value, a string is that text. */
export type ColumnOrValue = AnyColumn | string | number | bigint | boolean | object | null;

/** A name that is not known until the program runs is not checked. */
type KnownName<Name extends string> = string extends Name ? never : Name;

export type UsesOf<C> = C extends AnyColumn ? C[typeof TYPES]['uses'] : C extends string ? KnownName<C> : never;

/** Keeps the Columns among values. */
export type ColumnIn<V> = Extract<V, AnyColumn>;

type LastPart<Path extends string> = Path extends `${string}.${infer Rest}` ? LastPart<Rest> : Path;

export type NameOfColumn<C> = C extends AnyColumn ? C[typeof TYPES]['name'] : C extends string ? LastPart<C> : never;

export type TypeOf<C> = C extends AnyColumn
  ? C[typeof TYPES]['value']
  : C extends string
    ? Reference<C>
    : TypeOfValue<C>;

export type TypeOfValue<V> = V extends AnyColumn
  ? V[typeof TYPES]['value']
  : V extends number
    ? TypeOfNumber<V>
    : V extends string
      ? string
      : V extends boolean
        ? boolean
        : V extends bigint
          ? bigint
          : V extends readonly (infer Item)[]
            ? ListOf<TypeOfValue<Item>>
            : V;

type TypeOfNumber<N extends number> = number extends N ? number : `${N}` extends `${bigint}` ? Int : number;

interface TypeRule<Kind, Operand> {
  readonly [TYPES]: [Kind, Operand];
}

export type Reference<Name> = TypeRule<'reference', Name>;
export type ListOf<Item> = TypeRule<'list', Item>;
export type ItemOf<List> = TypeRule<'item', List>;
export type FieldOf<Struct, Name> = TypeRule<'field', [Struct, Name]>;
export type StructOf<Fields> = TypeRule<'struct', Fields>;
export type NotNull<T> = TypeRule<'notNull', T>;
/** Values of all the types in a union are combined in this type. */
export type CommonOf<T> = TypeRule<'common', T>;
export type SumOf<T> = TypeRule<'sum', T>;
/** Decimals stay decimals in a division or a mean, and all else becomes a number. */
export type QuotientOf<T> = TypeRule<'quotient', T>;
/** Arrays stay arrays in `concat` and `reverse`, and all else becomes text. */
export type JoinedOf<T> = TypeRule<'joined', T>;
/** A part of binary data is binary, and a part of anything else is text. */
export type PartOf<T> = TypeRule<'part', T>;
/** `floor` and `ceil` give this type. */
export type WholeOf<T> = TypeRule<'whole', T>;

type Field<Struct, Name> = unknown extends Struct
  ? unknown
  : Struct extends null | undefined
    ? null
    : Name extends keyof Struct
      ? Struct[Name]
      : Struct extends readonly (infer Item)[]
        ? Name extends number
          ? Item
          : Field<Item, Name>[]
        : unknown;

type Path<Row, Name> = Name extends keyof Row
  ? Row[Name]
  : Name extends `${infer First}.${infer Rest}`
    ? First extends keyof Row
      ? Path<NonNullable<Row[First]>, Rest> | Extract<Row[First], null>
      : Path<Row, Rest>
    : unknown;

/** Tells the numeric types apart. A decimal is text. */
type KindOf<T> = T extends number
  ? 'int' extends keyof T
    ? 'int'
    : 'double'
  : T extends bigint
    ? 'bigint'
    : T extends string
      ? 'text'
      : T extends Date
        ? 'date'
        : T extends null | undefined
          ? never
          : 'other';

type Common<T> = unknown extends T
  ? unknown
  : 'other' extends KindOf<T>
    ? T
    : | Extract<T, null>
      | ('date' extends KindOf<T>
          ? Date
          : 'double' extends KindOf<T>
            ? number
            : 'text' extends KindOf<T>
              ? string
              : 'bigint' extends KindOf<T>
                ? bigint
                : T);

type Sum<T> = unknown extends T
  ? unknown
  : 'double' extends KindOf<T>
    ? number
    : 'text' extends KindOf<T>
      ? string
      : bigint;
type Quotient<T> = unknown extends T
  ? unknown
  : 'double' extends KindOf<T>
    ? number
    : 'text' extends KindOf<T>
      ? string
      : number;
type Whole<T> = unknown extends T ? unknown : 'text' extends KindOf<T> ? string : bigint;

interface Results<T> {
  list: T[];
  item: unknown extends T ? unknown : T extends readonly (infer Item)[] ? Item : T extends null ? null : T[keyof T];
  notNull: unknown extends T ? unknown : NonNullable<T>;
  common: Common<T>;
  joined: unknown extends T ? unknown : T extends readonly unknown[] | Uint8Array | null ? T : string;
  part: T extends Uint8Array ? Uint8Array : T extends null ? null : string;
  sum: Sum<T>;
  quotient: Quotient<T>;
  whole: Whole<T>;
}

/** Gives the type of a column's values in a DataFrame of these rows. */
export type Evaluate<T, Row> =
  T extends TypeRule<infer Kind, infer Operand>
    ? Kind extends 'reference'
      ? Path<Row, Operand>
      : Kind extends 'field'
        ? Operand extends [infer Struct, infer Name]
          ? Field<Evaluate<Struct, Row>, Name>
          : never
        : Kind extends 'struct'
          ? { [C in Operand as NameOfColumn<C>]: Evaluate<TypeOf<C>, Row> }
          : Results<Evaluate<Operand, Row>>[Kind & keyof Results<unknown>]
    : T;

type IntegerName = 'tinyint' | 'smallint' | 'int' | 'integer';

/** These are the values of a type that a user wrote, apart from null. */
export type ValueOfType<Type> = Type extends IntegerName
  ? Int
  : Type extends keyof SimpleValues
    ? SimpleValues[Type]
    : Type extends `decimal${string}`
      ? string
      : Type extends readonly [infer Item]
        ? (ValueOfType<Item> | null)[]
        : Type extends string
          ? unknown
          : RowOf<Type>;

/** A table with the schema `S` has rows of this type. */
export type RowOf<S> = { -readonly [Name in keyof S]: ValueOfType<S[Name]> | null };
