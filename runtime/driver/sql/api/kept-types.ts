// JavaScript has no decimals and no days, so types that are inferred from values alone would lose them. A column that
// comes back from an RDD under its own name keeps its type, if its values still have that form.
import type { Field } from '../../../shared/sql/schema/field.js';
import { sqlOfType, TIMESTAMP, type DataType, type StructType } from '../../../shared/sql/values/data-type.js';
import type { Digits, ValuePath } from '../../../shared/sql/values/digits.js';
import { parseType } from '../../../shared/sql/values/parse-type.js';
import { MAX_PRECISION } from '../expressions/types.js';

/** This is a column, or a part of one, whose inferred type may be wrong. */
interface Candidate {
  path: ValuePath;
  /** It had this type before it went through the RDD. A new column has none. */
  earlier?: DataType;
}

export interface KeptTypes {
  struct: StructType;
  /** These new columns of strings look like decimals. Only the user can tell whether they are. */
  doubtful: string[];
}

/** `measure` reads the records, and gives null for a path at which some value is no decimal or no day. */
export async function withKeptTypes(
  inferred: StructType,
  earlierFields: Field[],
  measure: (paths: ValuePath[]) => Promise<(Digits | null)[]>,
): Promise<KeptTypes> {
  const fields = earlierFields.map(({ name, type }) => ({ name, type: parseType(type) }));
  const hadDecimals = earlierFields.some(({ type }) => type.includes('DECIMAL('));
  const all = [...candidatesIn(inferred, { kind: 'struct', fields }, [])];
  const candidates = all.filter(({ earlier }) => earlier !== undefined || hadDecimals);
  const result: KeptTypes = { struct: inferred, doubtful: [] };
  if (candidates.length === 0) return result;

  const measured = await measure(candidates.map(({ path }) => path));
  for (const [index, { path, earlier }] of candidates.entries()) {
    const digits = measured[index];
    if (digits === null) continue;
    const kept = earlier && widened(earlier, digits);
    if (kept) result.struct = withTypeAt(result.struct, path, kept) as StructType;
    else if (earlier || digits.scale > 0) result.doubtful.push(path.filter((step) => step !== null).join('.'));
  }
  return result;
}

function* candidatesIn(type: DataType, earlier: DataType | undefined, path: ValuePath): Generator<Candidate> {
  if (type.kind === 'list') {
    yield* candidatesIn(type.item, earlier?.kind === 'list' ? earlier.item : undefined, [...path, null]);
  } else if (type.kind === 'struct') {
    const earlierFields = earlier?.kind === 'struct' ? earlier.fields : [];
    for (const field of type.fields) {
      const before = earlierFields.find(({ name }) => name === field.name);
      yield* candidatesIn(field.type, before?.type, [...path, field.name]);
    }
  } else if (sqlOfType(type) === 'VARCHAR') {
    if (earlier === undefined || earlier.kind === 'decimal') yield { path, earlier };
  } else if (sqlOfType(type) === TIMESTAMP && earlier && sqlOfType(earlier) === 'DATE') {
    yield { path, earlier };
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
  if (type.kind !== 'struct') return replacement;
  const fields = type.fields.map((field) =>
    field.name === step ? { ...field, type: withTypeAt(field.type, rest, replacement) } : field,
  );
  return { ...type, fields };
}
