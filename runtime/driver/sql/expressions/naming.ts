// Aliases and casts decide what a column is called.
import type { DataType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { invalidArgument } from '../../arguments.js';
import { apply } from './call.js';
import { cast } from './cast.js';
import { expandAll, type Expression, type Value } from './expression.js';

export function aliased(expression: Expression, names: readonly string[]): Expression {
  const rename = (value: Value, alias: string): Value => {
    return { ...value, name: `${value.name} AS ${alias}`, alias, attribute: undefined };
  };
  const checkCount = (count: number) => {
    if (count === names.length) return;
    throw invalidArgument(`alias was given ${names.length} names for ${count} columns.`);
  };
  return {
    async resolve(scope) {
      checkCount(1);
      return rename(await expression.resolve(scope), names[0]);
    },
    async expand(scope) {
      const values = await expandAll([expression], scope);
      checkCount(values.length);
      return values.map((value, index) => rename(value, names[index]));
    },
  };
}

/** A cast keeps the name of a column, as in Spark. */
export function castExpression(expression: Expression, type: DataType, word: 'CAST' | 'TRY_CAST'): Expression {
  const typeName = nameOfType(type).replace('number', 'double').toUpperCase();
  const isNested = type.kind !== 'simple' && type.kind !== 'decimal';
  const naming = (name: string) => (isNested ? name : `${word}(${name} AS ${typeName})`);
  return {
    async resolve(scope) {
      const value = await expression.resolve(scope);
      const result = await apply(naming, [value], (operand) => cast(operand, type, word), scope);
      return { ...result, alias: value.alias };
    },
  };
}
