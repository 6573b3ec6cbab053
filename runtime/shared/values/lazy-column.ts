// This code runs for each record. A lazy column holds encoded rows, whose objects are not built until they are asked
// for, one at a time and in any order. So it gives the collector nothing to trace or to copy.
import { viewOf, type ByteReader } from './bytes.js';
import { ColumnKind } from './column-kind.js';
import { readColumn, readEncodedRows, type EncodedRows } from './column-reader.js';
import type { Column } from './column.js';
import type { ReadCode } from './row-read-code.js';
import { sizeOfColumn } from './size.js';

/** The objects of one column take about this much, whatever its length. */
const OVERHEAD_BYTES = 400;

export class LazyColumn {
  /** This estimates the memory that it holds. */
  readonly bytes: number;
  private readonly code: ReadCode;
  private readonly rows: DataView;
  private readonly text: string;
  private readonly columns: Column[];

  constructor(
    readonly length: number,
    { code, rows, text, textBytes, columns }: EncodedRows,
  ) {
    this.code = code;
    // A view would keep all the bytes around the rows alive.
    this.rows = viewOf(new Uint8Array(rows));
    this.text = text;
    this.columns = columns;
    this.bytes = columns.reduce((sum, column) => sum + sizeOfColumn(column), OVERHEAD_BYTES + rows.length + textBytes);
  }

  /** It builds a new value at each call. */
  get(row: number): unknown {
    return this.code.readOne(row, this.rows, this.text, this.columns);
  }
}

/** Reads the next column, lazily if it holds rows. */
export function readColumnLazily(input: ByteReader, count: number): Column | LazyColumn {
  if (input.view.getUint8(input.position) !== ColumnKind.Rows) return readColumn(input, count);
  input.skip(1);
  return new LazyColumn(count, readEncodedRows(input, count));
}

export function valueIn(column: Column | LazyColumn, row: number): unknown {
  return column instanceof LazyColumn ? column.get(row) : column[row];
}
