// Turns a window into the OVER clause of the aggregate that it is given to.
import { BrazierError } from '../../../shared/errors.js';
import { expandAll, precompute, standaloneSql, traitsOf, type Expression, type Value } from './expression.js';
import { resolveSortKeys } from './sort-keys.js';

export interface Frame {
  unit: 'ROWS' | 'RANGE';
  /** A negative offset is before the current row, and an infinite one is the partition's end. */
  start: number;
  end: number;
}

export interface WindowParts {
  partitionBy: readonly Expression[];
  orderBy: readonly Expression[];
  frame?: Frame;
}

/** This is how Spark prints a window's default frame for functions that take no frame. */
const RUNNING_ROWS: Frame = { unit: 'ROWS', start: -Infinity, end: 0 };

function boundText(offset: number): string {
  if (offset === 0) return 'CURRENT ROW';
  const distance = Math.abs(offset) < Number.MAX_SAFE_INTEGER ? Math.abs(offset) : 'UNBOUNDED';
  return `${distance} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
}

function overText(partitionKeys: string[], orderKeys: string[], frame?: Frame): string {
  const clauses = [
    partitionKeys.length > 0 && `PARTITION BY ${partitionKeys.join(', ')}`,
    orderKeys.length > 0 && `ORDER BY ${orderKeys.join(', ')}`,
    frame && `${frame.unit} BETWEEN ${boundText(frame.start)} AND ${boundText(frame.end)}`,
  ];
  return `OVER (${clauses.filter(Boolean).join(' ')})`;
}

function printedFrame({ frame, orderBy }: WindowParts, functionName: string): Frame {
  if (frame) return frame;
  if (/^(row_number|rank|dense_rank|percent_rank|ntile)\(/i.test(functionName)) return RUNNING_ROWS;
  return orderBy.length > 0 ? { ...RUNNING_ROWS, unit: 'RANGE' } : { ...RUNNING_ROWS, end: Infinity };
}

export function overWindow(expression: Expression, parts: WindowParts): Expression {
  return {
    async resolve(scope) {
      const keyScope = { ...scope, window: undefined };
      const asKey = (value: Value) => (value.traits.isWindow ? precompute(value, scope) : value);
      const partitionKeys = (await expandAll(parts.partitionBy, keyScope)).map(asKey);
      const { values, directions } = await resolveSortKeys(parts.orderBy, keyScope);
      const orderKeys = values.map(asKey);
      const clauseOf = (textOf: (value: Value) => string, frame?: Frame) => {
        const ordering = orderKeys.map((key, index) => `${textOf(key)} ${directions[index]}`);
        return overText(partitionKeys.map(textOf), ordering, frame);
      };
      // A window with no order of its own follows the DataFrame's, unless its rows are groups.
      const rowOrder = orderKeys.length === 0 && !scope.groupKeys ? scope.order : undefined;
      const isOrderedFrame = rowOrder && parts.frame?.unit === 'ROWS';
      const window = {
        sql: isOrderedFrame
          ? overText(partitionKeys.map(standaloneSql), [rowOrder], parts.frame)
          : clauseOf(standaloneSql, parts.frame),
        isOrdered: orderKeys.length > 0,
        argumentOrder: isOrderedFrame ? undefined : rowOrder,
      };
      const value = await expression.resolve({ ...scope, window });
      if (!value.sql.includes(window.sql)) {
        throw new BrazierError('INVALID_EXPRESSION', `${value.name} is neither an aggregate nor a window function.`);
      }
      const name = `${value.name} ${clauseOf((key) => key.name, printedFrame(parts, value.name))}`;
      return { sql: value.sql, type: value.type, name, traits: traitsOf([value, ...partitionKeys, ...orderKeys]) };
    },
  };
}
