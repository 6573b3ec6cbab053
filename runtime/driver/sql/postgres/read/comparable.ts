// Says which columns Postgres can compare exactly as DuckDB does, and how.
import { escapeLiteral } from 'pg';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import { sqlOfType, TIMESTAMP, type DataType } from '../../../../shared/sql/values/data-type.js';
import { parseType } from '../../../../shared/sql/values/parse-type.js';
import { typeOfColumn, type SourceColumn } from './values.js';

export interface ServerTraits {
  /** The order of the text's bytes is then the same in both. */
  isUtf8: boolean;
  /** Some collation holds different strings to be equal. */
  hasLooseCollation: boolean;
  isUtc: boolean;
}

/** All of this is Postgres's SQL. */
export interface Comparable {
  /** This stands for the column beside `=`, `<>` and IN. */
  equated: string;
  /** This stands for it beside the other operators. */
  ordered: string;
  /** Gives nothing for a value that Postgres would refuse, or would compare in another way. */
  literal(text: string): string | undefined;
}

/** A decimal of up to this many digits becomes the same double in both. */
const DOUBLE_DIGITS = 15;
const INTEGER = /^(SMALLINT|INTEGER|BIGINT)$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const FOUR_DIGIT_YEAR = /^\d{4}-(?!.*BC)/;
const TIME_TYPES: Record<string, string | undefined> = {
  DATE: 'date',
  TIMESTAMP: 'timestamp',
  [TIMESTAMP]: 'timestamptz',
};

/** `comparedAs` is the type that the column has in the comparison, after any cast. */
export function comparableOf(column: SourceColumn, comparedAs: string, server: ServerTraits): Comparable | undefined {
  if (column.customType || column.dimensions > 0) return undefined;
  const own = typeOfColumn(column);
  const name = quoteName(column.name);
  if (column.type === 'oid') return undefined;
  if (scaleOf(own) !== undefined) return ofExactNumber(name, own, comparedAs);
  const ownSql = sqlOfType(own);
  if (TIME_TYPES[ownSql]) return ofTime(name, ownSql, comparedAs, server);
  if (ownSql === 'FLOAT' && comparedAs === 'DOUBLE') return withLiterals(name, 'float8');
  if (ownSql !== comparedAs) return undefined;
  switch (column.type) {
    case 'bool':
    case 'float4':
    case 'float8':
    case 'bytea':
      return withLiterals(name, column.type);
    case 'uuid':
      return withLiterals(name, 'uuid', UUID);
    case 'text':
    case 'varchar':
    case 'enum':
      return server.isUtf8 ? ofText(column.type === 'enum' ? `${name}::text` : name, server) : undefined;
    default:
      return undefined;
  }
}

function withLiterals(column: string, type: string, form = /^/): Comparable {
  const literal = (text: string) => (form.test(text) ? `${escapeLiteral(text)}::${type}` : undefined);
  return { equated: column, ordered: column, literal };
}

function scaleOf(type: DataType): number | undefined {
  if (type.kind === 'decimal') return type.scale;
  return INTEGER.test(sqlOfType(type)) ? 0 : undefined;
}

function ofExactNumber(column: string, own: DataType, comparedAs: string): Comparable | undefined {
  if (comparedAs === 'DOUBLE') {
    const convertsAlike = own.kind !== 'decimal' || own.precision <= DOUBLE_DIGITS;
    return convertsAlike ? withLiterals(column, 'float8') : undefined;
  }
  const scale = scaleOf(parseType(comparedAs));
  if (scale === undefined || scale < scaleOf(own)!) return undefined;
  // An index on integers serves only a comparison with an integer.
  return withLiterals(column, INTEGER.test(comparedAs) ? 'int8' : 'numeric');
}

/** The two may disagree about the rules of a time zone, so a cast that needs those is not sent. */
function ofTime(column: string, own: string, comparedAs: string, { isUtc }: ServerTraits): Comparable | undefined {
  const isWidened = (own === 'DATE' && comparedAs === 'TIMESTAMP') || (comparedAs === TIMESTAMP && isUtc);
  return own === comparedAs || isWidened ? withLiterals(column, TIME_TYPES[comparedAs]!, FOUR_DIGIT_YEAR) : undefined;
}

/** DuckDB compares the bytes of text. Equality keeps the column's collation where it can, so that an index serves. */
function ofText(column: string, { hasLooseCollation }: ServerTraits): Comparable {
  const bytewise = `${column} COLLATE "C"`;
  const literal = (text: string) => (text.includes('\0') ? undefined : `${escapeLiteral(text)}::text`);
  return { equated: hasLooseCollation ? bytewise : column, ordered: bytewise, literal };
}
