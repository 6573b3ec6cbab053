import { check } from '../../arguments.js';
import type { Frame, WindowParts } from '../expressions/window.js';
import type { ColumnOrName, Unchecked, UsesOf } from './column-types.js';
import { columnExpressions } from './column.js';

type Keys = (ColumnOrName | readonly ColumnOrName[])[];
type UsesOfKeys<K> = K extends readonly (infer Key)[] ? UsesOf<Key> : UsesOf<K>;

/**
 * A window says which rows `Column.over` sees for each row. With an order and no frame, those are the rows of its
 * partition up to it and its ties. With no order they are the whole partition.
 * @example
 * const lastTwo = Window.orderBy('id').rowsBetween(-1, 0);
 * await spark.range(4).select({ n: sum('id').over(lastTwo) }).orderBy(desc('n')).first(); // => { n: 5n }
 */
export class WindowSpec<out Uses = Unchecked> {
  /** @internal */
  constructor(/** @internal */ readonly parts: WindowParts) {}

  /**
   * Keeps apart the rows that differ in these columns. With none, one task gets all rows.
   * @example
   * const sameParity = Window.partitionBy(col('id').mod(2));
   * await spark.range(4).select({ n: count().over(sameParity) }).first(); // => { n: 2n }
   */
  partitionBy<const K extends Keys>(...columns: K): WindowSpec<Uses | UsesOfKeys<K[number]>> {
    return new WindowSpec({ ...this.parts, partitionBy: columnExpressions(columns) });
  }

  /**
   * Orders the rows of each partition.
   * @example
   * const place = rowNumber().over(Window.orderBy(desc('id')));
   * await spark.range(3).withColumn('place', place).where('place = 1').first(); // => { id: 2n, place: 1 }
   */
  orderBy<const K extends Keys>(...columns: K): WindowSpec<Uses | UsesOfKeys<K[number]>> {
    return new WindowSpec({ ...this.parts, orderBy: columnExpressions(columns) });
  }

  /**
   * Takes the rows from `start` to `end` places after each row. A negative number is before it.
   * @example
   * const ahead = count().over(Window.orderBy('id').rowsBetween(1, Window.unboundedFollowing));
   * await spark.range(3).withColumn('ahead', ahead).orderBy('id').first(); // => { id: 0n, ahead: 2n }
   */
  rowsBetween(start: number, end: number): WindowSpec<Uses> {
    return new WindowSpec({ ...this.parts, frame: frameOf('ROWS', start, end) });
  }

  /**
   * Takes the rows whose ordering value is from `start` to `end` past that of each row. For a date those are days.
   * @example
   * const near = count().over(Window.orderBy('id').rangeBetween(0, 10));
   * await spark.range(0, 30, 10).withColumn('near', near).orderBy('id').first(); // => { id: 0n, near: 2n }
   */
  rangeBetween(start: number, end: number): WindowSpec<Uses> {
    return new WindowSpec({ ...this.parts, frame: frameOf('RANGE', start, end) });
  }
}

function frameOf(unit: Frame['unit'], start: number, end: number): Frame {
  for (const bound of [start, end]) {
    check(Number.isInteger(bound) || Math.abs(bound) === Infinity, "A frame's bound", 'a whole number', bound);
  }
  check(start <= end && start < Infinity && end > -Infinity, "A frame's start", `at most its end, ${end}`, start);
  return { unit, start, end };
}

/**
 * Windows start here. `unboundedPreceding`, `currentRow` and `unboundedFollowing` are bounds for frames.
 * @example
 * const df = spark.range(3).withColumns({ x: rowNumber().over(Window.orderBy('id')) }).orderBy('id');
 * (await df.collect()).map((row) => row.x); // => [1, 2, 3]
 */
export const Window: WindowSpec<never> &
  Readonly<Record<'unboundedPreceding' | 'currentRow' | 'unboundedFollowing', number>> = Object.assign(
  new WindowSpec<never>({ partitionBy: [], orderBy: [] }),
  {
    unboundedPreceding: -Infinity,
    currentRow: 0,
    unboundedFollowing: Infinity,
  },
);
