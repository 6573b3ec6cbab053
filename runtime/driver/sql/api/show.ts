// Lays out rows and schemas as text, as Spark does.
import type { Row } from '../../../shared/sql/schema/field.js';
import type { DataType, StructType } from '../../../shared/sql/values/data-type.js';
import { nameOfType } from '../../../shared/sql/values/type-names.js';
import { typedOf, valueOfAttribute } from '../expressions/expression.js';
import { textSql } from '../expressions/to-text.js';
import { isBinary, STRING } from '../expressions/types.js';
import { scopeOf } from '../relations/compute.js';
import { project } from '../relations/project.js';
import type { Relation } from '../relations/relation.js';
import type { Context } from '../text/context.js';

export interface ShowOptions {
  /** Cuts cells to this many characters. `true`, the default, means 20. */
  truncate?: boolean | number;
  /** Prints each row as a list of its columns, which suits wide rows. */
  vertical?: boolean;
}

const DEFAULT_CELL_WIDTH = 20;
const LEAST_COLUMN_WIDTH = 3;
const WIDE_CHARACTER =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]|\p{Emoji_Presentation}/gu;

/** Turns each column into the text that `show` prints, under a name of its position. */
export function asCells(relation: Relation, context: Context): Promise<Relation> {
  const cells = relation.columns.map((column, index) => {
    const value = typedOf(valueOfAttribute(column));
    const bytes = `('[' || rtrim(regexp_replace(hex(${value}), '..', '\\0 ', 'g')) || ']')`;
    return { sql: isBinary(column.type) ? bytes : textSql(value, 'NULL'), type: STRING, name: `c${index}`, traits: {} };
  });
  return project(relation, cells, scopeOf(relation, context));
}

/** A control character in the data must not move the cursor or change the terminal. */
function escapeControls(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => {
    const escaped = JSON.stringify(control).slice(1, -1);
    return escaped === control ? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}` : escaped;
  });
}

function cut(text: string, width: number): string {
  const characters = [...text];
  if (width <= 0 || characters.length <= width) return text;
  return width < 4 ? characters.slice(0, width).join('') : `${characters.slice(0, width - 3).join('')}...`;
}

function widthOf(text: string): number {
  return [...text].length + (text.match(WIDE_CHARACTER)?.length ?? 0);
}

function widest(texts: string[]): number {
  return texts.reduce((width, text) => Math.max(width, widthOf(text)), LEAST_COLUMN_WIDTH);
}

function pad(text: string, width: number, side: 'left' | 'right'): string {
  const spaces = ' '.repeat(width - widthOf(text));
  return side === 'left' ? spaces + text : text + spaces;
}

function gridLines([header, ...rows]: string[][], side: 'left' | 'right'): string[] {
  const widths = header.map((name, index) => widest([name, ...rows.map((row) => row[index])]));
  const rule = `+${widths.map((width) => '-'.repeat(width)).join('+')}+`;
  const lineOf = (row: string[]) => `|${row.map((cell, index) => pad(cell, widths[index], side)).join('|')}|`;
  return [rule, lineOf(header), rule, ...rows.map(lineOf), rule];
}

function verticalLines([header, ...rows]: string[][]): string[] {
  if (rows.length === 0) return ['(0 rows)'];
  const [nameWidth, cellWidth] = [widest(header), widest(rows.flat())];
  return rows.flatMap((row, number) => [
    `-RECORD ${number}`.padEnd(nameWidth + cellWidth + 5, '-'),
    ...row.map((cell, index) => ` ${pad(header[index], nameWidth, 'right')} | ${pad(cell, cellWidth, 'right')} `),
  ]);
}

/** `rows` holds one row more than `count` if there are more. */
export function tableText(
  names: string[],
  rows: Row[],
  count: number,
  { truncate = true, vertical }: ShowOptions,
): string {
  const width = truncate === true ? DEFAULT_CELL_WIDTH : Number(truncate);
  const cells = rows.slice(0, count).map((row) => Object.values(row).map((cell) => String(cell ?? 'NULL')));
  const table = [names, ...cells].map((row) => row.map((cell) => cut(escapeControls(cell), width)));
  const lines = vertical ? verticalLines(table) : gridLines(table, width > 0 ? 'left' : 'right');
  if (rows.length > count) lines.push(`only showing top ${count} ${count === 1 ? 'row' : 'rows'}`);
  return lines.join('\n');
}

function partsOfType(type: DataType): StructType['fields'] {
  if (type.kind === 'struct') return type.fields;
  if (type.kind === 'list') return [{ name: 'element', type: type.item }];
  return type.kind === 'map' ? (['key', 'value'] as const).map((name) => ({ name, type: type[name] })) : [];
}

function schemaLines(fields: StructType['fields'], indent: string): string[] {
  return fields.flatMap(({ name, type }) => {
    const parts = partsOfType(type);
    const typeName = parts.length > 0 ? type.kind.replace('list', 'array') : nameOfType(type);
    return [`${indent}-- ${escapeControls(name)}: ${typeName}`, ...schemaLines(parts, `${indent}    |`)];
  });
}

export function schemaText(fields: StructType['fields']): string {
  return ['root', ...schemaLines(fields, ' |')].join('\n');
}
