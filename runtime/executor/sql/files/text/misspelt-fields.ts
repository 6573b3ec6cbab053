// A field of a JSON schema may be missing from any record, so a misspelt one is no error and gives only nulls.
import { distance } from 'fastest-levenshtein';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import type { JsonBlock } from '../../../../shared/formats/json/blocks.js';
import type { DataType } from '../../../../shared/sql/values/data-type.js';
import { isRecord } from '../../../../shared/sql/values/records.js';

const MAX_RECORDS = 100;
const MAX_BYTES = 256 * 1024;
const MAX_TYPOS = 2;
const MAX_SHOWN_KEYS = 10;

interface MissingField {
  path: string;
  name: string;
  /** The records have these keys where the field would be, and the schema has none of them. */
  otherKeys: string[];
}

/** Warns of each field that the block's first records lack, unless it is only rare. */
export function warnOfMisspeltFields(schema: DataType, block: JsonBlock, task: FileTask): void {
  const texts = firstTextsOf(block);
  for (const { path, name, otherKeys } of missingFieldsIn(texts.map(parseOrNull), schema, '')) {
    const similar = otherKeys.find((key) => isSimilar(key, name));
    if (similar === undefined && appearsOnlyLater(name, texts, block)) continue;
    const prefix = path.slice(0, path.length - name.length);
    const others = otherKeys.slice(0, MAX_SHOWN_KEYS).map((key) => prefix + key);
    const hint = others.length === 0 ? '' : ` Their other keys include ${others.join(', ')}.`;
    const found = similar === undefined ? `lack it.${hint}` : `have ${prefix}${similar} instead.`;
    const problem = `The schema has the field ${path}, but the first records read from ${block.input.range.path} ${found}`;
    task.warn(`misspelt ${path} ${similar}`, `${problem} A field that a record lacks is null.`);
  }
}

/** A name that the first records hold in another place is no sign of a rare field, but of one at the wrong depth. */
function appearsOnlyLater(name: string, firstTexts: string[], { lines, items }: JsonBlock): boolean {
  const key = JSON.stringify(name);
  if (firstTexts.some((text) => text.includes(key))) return false;
  return (items ?? [lines]).some(({ bytes }) => bytes.includes(key));
}

function firstTextsOf({ input, lines, items }: JsonBlock): string[] {
  if (items) return items.slice(0, MAX_RECORDS).map(({ bytes }) => input.decode(bytes) ?? '');
  return input.decode(firstLinesOf(lines.bytes))?.split(/[\r\n]+/, MAX_RECORDS) ?? [];
}

function parseOrNull(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    // The reader itself reports a bad record.
    return null;
  }
}

function firstLinesOf(bytes: Buffer): Buffer {
  const end = bytes.indexOf('\n', MAX_BYTES);
  return end === -1 ? bytes : bytes.subarray(0, end);
}

function* missingFieldsIn(values: unknown[], type: DataType, prefix: string): Generator<MissingField> {
  if (type.kind === 'list') yield* missingFieldsIn(values.flat(), type.item, prefix);
  if (type.kind !== 'struct') return;
  const records = values.filter(isRecord);
  if (records.length === 0) return;
  const keys = new Set(records.flatMap((record) => Object.keys(record)));
  const declared = new Set(type.fields.map(({ name }) => name));
  for (const field of type.fields) {
    const path = prefix + field.name;
    if (keys.has(field.name)) {
      const inner = records.map((record) => record[field.name]);
      yield* missingFieldsIn(inner, field.type, `${path}.`);
    } else {
      yield { path, name: field.name, otherKeys: [...keys].filter((key) => !declared.has(key)) };
    }
  }
}

function isSimilar(key: string, name: string): boolean {
  const [plainKey, plainName] = [key, name].map((each) => each.toLowerCase().replace(/[\s_-]/g, ''));
  // A short name is within two typos of any other.
  return distance(plainKey, plainName) <= Math.min(MAX_TYPOS, plainName.length / 2);
}
