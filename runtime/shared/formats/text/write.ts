import { stringifyJson } from '../json/stringify.js';
import { unwritable, type Encoder, type Output } from '../output/encoder.js';

/** Under `partitionBy`, a record is an object with one field left: its line. */
export function textEncoder(out: Output, partitioned: boolean): Encoder {
  return {
    write(records) {
      const values = partitioned ? records.map(onlyField) : records;
      const lines = values.every((value) => typeof value === 'string') ? values : values.map(textOf);
      out.write(`${lines.join('\n')}\n`);
    },
  };
}

function onlyField(record: unknown): unknown {
  const values = Object.values(record as object);
  if (values.length === 1) return values[0];
  throw unwritable(`With partitionBy, a record of a text file has one other field, not ${values.length}.`);
}

/** Gives `String(value)`, except where that would lose the value or depend on the time zone. */
function textOf(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return value.map(textOf).join();
  if (value instanceof Date) return String(value.toJSON());
  const hasText = typeof value.toString === 'function' && value.toString !== Object.prototype.toString;
  return hasText ? String(value) : stringifyJson(value);
}
