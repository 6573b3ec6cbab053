// This file turns a user's TypeScript function into a function of columns.
import { callSite } from '../../../shared/closure/call-site.js';
import { capture } from '../../../shared/closure/capture.js';
import { sqlOfType } from '../../../shared/sql/values/data-type.js';
import { dataTypeOf, type ColumnType } from '../../../shared/sql/values/type-names.js';
import { checkSynchronous } from '../../arguments.js';
import type { ColumnOrName, ValueOfType, Unchecked } from '../columns/column-types.js';
import { columnExpressions, columnOf, type Computed } from '../columns/column.js';
import { apply, type Template } from '../expressions/call.js';
import { expandAll, Typed } from '../expressions/expression.js';
import { UserFunction } from '../query/user-function.js';

/** Any function fits this type, and the parameters of one that declares no types are not checked. */
export type UserCode = (...values: Unchecked[]) => unknown;

/** It takes columns or their names, and gives the Column of the function's results. */
export type UserDefinedFunction<T = unknown> = <C extends ColumnOrName[]>(
  ...columns: C
) => Computed<T | null, C[number]>;

const definitions = new WeakMap<object, UserFunction>();

/** Gives the function that `udf` made a value of, if it did. */
export function definitionOf(value: object): UserFunction | undefined {
  return definitions.get(value);
}

/**
 * Makes a function of columns from a TypeScript function, which runs in the tasks and may use any closure. It is called
 * for nulls too, and its results are checked against the type. The built-in functions are much faster.
 * @example
 * const initials = udf((name: string) => name.replace(/(\w)\w* ?/g, '$1'), 'string');
 * await spark.range(1).select({ x: initials(lit('Ada Lovelace')) }).first(); // => { x: 'AL' }
 */
export function udf<const Type extends ColumnType = 'string'>(
  f: UserCode,
  returnType?: Type,
): UserDefinedFunction<ValueOfType<Type>> {
  checkSynchronous('udf', f);
  const type = dataTypeOf(returnType ?? 'string', 'The return type');
  const definition = new UserFunction(capture(f, callSite()), sqlOfType(type));
  const template: Template = (...operands) => new Typed(`${definition.name}(${operands.join(', ')})`, type);
  const ofColumns = (...columns: unknown[]) => {
    const operands = columnExpressions(columns);
    return columnOf({
      async resolve(scope) {
        const value = await apply(f.name || 'udf', await expandAll(operands, scope), template, scope);
        scope.inputs.push(definition);
        return { ...value, traits: { ...value.traits, isVolatile: true } };
      },
    });
  };
  definitions.set(ofColumns, definition);
  return ofColumns;
}
