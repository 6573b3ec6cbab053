import { types as builtIns } from 'node:util';
import { simpleType } from '../../../shared/sql/values/data-type.js';
import { isInt32, literalOf } from '../../../shared/sql/values/literal.js';
import { typeOfValue } from '../../../shared/sql/values/infer-type.js';
import type { Expression } from './expression.js';
import { probeType } from './probe.js';
import { BIGINT, INT } from './types.js';

function nameOfLiteral(value: unknown, sql: string): string {
  if (value === null || value === undefined) return 'NULL';
  if (Array.isArray(value)) return `array(${value.map((item) => nameOfLiteral(item, literalOf(item))).join(', ')})`;
  if (builtIns.isDate(value)) {
    const time = value.toISOString().replace('T', ' ');
    return `TIMESTAMP '${time.replace(/\.?0*Z$/, '')}'`;
  }
  return typeof value === 'object' ? sql : String(value);
}

/** The value is written as SQL at once, so later changes to it do not show. */
export function literal(value: unknown): Expression {
  const sql = literalOf(value);
  const name = nameOfLiteral(value, sql);
  const isNested = typeof value === 'object' && value !== null && !builtIns.isDate(value);
  return {
    async resolve({ context }) {
      const type = isNested ? await probeType(`SELECT ${sql}`, context) : scalarType(value);
      return { sql, type, name, traits: {}, literal: { value } };
    },
  };
}

function scalarType(value: unknown) {
  if (isInt32(value)) return INT;
  if (Number.isSafeInteger(value) && !Object.is(value, -0)) return BIGINT;
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) return simpleType('HUGEINT');
  return typeOfValue(value, 'value');
}
