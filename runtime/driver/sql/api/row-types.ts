// These types let the compiler follow a DataFrame's columns through its methods. Nothing here runs.
import type { Row } from '../../../shared/sql/schema/field.js';
import type {
  ColumnOrName,
  ColumnUsing,
  Evaluate,
  NameOfColumn,
  RowOf,
  TypeOf,
  UsesOf,
} from '../columns/column-types.js';

/** This makes the compiler show an object's fields, and not the steps that made it. */
export type Simplify<T> = { [Name in keyof T]: T[Name] } & {};

/** A name with a dot may be qualified or lead into a struct, and is checked when the query is. */
export type NameIn<R> = (keyof R & string) | `${string}.${string}` | '*';

/** This is a column of rows `R`, or its name. */
export type ColumnOf<R> = NameIn<R> | ColumnUsing<NameIn<R>>;

export type Columns<R> = (ColumnOf<R> | readonly ColumnOf<R>[])[];

/** This holds new columns by their names. */
export type NamedColumns<R> = Record<string, ColumnUsing<NameIn<R>>>;

export type Selection<R> = ColumnOf<R> | readonly ColumnOf<R>[] | NamedColumns<R>;

export type Evaluated<Named, R> = { -readonly [Name in keyof Named]: Evaluate<TypeOf<Named[Name]>, R> };

type RowOfOne<C, R> = C extends readonly (infer Item)[]
  ? RowOfOne<Item, R>
  : C extends ColumnOrName
    ? NameOfColumn<C> extends '*'
      ? '*' extends C | UsesOf<C>
        ? R
        : Row
      : string extends NameOfColumn<C>
        ? Row
        : { [Name in NameOfColumn<C>]: Evaluate<TypeOf<C>, R> }
    : Evaluated<C, R>;

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/**
 * Selecting the columns `C` gives rows of this type. If the compiler cannot tell all names, here or before, any name is
 * allowed.
 */
export type Selected<C, R> = Simplify<Intersection<RowOfOne<C, R>> & (string extends keyof R ? Row : unknown)>;

export type Without<R, Names> = { [Name in keyof R as Name extends Names ? never : Name]: R[Name] };

/** This type has the columns of `R` and of `Added`, which replace those of their names. */
export type With<R, Added> = Simplify<Without<R, string extends keyof Added ? never : keyof Added> & Added>;

export type Renamed<R, Names> = Simplify<{
  [Name in keyof R as Name extends keyof Names ? Names[Name] & string : Name]: R[Name];
}>;

export type Nullable<R> = { [Name in keyof R]: R[Name] | null };

export type JoinHow =
  | ('inner' | 'cross' | 'left' | 'right' | 'full' | 'outer' | 'semi' | 'anti')
  | `${'left' | 'right' | 'full'}${'_outer' | 'outer' | 'Outer'}`
  | `left${'_semi' | 'semi' | 'Semi' | '_anti' | 'anti' | 'Anti'}`;

/** The right side's copy of a name that both sides have gets a suffix, unless it is a key. */
type RightOnly<Left, Right, Keys> = {
  [
    Name in keyof Right as string extends Name
      ? Name
      : Name extends Keys
        ? never
        : string extends keyof Left
          ? Name
          : Name extends keyof Left & string
            ? `${Name}_1`
            : Name
  ]: Right[Name];
};

export type Joined<Left, Right, Keys, How extends string> =
  Lowercase<How> extends `${string}${'semi' | 'anti'}`
    ? Left
    : Simplify<
        (Lowercase<How> extends `${'right' | 'full' | 'outer'}${string}` ? Nullable<Left> : Left) &
          (Lowercase<How> extends `${'left' | 'full' | 'outer'}${string}`
            ? Nullable<RightOnly<Left, Right, Keys>>
            : RightOnly<Left, Right, Keys>)
      >;

/** A program gets a row as this type, in which an `Int` is a plain number. */
export type Plain<T> = T extends number
  ? 'int' extends keyof T
    ? number
    : T
  : T extends Date | Uint8Array
    ? T
    : T extends object
      ? { [Name in keyof T]: Plain<T[Name]> }
      : T;

/** A table turns records into rows of this type. A missing field is null, and a Map is read back as an object. */
type Stored<T> = T extends undefined
  ? null
  : T extends Date | Uint8Array
    ? T
    : T extends ReadonlyMap<unknown, infer Value>
      ? Record<string, Stored<Value>>
      : T extends string | number | bigint | boolean | null
        ? T
        : T extends Iterable<infer Item>
          ? Stored<Item>[]
          : T extends object
            ? { -readonly [Name in keyof T]-?: Stored<T[Name]> | (undefined extends T[Name] ? null : never) }
            : T;

/** The rows have the schema's type, or that of the records if there is no schema. */
export type RowsOf<Records, S> = [S] extends [undefined]
  ? Stored<Records>
  : S extends string | readonly string[]
    ? Row
    : Simplify<RowOf<S>>;

type JoinKey<Left, Right> = keyof Left & keyof Right & string;
type JoinColumn<Left, Right> = ColumnUsing<NameIn<Left> | NameIn<Right>>;

/** A join takes the names of columns that both sides have, or conditions. */
export type JoinCondition<Left, Right> =
  | JoinKey<Left, Right>
  | readonly JoinKey<Left, Right>[]
  | JoinColumn<Left, Right>
  | readonly JoinColumn<Left, Right>[]
  | null;

/** `unionByName` gives rows of this type. */
export type United<A, B> = Simplify<{
  [Name in keyof A | keyof B]: (Name extends keyof A ? A[Name] : null) | (Name extends keyof B ? B[Name] : null);
}>;
