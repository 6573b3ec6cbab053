// Describes uniform JSON Lines: flat records that have the same keys, in the same order and with the same spaces.
import { LF } from '../../../../shared/formats/input/lines.js';
import type { StructType } from '../../../../shared/sql/values/data-type.js';
import { plainFilterOf } from './filter.js';
import { SCALAR, scalarPatternsOf, STRING, UNESCAPED, type PlainJson } from './json.js';
import { MAX_TEMPLATE_BYTES, MAX_TEMPLATE_VALUES, valueCopierOf, type TemplateValue } from './line-template.js';
import { ParquetCopy } from './parquet-copy.js';
import { encodingOf } from './value-encoders.js';

export interface UniformJson {
  /** These are the columns that are read and that the records have, in the file's order. */
  fields: StructType['fields'];
  /** Starts a file that has a column for each of those. Only one may be open at a time. */
  copyTo(path: string): ParquetCopy;
}

const MEMBER = new RegExp(`([{,] *(${STRING}) *: *)(?:${SCALAR})`, 'gy');
const ENDING = /^ *\} *\r?\n$/;
/** A string that is read is copied as it is spelt, so it must have no escapes. */
const STRING_WITHOUT_ESCAPES = `"${UNESCAPED}*"`;

/** Takes the block's first line as the model of all lines. It gives undefined if that line cannot be one. */
export function uniformJsonOf(form: PlainJson, block: Buffer): UniformJson | undefined {
  const bytes = block.subarray(0, block.indexOf(LF) + 1);
  // The filter for plain lines decides which keys are allowed, and how they may be spelt.
  if (bytes.length > MAX_TEMPLATE_BYTES || !plainFilterOf(form)(bytes)) return undefined;
  const line = bytes.toString();
  const members = [...line.matchAll(MEMBER)].map(([text, before, key]) => ({ text, before, key }));
  const ending = line.slice(members.reduce((length, { text }) => length + text.length, 0));
  const hasKeyTwice = new Set(members.map(({ key }) => key)).size < members.length;
  if (!ENDING.test(ending) || hasKeyTwice || members.length > MAX_TEMPLATE_VALUES) return undefined;

  const fields: UniformJson['fields'] = [];
  const values: TemplateValue[] = [];
  for (const { before, key } of members) {
    const field = form.record.fields.find(({ name }) => JSON.stringify(name) === key);
    const patterns = field && scalarPatternsOf(field.type, STRING_WITHOUT_ESCAPES);
    if (patterns?.length === 0) return undefined;
    if (field) fields.push(field);
    values.push({
      before,
      pattern: patterns ? [...patterns, 'null'].join('|') : SCALAR,
      encoding: field && encodingOf(field.type),
    });
  }
  const copier = valueCopierOf({ values, ending });
  return { fields, copyTo: (path) => new ParquetCopy(copier, path) };
}
