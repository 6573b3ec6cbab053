// A field of a JSON schema may be missing from any record, so a misspelt one is no error and gives only nulls.
import { distance } from 'fastest-levenshtein';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import type { JsonBlock } from '../../../../shared/formats/json/blocks.js';
import type { DataType } from '../../../../shared/sql/values/data-type.js';
import { isRecord } from '../../../../shared/sql/values/records.js';

const MAX_RECORDS = 100;
const MAX_BYTES = 256 * 1024;
const MAX_TYPOS = 2;

/** Warns of each field that the block's first records lack, if they have a similar key that the schema lacks. */
export function warnOfMisspeltFields(schema: DataType, block: JsonBlock, task: FileTask): void {
  for (const [field, key] of misspellingsIn(firstRecordsOf(block), schema, '')) {
    const problem = `The schema has the field ${field}, but the first records read from ${block.input.range.path} have`;
    task.warn(`misspelt ${field} ${key}`, `${problem} ${key} instead. A field that a record lacks is null.`);
  }
}

function firstRecordsOf({ input, lines, items }: JsonBlock): unknown[] {
  const texts = items
    ? items.slice(0, MAX_RECORDS).map(({ bytes }) => input.decode(bytes) ?? '')
    : (input.decode(firstLinesOf(lines.bytes))?.split(/[\r\n]+/, MAX_RECORDS) ?? []);
  return texts.map((text) => {
    try {
      return JSON.parse(text.trim());
    } catch {
      // The reader itself reports a bad record.
      return null;
    }
  });
}

function firstLinesOf(bytes: Buffer): Buffer {
  const end = bytes.indexOf('\n', MAX_BYTES);
  return end === -1 ? bytes : bytes.subarray(0, end);
}

function* misspellingsIn(values: unknown[], type: DataType, prefix: string): Generator<[field: string, key: string]> {
  if (type.kind === 'list') yield* misspellingsIn(values.flat(), type.item, prefix);
  if (type.kind !== 'struct') return;
  const records = values.filter(isRecord);
  const keys = new Set(records.flatMap((record) => Object.keys(record)));
  const declared = new Set(type.fields.map(({ name }) => name));
  for (const field of type.fields) {
    const path = prefix + field.name;
    if (keys.has(field.name)) {
      const inner = records.map((record) => record[field.name]);
      yield* misspellingsIn(inner, field.type, `${path}.`);
    } else {
      const similar = [...keys].find((key) => !declared.has(key) && isSimilar(key, field.name));
      if (similar !== undefined) yield [path, prefix + similar];
    }
  }
}

function isSimilar(key: string, name: string): boolean {
  const [plainKey, plainName] = [key, name].map((each) => each.toLowerCase().replace(/[\s_-]/g, ''));
  // A short name is within two typos of any other.
  return distance(plainKey, plainName) <= Math.min(MAX_TYPOS, plainName.length / 2);
}
