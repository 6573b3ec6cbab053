// Writes the values of uniform lines as a Parquet file, which DuckDB reads several times as fast as any text.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import type { ColumnChunk, RowGroup, SchemaElement } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { ValueCopier } from './line-template.js';
import { MAX_DECIMAL_DIGITS, type Encoding } from './value-encoders.js';

const MAGIC = Buffer.from('PAR1');

export class ParquetCopy {
  private readonly columns: SchemaElement[];
  private readonly rowGroups: RowGroup[] = [];
  private readonly descriptor: number;
  /** This has the bytes that are not written yet. Its `offset` counts all bytes. */
  private readonly pending = new ByteWriter();
  private rows = 0;

  constructor(
    private readonly copier: ValueCopier,
    private readonly path: string,
  ) {
    this.columns = copier.encodings.map(schemaElementOf);
    this.descriptor = openSync(path, 'w');
    this.pending.appendBytes(MAGIC);
    copier.buffers.clear();
  }

  /** Once it is closed, this reads it. Parquet has no files without columns. */
  get sql(): string {
    if (this.columns.length === 0) return `range(${this.rows})`;
    return `read_parquet(${quoteText(this.path)}, hive_partitioning = false)`;
  }

  /** Adds all the lines, or none if one is not uniform. No block may follow such a one. */
  add(block: Buffer): boolean {
    if (!this.copier.buffers.hasRoomForBlock) this.writeRowGroup();
    return this.copier.copy(block);
  }

  close(): void {
    try {
      if (this.copier.buffers.rows > 0) this.writeRowGroup();
      const schema = [{ name: 'root', num_children: this.columns.length }, ...this.columns];
      const metadata = { version: 1, schema, num_rows: BigInt(this.rows), row_groups: this.rowGroups };
      writeMetadata(this.pending, { ...metadata, metadata_length: 0 });
      this.pending.appendBytes(MAGIC);
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
  }

  private writeRowGroup(): void {
    const { buffers } = this.copier;
    const start = this.pending.offset;
    const columns = this.columns.map((_, column) => this.writePage(column));
    const size = BigInt(this.pending.offset - start);
    this.rowGroups.push({ columns, total_byte_size: size, num_rows: BigInt(buffers.rows) });
    this.rows += buffers.rows;
    buffers.clear();
    this.flush();
  }

  private writePage(column: number): ColumnChunk {
    const { pending } = this;
    const { buffers } = this.copier;
    const start = pending.offset;
    const levels = levelsOf(buffers.presenceOf(column));
    const values = buffers.valuesOf(column);
    const pageSize = levels.length + values.length;
    writePageHeader(pending, {
      type: 'DATA_PAGE',
      uncompressed_page_size: pageSize,
      compressed_page_size: pageSize,
      data_page_header: {
        num_values: buffers.rows,
        encoding: 'PLAIN',
        definition_level_encoding: 'RLE',
        repetition_level_encoding: 'RLE',
      },
    });
    pending.appendBytes(levels);
    pending.appendBytes(values);
    const offset = BigInt(start);
    const size = BigInt(pending.offset - start);
    const { type, name } = this.columns[column];
    return {
      file_offset: offset,
      meta_data: {
        type: type!,
        encodings: ['PLAIN'],
        path_in_schema: [name],
        codec: 'UNCOMPRESSED',
        num_values: BigInt(buffers.rows),
        total_uncompressed_size: size,
        total_compressed_size: size,
        data_page_offset: offset,
      },
    };
  }

  private flush(): void {
    const { pending } = this;
    writeFileSync(this.descriptor, pending.getBytes());
    pending.index = 0;
  }
}

function schemaElementOf({ kind, scale }: Encoding, index: number): SchemaElement {
  const column = { name: `c${index}`, repetition_type: 'OPTIONAL' } as const;
  if (kind === 'text') return { ...column, type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  if (kind === 'date') return { ...column, type: 'INT32', converted_type: 'DATE' };
  if (scale === undefined) return { ...column, type: 'INT64' };
  return { ...column, type: 'INT64', converted_type: 'DECIMAL', scale, precision: MAX_DECIMAL_DIGITS };
}

/** Parquet's definition levels are their length in bytes, and then here one run of packed bits. */
function levelsOf(presence: Uint8Array): Uint8Array {
  const levels = new ByteWriter();
  levels.appendUint32(0);
  levels.appendVarInt(2 * presence.length + 1);
  levels.appendBytes(presence);
  levels.view.setUint32(0, levels.offset - Uint32Array.BYTES_PER_ELEMENT, true);
  return levels.getBytes();
}
