// Prints a DataFrame. CSV and JSON are spelt as `df.write` spells them, and are printed a partition at a time.
import { once } from 'node:events';
import Papa from 'papaparse';
import type { Field } from '../../runtime/shared/sql/schema/field.js';
import { quoteName } from '../../runtime/shared/sql/schema/quote.js';
import { parseType } from '../../runtime/shared/sql/values/parse-type.js';
import { csvValue, escapeFormula, jsonValue } from '../../runtime/shared/table-formats/output-values.js';
import type { DataFrame } from '../../runtime/sql.js';

export interface PrintOptions {
  format: 'table' | 'csv' | 'json';
  maxRows?: string;
  escapeFormulas: boolean;
}

const DEFAULT_TABLE_ROWS = 100;
const WRITE_LENGTH = 64 * 1024;

export async function printResult(frame: DataFrame, { format, maxRows, escapeFormulas }: PrintOptions): Promise<void> {
  if (format === 'table') return frame.show(Number(maxRows ?? DEFAULT_TABLE_ROWS), { truncate: false });
  const rows = maxRows === undefined ? frame : frame.limit(Number(maxRows));
  const fields = await rows.session.engine.describe(await rows.toQuery());
  await printLines(format === 'csv' ? csvLines(rows, fields, escapeFormulas) : jsonLines(rows, fields));
}

/** Runs a SELECT list over the rows, whose columns it names c0, c1 and so on. */
function select(frame: DataFrame, fields: Field[], selectList: string) {
  const names = fields.map((_, index) => `c${index}`).join(', ');
  const text = `SELECT ${selectList} FROM $rows AS result(${names})`;
  return frame.sparkSession.sql<Record<string, string | null>>(text, { rows: frame }).toLocalIterator();
}

async function* csvLines(frame: DataFrame, fields: Field[], escapeFormulas: boolean): AsyncGenerator<string> {
  const lineOf = (cells: (string | null)[]) => Papa.unparse([cells]) || '""';
  const cells = fields.map(
    ({ type }, index) => `${csvValue(`c${index}`, parseType(type), escapeFormulas)} AS cell${index}`,
  );
  yield lineOf(fields.map(({ name }) => (escapeFormulas ? escapeFormula(name) : name)));
  for await (const row of select(frame, fields, cells.join(', '))) yield lineOf(Object.values(row));
}

async function* jsonLines(frame: DataFrame, fields: Field[]): AsyncGenerator<string> {
  const members = fields.map(
    ({ name, type }, index) => `${quoteName(name)} := ${jsonValue(`c${index}`, parseType(type))}`,
  );
  const line = `CAST(to_json(struct_pack(${members.join(', ')})) AS VARCHAR) AS line`;
  for await (const row of select(frame, fields, line)) yield row.line!;
}

async function printLines(lines: AsyncIterable<string>): Promise<void> {
  let pending = '';
  for await (const line of lines) {
    pending += `${line}\n`;
    if (pending.length < WRITE_LENGTH) continue;
    await write(pending);
    pending = '';
  }
  await write(pending);
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}
