// Objects of one shape are written as rows of a fixed size, by code that is compiled for that shape. That takes one pass
// over them, and a reader can build any one of them from two places in memory.
import type { ByteWriter } from './bytes.js';
import { Encoder } from './codec.js';
import { ColumnKind } from './column-kind.js';
import { writeColumn } from './column-writer.js';
import type { Column } from './column.js';
import { instanceExtension } from './instances.js';
import { layoutFor, type RowLayout } from './row-layout.js';
import { writeCodes, type BesideRows, type WriteCode } from './row-write-code.js';
import { Unsendable } from './unsendable.js';

/** Fewer records do not pay for the layout that is written with them. */
const MIN_ROWS = 64;
/** A layout is made to fit this many records at once, since each new layout is compiled. */
const SAMPLED_RECORDS = 64;
/** Records that need more new layouts than this have no steady shape. */
const MAX_LAYOUTS = 12;

/** Writes the batches of one sequence of values as transient columns, and learns their shape as it goes. */
export class RowWriter {
  private shape?: Shape;
  private layoutsLeft = MAX_LAYOUTS;

  /** An error calls the values `name`. */
  constructor(private readonly name: string) {}

  write(out: ByteWriter, values: Column): void {
    const start = out.length;
    if (Array.isArray(values) && values.length >= MIN_ROWS && this.tryRows(out, values)) return;
    out.length = start;
    writeColumn(out, values, this.name, 'transient');
  }

  private tryRows(out: ByteWriter, values: unknown[]): boolean {
    const start = out.length;
    if (!this.shape) this.learn(values, 0);
    while (this.shape && writeHeader(out, this.shape)) {
      const misfit = writeRows(out, values, this.shape.code);
      if (misfit === -1) return true;
      out.length = start;
      const before = this.shape.code;
      this.learn(values, misfit);
      // No layout fits a record that holds one object twice.
      if (this.shape?.code === before) return false;
    }
    return false;
  }

  /** Makes the layout fit the values at `from`, or gives up for good. */
  private learn(values: unknown[], from: number): void {
    if (this.layoutsLeft === 0) {
      this.shape = undefined;
      return;
    }
    const layout = layoutFor(values.slice(from, from + SAMPLED_RECORDS), this.shape?.layout);
    this.layoutsLeft = layout ? this.layoutsLeft - 1 : 0;
    this.shape = layout && shapeOf(layout);
  }
}

interface Shape {
  layout: RowLayout;
  json: string;
  code: WriteCode;
}

function shapeOf(layout: RowLayout): Shape {
  const json = JSON.stringify(layout.root);
  return { layout, json, code: writeCodes.get(json, layout.classes) };
}

/** Gives false if a class cannot be sent. A column of the values then fails with the path to it. */
function writeHeader(out: ByteWriter, { layout, json }: Shape): boolean {
  out.u8(ColumnKind.Rows);
  out.string(json);
  try {
    new Encoder(out, instanceExtension()).value(layout.classes.map((prototype): unknown => Object.create(prototype)));
    return true;
  } catch (error) {
    if (error instanceof Unsendable) return false;
    throw error;
  }
}

/** Gives the index of the first value that does not fit, or -1. */
function writeRows(out: ByteWriter, values: unknown[], code: WriteCode): number {
  const beside: BesideRows = { strings: [], columns: Array.from({ length: code.columnCount }, () => []) };
  const misfit = code.write(values, out.zeros(values.length * code.rowBytes), beside);
  if (misfit !== -1) return misfit;
  out.string(beside.strings.join(''));
  for (const column of beside.columns) {
    out.varint(column.length);
    writeColumn(out, column, 'record', 'transient');
  }
  return -1;
}
