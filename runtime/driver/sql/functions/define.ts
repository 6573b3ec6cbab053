// These are short ways to define a function. Each takes the arguments as the user gave them.
import { Column, columnExpression, columnExpressions, columnOf, valueExpression } from '../columns/column.js';
import {
  aggregateCall,
  apply,
  call,
  type AggregateOptions,
  type AggregateTemplate,
  type Naming,
  type Template,
} from '../expressions/call.js';
import { expandAll, Typed, type Value } from '../expressions/expression.js';
import { reference } from '../expressions/references.js';
import { typeMismatch } from '../expressions/types.js';

/** Defines a function of one row. A string among the arguments is a column's name. */
export function scalar(naming: Naming, columns: readonly unknown[], template: Template) {
  return columnOf(call(naming, columns.map(columnExpression), template));
}

/** Defines an aggregate or a window function. A string among the arguments is a column's name. */
export function aggregateFunction(
  naming: Naming,
  columns: readonly unknown[],
  template: AggregateTemplate,
  options?: AggregateOptions,
) {
  return columnOf(aggregateCall(naming, columns.map(columnExpression), template, options));
}

/** Wraps an argument in which a string is a constant. */
export function constant(value: unknown): Column {
  return columnOf(valueExpression(value));
}

/** Wraps an argument in which a string is a column's name, and any other plain value is a constant. */
export function columnOrConstant(value: unknown): Column {
  return typeof value === 'string' ? columnOf(reference(value)) : constant(value);
}

/** Gives the text of an argument that must be known before the query runs, such as a pattern. */
export function constantText(operand: Typed, what: string): string {
  const value = operand.literal?.value;
  if (typeof value === 'string') return value;
  throw typeMismatch(`${what} must be a constant string.`);
}

/** Defines a function whose arguments may be `*`, and whose template needs their names. */
export function ofNamedValues(naming: Naming, columns: readonly unknown[], templateOf: (values: Value[]) => Template) {
  const operands = columnExpressions(columns);
  return columnOf({
    async resolve(scope) {
      const values = await expandAll(operands, scope);
      return apply(naming, values, templateOf(values), scope);
    },
  });
}

/** Defines a function of any number of columns, which may be given as `*` or in an array. */
export function variadic(naming: Naming, columns: readonly unknown[], template: Template) {
  return ofNamedValues(naming, columns, () => template);
}
