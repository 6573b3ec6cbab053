// JavaScript has no decimals and no days, so types that are inferred from values alone would lose them. A column that
// comes back from an RDD under its own name keeps its type, if its values still have that form.
import type { Field } from '../../../shared/sql/schema/field.js';
import {
  MAX_PRECISION,
  sqlOfType,
  TIMESTAMP,
  type DataType,
  type StructType,
} from '../../../shared/sql/values/data-type.js';
import type { Digits, ValuePath } from '../../../shared/sql/values/digits.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';

/** This is a column, or a part of one, whose inferred type may be wrong. */
interface Candidate {
  path: ValuePath;
  mayBe: 'decimal' | 'date';
  /** It had this decimal or date type before it went through the RDD. A new column has none. */
  earlier?: DataType;
}

interface KeptTypes {
  struct: StructType;
  /** The values of these columns look like decimals or days. Only the user can tell whether they are. */
  ambiguous: { name: string; mayBe: Candidate['mayBe'] }[];
}

/** `measure` reads the records, and gives null for a path at which some value is no decimal or no day. */
export async function withKeptTypes(
  inferred: StructType,
  earlierFields: Field[],
  timeZone: string,
  measure: (paths: ValuePath[]) => Promise<(Digits | null)[]>,
): Promise<KeptTypes> {
  const fields = earlierFields.map(({ name, type }) => ({ name, type: parseType(type) }));
  const checksNewColumns = {
    decimal: earlierFields.some(({ type }) => type.includes('DECIMAL(')),
    // In UTC, a day that has become a timestamp still falls on that day.
    date: timeZone !== 'UTC' && earlierFields.some(({ type }) => /\bDATE\b/.test(type)),
  };
  const all = [...candidatesIn(inferred, { kind: 'struct', fields }, [])];
  const candidates = all.filter(({ earlier, mayBe }) => earlier !== undefined || checksNewColumns[mayBe]);
  const result: KeptTypes = { struct: inferred, ambiguous: [] };
  if (candidates.length === 0) return result;

  const measured = await measure(candidates.map(({ path }) => path));
  for (const [index, { path, mayBe, earlier }] of candidates.entries()) {
    const digits = measured[index];
    if (digits === null) continue;
    const kept = earlier && widened(earlier, digits);
    const isOnlyNullsAndZeros = mayBe === 'decimal' && digits.whole + digits.scale === 0;
    if (kept) result.struct = withTypeAt(result.struct, path, kept) as StructType;
    else if (!isOnlyNullsAndZeros) {
      result.ambiguous.push({ name: path.filter((step) => step !== null).join('.'), mayBe });
    }
  }
  return result;
}

function* candidatesIn(type: DataType, earlier: DataType | undefined, path: ValuePath): Generator<Candidate> {
  const [sql, earlierSql] = [sqlOfType(type), earlier && sqlOfType(earlier)];
  if (type.kind === 'list') {
    yield* candidatesIn(type.item, earlier?.kind === 'list' ? earlier.item : undefined, [...path, null]);
  } else if (type.kind === 'map') {
    yield* candidatesIn(type.value, earlier?.kind === 'map' ? earlier.value : undefined, [...path, null]);
  } else if (type.kind === 'struct') {
    const earlierFields = earlier?.kind === 'struct' ? earlier.fields : [];
    for (const field of type.fields) {
      const before = earlierFields.find(({ name }) => name === field.name);
      yield* candidatesIn(field.type, before?.type, [...path, field.name]);
    }
  } else if (sql === 'VARCHAR' && earlierSql !== sql) {
    yield { path, mayBe: 'decimal', earlier: earlier?.kind === 'decimal' ? earlier : undefined };
  } else if (sql === TIMESTAMP && earlierSql !== sql) {
    yield { path, mayBe: 'date', earlier: earlierSql === 'DATE' ? earlier : undefined };
  }
}

/** Gives undefined if no decimal has that many digits. */
function widened(type: DataType, digits: Digits): DataType | undefined {
  if (type.kind !== 'decimal') return type;
  const scale = Math.max(type.scale, digits.scale);
  if (digits.whole + scale > MAX_PRECISION) return undefined;
  const whole = Math.max(type.precision - type.scale, digits.whole);
  return { kind: 'decimal', precision: Math.min(MAX_PRECISION, whole + scale), scale };
}

function withTypeAt(type: DataType, [step, ...rest]: ValuePath, replacement: DataType): DataType {
  if (type.kind === 'list') return { ...type, item: withTypeAt(type.item, rest, replacement) };
  if (type.kind === 'map') return { ...type, value: withTypeAt(type.value, rest, replacement) };
  if (type.kind !== 'struct') return replacement;
  const fields = type.fields.map((field) =>
    field.name === step ? { ...field, type: withTypeAt(field.type, rest, replacement) } : field,
  );
  return { ...type, fields };
}
