// The code that this makes runs for each record. It builds a record from its row. `row-write-code.ts` mirrors it.
import { Presence } from './column-kind.js';
import type { Column } from './column.js';
import { instanceConstructorCode, literalKey } from './row-maker.js';
import { RowOffsets } from './row-offsets.js';
import { CompiledLayouts } from './compiled-layouts.js';
import { type Leaf, type NullablePart, type ObjectPart, type Part, type RowLayout } from './row-layout.js';

export interface ReadCode {
  rowBytes: number;
  columnCount: number;
  readOne: (row: number, rows: DataView, text: string, columns: Column[]) => unknown;
  readAll(count: number, rows: DataView, text: string, columns: Column[]): unknown[];
}

export const readCodes = new CompiledLayouts(compile);

function compile(layout: RowLayout): ReadCode {
  const code = new ReadSource(layout.root);
  const record = code.part(layout.root);
  const { rowBytes, columnCount, hasText } = code.offsets;
  const build = `const at = row * ${rowBytes};
    ${hasText ? 'let textAt = rows.getUint32(at, true);' : ''}
    ${code.lines.join('\n')}`;
  const body = `${code.constructors.join('\n')}
    function readRow(row, rows, text, columns) {
      ${build}
      return ${record};
    }
    function readRows(count, rows, text, columns) {
      const records = new Array(count);
      for (let row = 0; row < count; row++) {
        ${build}
        records[row] = ${record};
      }
      return records;
    }
    return { rowBytes: ${rowBytes}, columnCount: ${columnCount}, readOne: readRow, readAll: readRows };`;
  return new Function('classes', body)(layout.classes) as ReadCode;
}

/** Each method adds the lines that read a part, and gives the variable that then holds it. */
class ReadSource {
  readonly offsets: RowOffsets;
  readonly lines: string[] = [];
  readonly constructors: string[] = [];
  private variableCount = 0;

  constructor(root: Part) {
    this.offsets = new RowOffsets(root);
  }

  part(part: Part): string {
    if (typeof part === 'string') return this.define(this.leaf(part));
    if ('nullable' in part) return this.nullable(part);
    if ('fields' in part) return this.object(part);
    return this.define(`[${part.items.map((item) => this.part(item)).join(', ')}]`);
  }

  private leaf(leaf: Leaf): string {
    const at = this.offsets.ofLeaf(leaf);
    switch (leaf) {
      case 'integer':
        return `rows.getInt32(${at}, true)`;
      case 'number':
        return `rows.getFloat64(${at}, true)`;
      case 'boolean':
        return `rows.getUint8(${at}) === 1`;
      case 'string':
        return `text.substring(textAt, (textAt += rows.getUint8(${at})))`;
      case 'date':
        return `new Date(rows.getFloat64(${at}, true))`;
      case 'any':
        return `${this.offsets.nextColumn()}[rows.getUint32(${at}, true)]`;
    }
  }

  private nullable({ nullable }: NullablePart): string {
    const presence = this.define(`rows.getUint8(${this.offsets.ofPresence()})`);
    const value = this.define(`${presence} === ${Presence.Null} ? null : undefined`);
    if (nullable !== null) this.assignIf(`${presence} === ${Presence.Present}`, value, nullable);
    return value;
  }

  /** The fields before the first optional one are given at once, which is several times faster than assigning them. */
  private object(part: ObjectPart): string {
    const { classIndex, fields } = part;
    const { bits, at } = this.offsets.ofOptionalFields(part);
    const leadingCount = at === undefined ? fields.length : bits.findIndex((bit) => bit !== 0);
    const keys = fields.slice(0, leadingCount).map(([key]) => key);
    const values = fields.slice(0, leadingCount).map(([, field]) => this.part(field));
    const literal = `{ ${keys.map((key, index) => `${literalKey(key)}: ${values[index]}`).join(', ')} }`;
    const object = this.define(classIndex === undefined ? literal : this.instance(classIndex, keys, values));
    for (let index = leadingCount; index < fields.length; index++) {
      const [key, field] = fields[index];
      const isPresent = bits[index] === 0 ? 'true' : `rows.getUint16(${at}, true) & ${bits[index]}`;
      this.assignIf(isPresent, `${object}[${JSON.stringify(key)}]`, field);
    }
    return object;
  }

  private instance(classIndex: number, keys: string[], values: string[]): string {
    const name = `Instance${this.constructors.length}`;
    this.constructors.push(instanceConstructorCode(name, `classes[${classIndex}]`, keys));
    return `new ${name}(${values.join(', ')})`;
  }

  private assignIf(condition: string, target: string, part: Part): void {
    this.lines.push(`if (${condition}) {`);
    const value = this.part(part);
    this.lines.push(`${target} = ${value}; }`);
  }

  private define(expression: string): string {
    this.variableCount++;
    const variable = `v${this.variableCount}`;
    this.lines.push(`let ${variable} = ${expression};`);
    return variable;
  }
}
