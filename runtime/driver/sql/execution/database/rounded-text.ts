// DuckDB gives a text constant the type of the value beside it, and rounds it to fit. So `units > '1.5'` would mean
// `units > 2`. Only the bound plan tells which type a constant gets.
import type { DuckDBConnection } from '@duckdb/node-api';
import { BrazierError } from '../../../../shared/errors.js';
import { parseJson } from '../../../../shared/formats/json/parse.js';
import { emptySelect } from '../../../../shared/sql/schema/empty-select.js';
import type { Field } from '../../../../shared/sql/schema/field.js';

interface BoundNode {
  type?: string;
  query_location?: number;
  return_type?: { id: string; type_info?: { width?: number; scale?: number } };
  children?: BoundNode[];
  value?: { value?: unknown };
}

const NUMERIC_TEXT = /^\s*[+-]?(?<whole>\d*)(?:\.(?<fraction>\d*))?(?:[eE](?<exponent>[+-]?\d+))?\s*$/;
const QUOTED_FRACTION = /['$]\s*[+-]?(?:\d*\.\d|[\d.]+[eE]-)/;
const INTEGER_TYPE = /^U?(?:TINY|SMALL|BIG|HUGE)INT$|^U?INTEGER$/;
const BIND = 'SELECT json_serialize_plan($1::VARCHAR, optimize := false, skip_null := true, skip_empty := true)';

export async function refuseRoundedText(
  connection: DuckDBConnection,
  sql: string,
  tables: ReadonlyMap<string, { fields: Field[] }>,
): Promise<void> {
  if (!QUOTED_FRACTION.test(sql)) return;
  // The function that stands for the tables elsewhere cannot be written into a plan.
  const definitions = [...tables].map(([name, { fields }]) => `${name} AS (${emptySelect(fields)})`);
  const prefix = definitions.length === 0 ? '' : `WITH ${definitions.join(', ')} `;
  const plan = await connection.runAndReadAll(BIND, [`${prefix}FROM (${sql}\n)`]);
  // A plan may hold Infinity or NaN, which JSON.parse refuses.
  const pending = [parseJson(String(plan.value(0, 0)), false) as BoundNode];
  for (const node of pending) {
    if (node.type === 'OPERATOR_CAST') checkCast(node);
    for (const part of Object.values(node)) if (typeof part === 'object' && part !== null) pending.push(part);
  }
}

function checkCast({ children = [], query_location: location, return_type: type }: BoundNode): void {
  const [constant] = children;
  const text = constant?.value?.value;
  // A cast that the user wrote has a place of its own in the SQL.
  if (typeof text !== 'string' || constant.query_location !== location || !type) return;
  const isDecimal = type.id === 'DECIMAL';
  if (!isDecimal && !INTEGER_TYPE.test(type.id)) return;
  const { width, scale = 0 } = type.type_info ?? {};
  if (placesOf(text) <= scale) return;
  const typeName = isDecimal ? `DECIMAL(${width},${scale})` : type.id;
  const problem = `The text '${text}' would be rounded to ${typeName}, the type of the value beside it.`;
  throw new BrazierError('SQL_ERROR', `${problem} Give it as a number, or cast it, as in '${text}'::decimal(38,10).`);
}

/** Counts the places after the point that a number needs. */
function placesOf(text: string): number {
  const { whole = '', fraction = '', exponent = '0' } = NUMERIC_TEXT.exec(text)?.groups ?? {};
  const digits = (whole + fraction).replace(/0+$/, '');
  return digits === '' ? 0 : digits.length - whole.length - Number(exponent);
}
