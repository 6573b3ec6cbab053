// The code that this makes runs for each record. It checks a record against a layout, and writes it in the same pass.
// `row-read-code.ts` mirrors it.
import { Presence } from './column-kind.js';
import { MAX_JOINED_LENGTH } from './column-types.js';
import { CompiledLayouts } from './compiled-layouts.js';
import { hasHiddenProperties } from './object-fields.js';
import { RowOffsets } from './row-offsets.js';
import {
  hasOnlyPlainProperties,
  isPrimitiveOrList,
  MAX_STRING_LENGTH,
  type Leaf,
  type NullablePart,
  type ObjectPart,
  type Part,
  type RowLayout,
  type TuplePart,
} from './row-layout.js';
import { isNotDateCode, isNotTupleCode } from './type-check-code.js';

/** These parts of the records have no fixed size, and so are written after the rows. */
export interface VariableParts {
  /** These are all strings, row by row. */
  strings: string[];
  /** There is one for each leaf `any`. */
  columns: unknown[][];
}

export interface WriteCode {
  rowBytes: number;
  columnCount: number;
  /** Gives the index of the first record that does not fit, or -1. */
  write(records: unknown[], rows: DataView, variableParts: VariableParts): number;
}

export const writeCodes = new CompiledLayouts(compile);

function compile(layout: RowLayout): WriteCode {
  const code = new WriteSource(layout.root);
  code.part(layout.root, 'records[i]');
  const { rowBytes, columnCount, hasText } = code.offsets;
  const body = `return function writeRows(records, rows, variableParts) {
    const { strings, columns } = variableParts;
    let textLength = 0;
    for (let i = 0, at = 0; i < records.length; i++, at += ${rowBytes}) {
      let ${code.variables.join(', ')};
      ${hasText ? `if (textLength > ${MAX_JOINED_LENGTH}) return i; rows.setUint32(at, textLength, true);` : ''}
      ${code.lines.join('\n')}
      ${code.checksForSharedParts().join('\n')}
    }
    return -1;
  };`;
  const checks = { hasHiddenProperties, hasOnlyPlainProperties, isPrimitiveOrList };
  const constants = { classes: layout.classes, tables: code.tables, ...checks };
  const write = new Function(...Object.keys(constants), body)(...Object.values(constants)) as WriteCode['write'];
  return { rowBytes, columnCount, write };
}

class WriteSource {
  readonly offsets: RowOffsets;
  readonly lines: string[] = [];
  readonly variables: string[] = [];
  /** For each object, these list its keys, and a bit for each that is optional. */
  readonly tables: { keys: (string | null)[]; bits: number[] }[] = [];
  /** These variables hold objects. Two of the same type may hold the very same one. */
  private readonly objects: { variable: string; type: string }[] = [];

  constructor(root: Part) {
    this.offsets = new RowOffsets(root);
  }

  part(part: Part, expression: string): void {
    const value = `v${this.variables.length}`;
    this.variables.push(value);
    this.lines.push(`${value} = ${expression};`);
    if (typeof part === 'string') this.leaf(part, value);
    else if ('nullable' in part) this.nullable(part, value);
    else if ('items' in part) this.tuple(part, value);
    else this.object(part, value);
  }

  /** A row would give back two objects for one. */
  checksForSharedParts(): string[] {
    return this.objects.flatMap(({ variable, type }, index) => {
      const others = this.objects.slice(0, index).filter((other) => other.type === type);
      const isObject = `typeof ${variable} === 'object' && ${variable} !== null`;
      return others.map((other) => `if (${isObject} && ${variable} === ${other.variable}) return i;`);
    });
  }

