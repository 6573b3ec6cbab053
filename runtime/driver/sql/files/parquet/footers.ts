// Reads what planning needs from the footers of Parquet files.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { parquetSchema, type FileMetaData, type SchemaTree } from 'hyparquet';
import { makeScratchFolder, removeScratchFolder } from '../../../../shared/disk/scratch-folder.js';
import { hasCode, messageOf } from '../../../../shared/errors.js';
import { concurrently } from '../../../../shared/file-systems/concurrently.js';
import type { FileInfo } from '../../../../shared/file-systems/file-system.js';
import { localFileSystem } from '../../../../shared/file-systems/local.js';
import { isS3 } from '../../../../shared/file-systems/paths.js';
import { calendarOf } from '../../../../shared/formats/parquet/calendar.js';
import { parquetError, parseFooter, readFooterBytes } from '../../../../shared/formats/parquet/footer.js';
import { mayHaveChecksum, USUAL_HEADER_BYTES } from '../../../../shared/formats/parquet/page-checksums.js';
import { INT96_IN_PARTS, type StoredColumn } from '../../../../shared/sql/files/plans.js';
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import type { FileContext } from '../listing/context.js';
import { keyStatisticsOf, type KeyStatistics } from './key-statistics.js';

export interface RowGroup {
  rows: number;
  /** All its columns together take this many bytes in the file. */
  bytes: number;
}

interface ColumnSize {
  name: string;
  bytes: number;
  storedBytes: number;
}

export interface Footer {
  /** Files with the same schema share one array. */
  schema: StoredColumn[];
  rowGroups: RowGroup[];
  /** These tell what each column takes once it is unpacked, and what it takes in the file. */
  columnSizes: ColumnSize[];
  keyStatistics: KeyStatistics[];
  /** This is known only for a local file, since on S3 it would take one more request. */
  hasChecksums: boolean;
  /** This is the size of the footer itself, up to the file's end. */
  length: number;
}

const MAGIC = 'PAR1';

/** Reads each file's footer once. */
export class Footers {
  private readonly byPath = new Map<string, Footer>();
  private readonly schemas = new Map<string, Promise<StoredColumn[]>>();

  constructor(private readonly context: FileContext) {}

  of(files: FileInfo[]): Promise<Footer[]> {
    return concurrently(files, async (file) => {
      const footer = this.byPath.get(file.path) ?? (await this.read(file));
      this.byPath.set(file.path, footer);
      return footer;
    });
  }

  private async read(file: FileInfo): Promise<Footer> {
    const bytes = await readFooterBytes(file, this.context.settings);
    try {
      const metadata = parseFooter(file, bytes);
      const schema = await this.schemaOf(metadata, bytes);
      return {
        schema,
        rowGroups: rowGroupsOf(metadata),
        columnSizes: columnSizesOf(metadata),
        keyStatistics: keyStatisticsOf(metadata, schema),
        hasChecksums: !isS3(file.path) && metadata.num_rows > 0 && mayHaveChecksum(await firstPageOf(file)),
        length: bytes.length,
      };
    } catch (error) {
      // An error of DuckDB's own would not name the file.
      throw parquetError(hasCode(error, 'SQL_ERROR') ? messageOf(error) : error, file.path);
    }
  }

  private schemaOf(metadata: FileMetaData, footer: Buffer): Promise<StoredColumn[]> {
    const key = JSON.stringify([metadata.schema, calendarOf(metadata)]);
    const schema = this.schemas.get(key) ?? this.describe(metadata, footer);
    this.schemas.set(key, schema);
    return schema;
  }

  /** Asks DuckDB for the types that it will give. It needs only the footer, so it is given a file with no more. */
  private async describe(metadata: FileMetaData, footer: Buffer): Promise<StoredColumn[]> {
    const folder = makeScratchFolder(this.context.settings);
    try {
      const path = join(folder, 'footer');
      await writeFile(path, [MAGIC, footer]);
      const columns = parquetSchema(metadata).children;
      const fields = await this.fieldsOf(path);
      const fieldsInParts = columns.some(hasInt96) ? await this.fieldsOf(path, INT96_IN_PARTS) : [];
      return fields.map(({ name, type }, index) => ({
        name,
        type,
        chunkCount: leafCountOf(columns[index]),
        isLegacy: hasLegacyDays(columns[index], type, metadata),
        isInt96: columns[index].element.type === 'INT96' && type === 'TIMESTAMP',
        typeWithInt96Parts: hasInt96(columns[index]) ? fieldsInParts[index].type : undefined,
      }));
    } finally {
      removeScratchFolder(folder);
    }
  }

  private async fieldsOf(path: string, ...options: string[]): Promise<Field[]> {
    const sql = `DESCRIBE FROM read_parquet(${[quoteText(path), 'hive_partitioning = false', ...options].join(', ')})`;
    const result = await this.context.withConnection((connection) => connection.runAndReadAll(sql));
    return result.getRows().map(([name, type]) => ({ name: String(name), type: String(type) }));
  }
}

/** Gives the start of a local file's first page, which follows the letters that open the file. */
function firstPageOf(file: FileInfo): Promise<Buffer> {
  return buffer(localFileSystem.read(file, MAGIC.length, MAGIC.length + USUAL_HEADER_BYTES));
}

function rowGroupsOf({ row_groups: groups }: FileMetaData): RowGroup[] {
  return groups.map(({ num_rows: rows, columns }) => ({
    rows: Number(rows),
    bytes: columns.reduce((sum, chunk) => sum + Number(chunk.meta_data!.total_compressed_size), 0),
  }));
}

function columnSizesOf(metadata: FileMetaData): ColumnSize[] {
  const sizes = new Map<string, ColumnSize>();
  for (const chunk of metadata.row_groups.flatMap(({ columns }) => columns)) {
    const { path_in_schema: path, total_uncompressed_size: size, num_values: values, type } = chunk.meta_data!;
    // A dictionary packs values into a few bits each, and in memory they take their full width again.
    const width = type === 'BYTE_ARRAY' ? 16 : 8;
    const column = sizes.get(path[0]) ?? { name: path[0], bytes: 0, storedBytes: 0 };
    column.bytes += Math.max(Number(size), Number(values) * width);
    column.storedBytes += Number(chunk.meta_data!.total_compressed_size);
    sizes.set(column.name, column);
  }
  return [...sizes.values()];
}

function hasLegacyDays(column: SchemaTree, type: string, metadata: FileMetaData): boolean {
  const { isLegacy, isLegacyInt96 } = calendarOf(metadata);
  return (isLegacy && /\b(?:DATE|TIMESTAMP)/.test(type)) || (isLegacyInt96 && hasInt96(column));
}

function hasInt96({ element, children }: SchemaTree): boolean {
  return element.type === 'INT96' || children.some(hasInt96);
}

function leafCountOf({ children }: SchemaTree): number {
  return children.length === 0 ? 1 : children.reduce((sum, child) => sum + leafCountOf(child), 0);
}
