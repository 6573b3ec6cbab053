import { partsWithin, type Leaf, type ObjectPart, type Part } from './row-layout.js';

/** A string is its length, a Date is its time, and a leaf `any` is an index into its column. */
const BYTES_OF_LEAF: Record<Leaf, number> = { integer: 4, number: 8, boolean: 1, string: 1, date: 8, any: 4 };

/**
 * Gives each part its place in a row, as code in which `at` is the start of the row. A writer and a reader agree if they
 * ask in the same order.
 */
export class RowOffsets {
  /** If this is set, a row starts with the place of its first string in the text. */
  readonly hasText: boolean;
  rowBytes = 0;
  columnCount = 0;

  constructor(root: Part) {
    this.hasText = partsWithin(root).includes('string');
    if (this.hasText) this.take(4);
  }

  ofLeaf(leaf: Leaf): string {
    return this.take(BYTES_OF_LEAF[leaf]);
  }

  ofPresence(): string {
    return this.take(1);
  }

  /** Gives a bit for each field, which is 0 for those that every object has. `at` is the place of the bits, if any. */
  ofOptionalFields({ fields }: ObjectPart): { bits: number[]; at?: string } {
    const optional = fields.filter(([, , isOptional]) => isOptional);
    const bits = fields.map((field) => (optional.includes(field) ? 1 << optional.indexOf(field) : 0));
    return { bits, at: optional.length > 0 ? this.take(2) : undefined };
  }

  /** Gives the code of the column for the next leaf `any`. */
  nextColumn(): string {
    this.columnCount++;
    return `columns[${this.columnCount - 1}]`;
  }

  private take(bytes: number): string {
    const offset = this.rowBytes;
    this.rowBytes += bytes;
    return `at + ${offset}`;
  }
}