  private leaf(leaf: Leaf, value: string): void {
    const at = this.offsets.ofLeaf(leaf);
    switch (leaf) {
      case 'integer':
        this.refuseIf(`typeof ${value} !== 'number' || !Object.is(${value} | 0, ${value})`);
        this.lines.push(`rows.setInt32(${at}, ${value}, true);`);
        return;
      case 'number':
        this.refuseIf(`typeof ${value} !== 'number'`);
        this.lines.push(`rows.setFloat64(${at}, ${value}, true);`);
        return;
      case 'boolean':
        this.refuseIf(`typeof ${value} !== 'boolean'`);
        this.lines.push(`rows.setUint8(${at}, ${value} ? 1 : 0);`);
        return;
      case 'string':
        this.refuseIf(`typeof ${value} !== 'string' || ${value}.length > ${MAX_STRING_LENGTH}`);
        this.lines.push(`rows.setUint8(${at}, ${value}.length);`);
        this.lines.push(`strings.push(${value}); textLength += ${value}.length;`);
        return;
      case 'date':
        this.expectObject(value, 'date');
        this.refuseIf(isNotDateCode(value));
        this.lines.push(`rows.setFloat64(${at}, ${value}.getTime(), true);`);
        return;
      case 'any':
        this.objects.push({ variable: value, type: 'array' });
        this.refuseIf(`!isPrimitiveOrList(${value})`);
        this.lines.push(`rows.setUint32(${at}, ${this.offsets.nextColumn()}.push(${value}) - 1, true);`);
    }
  }

  private nullable({ nullable }: NullablePart, value: string): void {
    const at = this.offsets.ofPresence();
    this.lines.push(`if (${value} === null) rows.setUint8(${at}, ${Presence.Null});
      else if (${value} === undefined) rows.setUint8(${at}, ${Presence.Undefined});
      else { rows.setUint8(${at}, ${Presence.Present});`);
    if (nullable === null) this.lines.push('return i;');
    else this.part(nullable, value);
    this.lines.push('}');
  }

  private tuple({ items }: TuplePart, value: string): void {
    this.expectObject(value, 'array');
    this.refuseIf(isNotTupleCode(value, items.length));
    this.checkInFirstRecord(value);
    for (const [index, item] of items.entries()) this.part(item, `${value}[${index}]`);
  }

  private object(part: ObjectPart, value: string): void {
    const { classIndex, fields } = part;
    const { bits, at } = this.offsets.ofOptionalFields(part);
    const present = `${value}Present`;
    const prototype = classIndex === undefined ? 'Object.prototype' : `classes[${classIndex}]`;
    this.expectObject(value, prototype);
    // The last entry ends the search for a key that the layout lacks.
    this.tables.push({ keys: [...fields.map(([key]) => key), null], bits: [...bits, 0] });
    this.lines.push(`let ${present} = 0;
      {
        const { keys, bits } = tables[${this.tables.length - 1}];
        let next = 0;
        let count = 0;
        for (const key in ${value}) {
          for (; keys[next] !== key; next++) if (bits[next] === 0) return i;
          ${present} |= bits[next];
          next++;
          count++;
        }
        if (next <= ${bits.lastIndexOf(0)}) return i;
        ${classIndex === undefined ? '' : `if (hasHiddenProperties(${value}, count)) return i;`}
      }`);
    if (at !== undefined) this.lines.push(`rows.setUint16(${at}, ${present}, true);`);
    // Once V8 has read a property of an object, it knows the object's prototype. Otherwise it asks its runtime.
    this.refuseIf(`${value}.constructor === undefined || Object.getPrototypeOf(${value}) !== ${prototype}`);
    this.checkInFirstRecord(value);
    for (const [index, [key, field]] of fields.entries()) {
      if (bits[index] !== 0) this.lines.push(`if (${present} & ${bits[index]}) {`);
      this.part(field, `${value}[${JSON.stringify(key)}]`);
      if (bits[index] !== 0) this.lines.push('}');
    }
  }

  private expectObject(value: string, type: string): void {
    this.objects.push({ variable: value, type });
    this.refuseIf(`typeof ${value} !== 'object' || ${value} === null`);
  }

  /** This check is slow, so it is made once for a batch, as it is for a batch that is split into columns. */
  private checkInFirstRecord(value: string): void {
    this.refuseIf(`i === 0 && !hasOnlyPlainProperties(${value})`);
  }

  private refuseIf(condition: string): void {
    this.lines.push(`if (${condition}) return i;`);
  }
}
