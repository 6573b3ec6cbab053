// One random Column has one value for a row, however often a step uses it. Whether it is used twice is known only once
// the whole step is resolved, so until then a placeholder stands for it.
import { newAttributeId, placeholderOf, type Expression, type Scope, type Value } from './expression.js';

function placeholderOfDraw(index: number): string {
  return `\0draw ${index}\0`;
}

/** A lambda draws anew for each item, so there the value stays as it is. */
export function asDraw(expression: Expression): Expression {
  return {
    async resolve(scope) {
      const value = await expression.resolve(scope);
      if (!scope.draws || scope.lambdaDepth) return value;
      scope.draws.set(expression, value);
      return { ...value, sql: placeholderOfDraw([...scope.draws.keys()].indexOf(expression)) };
    },
  };
}

/** Replaces the placeholders, in the values and in what the scope computes first. A draw used twice becomes a column. */
export function settleDraws(given: readonly Value[], scope: Scope): Value[] {
  const values = given.map((value) => ({ ...value }));
  const isAggregate = values.some(({ traits }) => traits.isAggregate);
  for (const [index, { sql, type, traits }] of [...(scope.draws?.values() ?? [])].entries()) {
    const placeholder = placeholderOfDraw(index);
    const users = [...scope.precomputed, ...values];
    const uses = users.reduce((sum, user) => sum + user.sql.split(placeholder).length - 1, 0);
    const column = { id: newAttributeId(), name: '_precomputed', type, sql, traits };
    // A draw beside an aggregate is one for each group, which no column of the rows can hold.
    const isPerGroup = isAggregate && values.some((value) => value.sql.includes(placeholder));
    const isShared = uses > 1 && !isPerGroup;
    if (isShared) {
      // It is computed as late as it can be, so that the rows of a generator each get their own.
      const firstUser = scope.precomputed.findIndex((attribute) => attribute.sql.includes(placeholder));
      scope.precomputed.splice(firstUser < 0 ? scope.precomputed.length : firstUser, 0, column);
    }
    for (const user of users) user.sql = user.sql.replaceAll(placeholder, isShared ? placeholderOf(column) : sql);
  }
  return values;
}
