import { gzipSync } from 'node:zlib';
import type { SchemaElement } from 'hyparquet';
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { MIB } from '../../settings/units.js';
import { columnTypesOf } from '../output/column-types.js';
import { unwritable, type Encoder, type Output } from '../output/encoder.js';
import type { FilesPlan } from '../../file-options/plans.js';
import { asRow } from './infer.js';
import type { DecimalType, Scalar, Type } from '../../file-options/parquet-schema.js';
import { fieldOf, preparerOf, refuseExtraFields } from './values.js';

type Details = Omit<SchemaElement, 'name'>;

/** The rows of a group wait on the heap. */
const ROW_GROUP_BYTES = 16 * MIB;

const SCALARS: Record<Scalar, Details> = {
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  binary: { type: 'BYTE_ARRAY' },
  boolean: { type: 'BOOLEAN' },
  number: { type: 'DOUBLE' },
  float: { type: 'FLOAT' },
  int: { type: 'INT32' },
  bigint: { type: 'INT64' },
  date: { type: 'INT32', converted_type: 'DATE' },
  timestamp: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MICROS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MICROS' },
  },
};

function decimalDetails({ precision, scale }: DecimalType): Details {
  const storage: Details = precision <= 18 ? { type: 'INT64' } : { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 };
  return { ...storage, converted_type: 'DECIMAL', precision, scale };
}

function elementsOf([name, type]: [string, Type]): SchemaElement[] {
  const element = { name, repetition_type: 'OPTIONAL' } as const;
  switch (type.kind) {
    case 'struct':
      return [{ ...element, num_children: type.fields.length }, ...type.fields.flatMap(elementsOf)];
    case 'list':
      return [
        { ...element, converted_type: 'LIST', num_children: 1 },
        { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
        ...elementsOf(['element', type.item]),
      ];
    default:
      return [{ ...element, ...(type.kind === 'decimal' ? decimalDetails(type) : SCALARS[type.kind as Scalar]) }];
  }
}

export function parquetEncoder(out: Output, plan: Extract<FilesPlan, { format: 'parquet' }>): Encoder {
  const fields = plan.schema.fields.filter(([name]) => !plan.partitionBy.includes(name));
  const names = new Set(fields.map(([name]) => name));
  const tally = { bytes: 0 };
  const columns = fields.map(([name, type]) => ({
    name,
    prepare: preparerOf(type, name, tally),
    data: [] as unknown[],
  }));
  const bytes = new ByteWriter();
  const writer = new ParquetWriter({
    writer: bytes,
    schema: [{ name: 'root', num_children: fields.length }, ...fields.flatMap(elementsOf)],
    codec: plan.codec,
    compressors: { GZIP: (input: Uint8Array) => gzipSync(input) },
  });

  const handOver = () => {
    out.write(new Uint8Array(bytes.getBuffer()));
    bytes.index = 0;
  };
  const endRowGroup = () => {
    void writer.write({ columnData: columns.map(({ name, data }) => ({ name, data })), rowGroupSize: Infinity });
    for (const column of columns) column.data = [];
    tally.bytes = 0;
    handOver();
  };

  return {
    get held() {
      return tally.bytes;
    },
    describe: () => ({ columnTypes: columnTypesOf(writer) }),
    write(records) {
      for (const record of records) {
        const row = asRow(record);
        refuseExtraFields(row, names);
        if (columns.length === 0) throw unwritable('A Parquet row needs a field beside those of partitionBy.');
        for (const { name, prepare, data } of columns) data.push(prepare(fieldOf(row, name)));
        if (tally.bytes >= ROW_GROUP_BYTES) endRowGroup();
      }
    },
    finish() {
      if (tally.bytes > 0) endRowGroup();
      void writer.finish();
      handOver();
    },
  };
}
