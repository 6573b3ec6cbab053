// Objects of one shape are written as rows of a fixed size, by code that is compiled for that shape. That takes one pass
// over them, and a reader can build any one of them from two places in memory.
import { ByteWriter } from './bytes.js';
import { Encoder } from './codec.js';
import { ColumnKind } from './column-kind.js';
import { writeColumn } from './column-writer.js';
import type { Column } from './column.js';
import { instanceExtension } from './instances.js';
import { layoutFor } from './layout-learner.js';
import type { RowLayout } from './row-layout.js';
import { writeCodes, type VariableParts, type WriteCode } from './row-write-code.js';
import { Unsendable } from './unsendable.js';

/** Fewer records do not pay for the layout that is written with them. */
const MIN_ROWS = 64;
/** A layout is made to fit this many records at once, since each new layout is compiled. */
const SAMPLED_RECORDS = 64;
/** Records that need more new layouts than this have no steady shape. */
const MAX_LAYOUTS = 12;
/** Rows may take this many times the bytes of columns. That is checked for one in so many batches. */
const MAX_SIZE_RATIO = 1.4;
const BATCHES_PER_COMPARISON = 64;

/** Writes the batches of one sequence of values as transient columns, and learns their shape as it goes. */
export class RowWriter {
  private shape?: Shape;
  private layoutsLeft = MAX_LAYOUTS;
  private batchCount = 0;

  /** An error calls the values `name`. */
  constructor(private readonly name: string) {}

  write(out: ByteWriter, values: Column): void {
    const start = out.length;
    if (!Array.isArray(values) || values.length < MIN_ROWS || !this.tryRows(out, values)) {
      out.length = start;
      return writeColumn(out, values, this.name, 'transient');
    }
    if (this.batchCount % BATCHES_PER_COMPARISON === 0) this.compareWithColumns(values, out.length - start);
    this.batchCount++;
  }

  private tryRows(out: ByteWriter, values: unknown[]): boolean {
    try {
      return this.writeWidening(out, values);
    } catch (error) {
      // Columns can hold some such values, and know the path to any other.
      if (!(error instanceof Unsendable)) throw error;
      this.giveUp();
      return false;
    }
  }

  /** Writes rows, and starts again with a wider layout at each value that does not fit. */
  private writeWidening(out: ByteWriter, values: unknown[]): boolean {
    const start = out.length;
    if (!this.shape) this.learn(values, 0);
    while (this.shape) {
      const misfit = writeRows(out, values, this.shape);
      if (misfit === -1) return true;
      out.length = start;
      const before = this.shape.code;
      this.learn(values, misfit);
      // No layout fits a record that holds one object twice.
      if (this.shape?.code === before) return false;
    }
    return false;
  }

  /** A row has room for each field that it lacks, and one wide character doubles the text of all rows. */
  private compareWithColumns(values: unknown[], bytesOfRows: number): void {
    const columns = new ByteWriter(bytesOfRows);
    writeColumn(columns, values, this.name, 'transient');
    if (bytesOfRows > columns.length * MAX_SIZE_RATIO) this.giveUp();
  }

  private giveUp(): void {
    this.shape = undefined;
    this.layoutsLeft = 0;
  }

  /** Makes the layout fit the values at `from`, or gives up for good. */
  private learn(values: unknown[], from: number): void {
    if (this.layoutsLeft === 0) return this.giveUp();
    const layout = layoutFor(values.slice(from, from + SAMPLED_RECORDS), this.shape?.layout);
    if (!layout) return this.giveUp();
    this.layoutsLeft--;
    this.shape = shapeOf(layout);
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

/** Gives the index of the first value that does not fit, or -1. */
function writeRows(out: ByteWriter, values: unknown[], { layout, json, code }: Shape): number {
  out.u8(ColumnKind.Rows);
  out.string(json);
  new Encoder(out, instanceExtension()).value(layout.classes.map((prototype): unknown => Object.create(prototype)));
  const variableParts: VariableParts = { strings: [], columns: Array.from({ length: code.columnCount }, () => []) };
  const misfit = code.write(values, out.zeros(values.length * code.rowBytes), variableParts);
  if (misfit !== -1) return misfit;
  out.string(variableParts.strings.join(''));
  for (const column of variableParts.columns) {
    out.varint(column.length);
    writeColumn(out, column, 'record', 'transient');
  }
  return -1;
}
