// Rows are stored as Parquet, which changes some types: it writes a HUGEINT as a double, and cuts an interval's
// microseconds. So each type has a stored form that Parquet keeps exactly.
import type { Field } from '../../../../shared/sql/schema/field.js';
import { quoteName, quoteText } from '../../../../shared/sql/schema/quote.js';
import {
  NULL_TYPE,
  simpleType,
  sqlOfType,
  type DataType,
  type StructType,
} from '../../../../shared/sql/values/data-type.js';
import { parseFields, parseType } from '../../../../shared/sql/values/parse-type.js';

/** Gives the SQL of a value from the SQL of another. */
type Conversion = (value: string) => string;

interface Form {
  type: string;
  encode: Conversion;
  /** Its result still needs a cast to the column's type. */
  decode: Conversion;
}

export interface StoredRows {
  /** The files have these columns. */
  fields: Field[];
  /** This select list gives the files' columns from the original ones. */
  encoded: string;
  /** Gives what stands after FROM to read the original values from the files that `table` names. */
  decode(table: string): string;
}

/** These come back from Parquet as the same type, with no cast. */
const PLAIN = /^(BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)|VARCHAR|DATE|TIMESTAMP)$/;
const KEPT_EXACTLY =
  /^(BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|VARCHAR|JSON|BLOB|UUID|DATE|TIME|TIME_NS|TIMESTAMP.*|VARIANT|GEOMETRY.*)$/;

export function storedRowsOf(fields: Field[]): StoredRows {
  const columns = fields.map((field, index) => {
    const form = formOf(parseType(field.type), 0) ?? { type: field.type, encode: same, decode: same };
    // On the way out, the cast turns the state of an aggregate into a plain value.
    const cast = PLAIN.test(field.type) ? same : (value: string) => `CAST(${value} AS ${field.type})`;
    const name = `c${index}`;
    return {
      name,
      type: form.type,
      encoded: form.encode(cast(quoteName(field.name))),
      decoded: cast(form.decode(name)),
    };
  });
  const isPlain = fields.every(({ type }) => PLAIN.test(type));
  const decoded = columns.map((column) => column.decoded).join(', ');
  return {
    fields: columns.map(({ name, type }) => ({ name, type })),
    encoded: columns.map(({ name, encoded }) => `${encoded} AS ${name}`).join(', '),
    decode: (table) => (isPlain ? table : `(SELECT ${decoded} FROM ${table})`),
  };
}

function same(value: string): string {
  return value;
}

/** Gives nothing for a type that Parquet keeps as it is. `depth` keeps the parameters of nested lambdas apart. */
function formOf(type: DataType, depth: number): Form | undefined {
  switch (type.kind) {
    case 'decimal':
      return undefined;
    case 'simple':
      return formOfSimple(type.sql, depth);
    case 'list':
      return formOfList(type.item, depth);
    case 'struct':
      return type.fields.length === 0 ? asText('STRUCT') : formOfStruct(type, depth);
    case 'map': {
      const fields = [
        { name: 'key', type: type.key },
        { name: 'value', type: type.value },
      ];
      const entries = formOfList({ kind: 'struct', fields }, depth);
      if (!entries) return undefined;
      const encode = (value: string) => entries.encode(`map_entries(${value})`);
      return { type: entries.type, encode, decode: (value) => `map_from_entries(${entries.decode(value)})` };
    }
  }
}

function formOfSimple(sql: string, depth: number): Form | undefined {
  if (KEPT_EXACTLY.test(sql)) return undefined;
  if (sql === NULL_TYPE) return { type: 'BOOLEAN', encode: () => 'CAST(NULL AS BOOLEAN)', decode: () => 'NULL' };
  if (sql.startsWith('UNION(')) return formOfUnion(sql, depth);
  if (sql !== 'HUGEINT') return asText(sql);
  // Every sum of integers has this type, and nearly all are small. Text would be several times slower.
  const small = (value: string) => `TRY_CAST(${value} AS BIGINT)`;
  return {
    type: 'STRUCT(small BIGINT, large VARCHAR)',
    encode: (value) =>
      `{small: ${small(value)}, large: CASE WHEN ${small(value)} IS NULL THEN CAST(${value} AS VARCHAR) END}`,
    decode: (value) => `coalesce(CAST((${value}).small AS HUGEINT), CAST((${value}).large AS HUGEINT))`,
  };
}

function asText(type: string): Form {
  return {
    type: 'VARCHAR',
    encode: (value) => `CAST(${value} AS VARCHAR)`,
    decode: (value) => `CAST(${value} AS ${type})`,
  };
}

function formOfList(itemType: DataType, depth: number): Form | undefined {
  const item = formOf(itemType, depth + 1);
  if (!item) return undefined;
  const parameter = `item${depth}`;
  const forEach = (convert: Conversion) => (value: string) =>
    `list_transform(${value}, lambda ${parameter}: ${convert(parameter)})`;
  return { type: `${item.type}[]`, encode: forEach(item.encode), decode: forEach(item.decode) };
}

function formOfStruct({ fields }: StructType, depth: number): Form | undefined {
  const forms = fields.map(({ type }) => formOf(type, depth));
  if (forms.every((form) => form === undefined)) return undefined;
  const forEach = (direction: 'encode' | 'decode') => (value: string) => {
    const members = fields.map(({ name }, index) => {
      const convert = forms[index]?.[direction] ?? same;
      return `${quoteName(name)} := ${convert(`struct_extract_at(${value}, ${index + 1})`)}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${members.join(', ')}) END`;
  };
  const stored = fields.map(({ name, type }, index) => ({
    name,
    type: forms[index] ? simpleType(forms[index].type) : type,
  }));
  return { type: sqlOfType({ kind: 'struct', fields: stored }), encode: forEach('encode'), decode: forEach('decode') };
}

/** A union is stored as its tag and a value for each member. */
function formOfUnion(sql: string, depth: number): Form {
  const { fields } = parseFields(sql.slice('UNION('.length, -1), same);
  const members = fields.map(({ name, type }, index) => {
    const form = formOf(type, depth) ?? { type: sqlOfType(type), encode: same, decode: same };
    return { ...form, tag: quoteText(name), name: quoteName(name), original: sqlOfType(type), stored: `m${index}` };
  });
  return {
    type: `STRUCT(tag VARCHAR, ${members.map(({ stored, type }) => `${stored} ${type}`).join(', ')})`,
    encode(value) {
      const values = members.map(
        ({ stored, encode, tag }) => `${stored}: ${encode(`union_extract(${value}, ${tag})`)}`,
      );
      return `{tag: CAST(union_tag(${value}) AS VARCHAR), ${values.join(', ')}}`;
    },
    decode(value) {
      const cases = members.map(({ tag, name, decode, stored, original }) => {
        const member = `CAST(${decode(`(${value}).${stored}`)} AS ${original})`;
        return `WHEN ${tag} THEN CAST(union_value(${name} := ${member}) AS ${sql})`;
      });
      return `CASE (${value}).tag ${cases.join(' ')} END`;
    },
  };
}
