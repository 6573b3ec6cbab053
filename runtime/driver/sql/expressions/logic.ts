// These are the expressions of comparisons, AND, OR and CASE.
import { call } from './call.js';
import { asBoolean, unify, unifyByPosition } from './cast.js';
import { digitsBeside } from './constants.js';
import { resolveAll, traitsOf, Typed, typedOf, type Expression } from './expression.js';
import { withValues, type Sql } from './snippets.js';
import { orderKeyOf } from './nested-order.js';
import { BOOLEAN, isInteger } from './types.js';

const isExact = ({ type }: Typed) => isInteger(type) || type.kind === 'decimal';

/** DuckDB compares exact numbers as Spark does, and a column with no cast around it lets a scan skip data. */
function comparable(operands: readonly Typed[]): readonly Typed[] {
  const decimal = operands.find(({ type }) => type.kind === 'decimal');
  const exact = operands.map((operand) => (decimal ? digitsBeside(operand, decimal.type) : operand));
  return exact.every(isExact) ? exact : unifyByPosition(operands);
}

export function compare(a: Typed, operator: string, b: Typed): Typed {
  const operands = comparable([a, b]);
  const [left, right] = ['<', '<=', '>', '>='].includes(operator) ? operands.map(orderKeyOf) : operands;
  return new Typed(`(${left} ${operator} ${right})`, BOOLEAN);
}

/** A chain of one operator stays flat, so that a loop may join thousands of conditions. */
export function connect(left: Expression, operator: 'AND' | 'OR', right: Expression): Expression {
  const operands = [...(left.chain?.operator === operator ? left.chain.operands : [left]), right];
  const naming = (...names: string[]) => names.reduce((a, b) => `(${a} ${operator} ${b})`);
  const template = (...conditions: Typed[]) =>
    new Typed(`(${conditions.map(asBoolean).join(` ${operator} `)})`, BOOLEAN);
  return { ...call(naming, operands, template), chain: { operator, operands } };
}

function caseText(parts: readonly Sql[]): string {
  const keywordAt = (index: number) => {
    if (index % 2 === 1) return 'THEN';
    return index === parts.length - 1 ? 'ELSE' : 'WHEN';
  };
  return `CASE ${parts.map((part, index) => `${keywordAt(index)} ${part}`).join(' ')} END`;
}

/** The operands are conditions and results in turn, and then the result for all other rows, if there is one. */
export function caseWhen(operands: Expression[]): Expression {
  const isCondition = (index: number) => index % 2 === 0 && index < operands.length - 1;
  const template = (...parts: Typed[]) => {
    const results = unify(parts.filter((_, index) => !isCondition(index)));
    const typed = parts.map((part, index) => (isCondition(index) ? asBoolean(part) : results[Math.floor(index / 2)]));
    return new Typed(caseText(typed), results[0].type);
  };
  const expression = call((...names) => caseText(names), operands, template);
  return operands.length % 2 === 0 ? { ...expression, chain: { operator: 'WHEN', operands } } : expression;
}

const IS_AMONG_CANDIDATES =
  '(list_contains(candidates, sought) OR if(list_count(candidates) < len(candidates), NULL, FALSE))';

/** This takes no template, since a template's operands are arguments, and a list may be too long for that. */
export function isInExpression(sought: Expression, candidates: Expression[]): Expression {
  return {
    async resolve(scope) {
      const values = await resolveAll([sought, ...candidates], scope);
      const names = values.slice(1, 100).map((value) => value.name);
      const name = `(${values[0].name} IN (${names.join(', ')}))`;
      if (candidates.length === 0) {
        // An aggregate must stay in the SQL, since it makes one row of many.
        const { sql, traits } = values[0];
        if (traits.isAggregate) return { sql: `(${sql} IS NULL AND FALSE)`, type: BOOLEAN, name, traits };
        return { sql: 'CAST(FALSE AS BOOLEAN)', type: BOOLEAN, name, traits: {} };
      }
      const [first, ...list] = comparable(values.map(typedOf));
      const traits = traitsOf(values);
      // DuckDB may turn IN into several comparisons, each of which would draw its own random number.
      const { isVolatile } = values[0].traits;
      const sql = isVolatile
        ? withValues({ sought: first, candidates: `[${list.join(', ')}]` }, IS_AMONG_CANDIDATES)
        : `(${first} IN (${list.join(', ')}))`;
      return { sql, type: BOOLEAN, name, traits };
    },
  };
}
