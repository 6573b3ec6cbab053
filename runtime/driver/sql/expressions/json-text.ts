// Parses text as JSON. Spark also takes single quotes, and ignores whatever follows the first object or array.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { asText } from './cast.js';
import { Typed } from './expression.js';
import { withValues } from './snippets.js';
import { textSql } from './to-text.js';
import { DOUBLE } from './types.js';

const STRING_TOKEN = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const TOKEN = quoteText(String.raw`(?s)${STRING_TOKEN}|[^"'{}\[\]]+|.`);
const STARTS_AS_JSON = quoteText(String.raw`^\s*[{\[]`);
const TRAILING_COMMA = quoteText(String.raw`,\s*[}\]]`);

interface Options {
  /** A raw line break or tab within a string then makes the text invalid, as it does for Spark's `from_json`. */
  refusesControlCharacters?: boolean;
}

/** Gives the SQL of `token` in double quotes, if it is a string. */
function standardToken({ refusesControlCharacters }: Options): string {
  const characters = String.raw`regexp_extract_all(token[2:-2], '(?s)\\.|[^\\"\x00-\x1F]+|.')`;
  const control = refusesControlCharacters ? '' : String.raw`WHEN part < ' ' THEN printf('\u%04x', unicode(part))`;
  const escaped = String.raw`CASE WHEN part = '"' THEN '\"' WHEN part = '\''' THEN '''' ${control} ELSE part END`;
  const inner = `list_aggregate(list_transform(${characters}, lambda part: ${escaped}), 'string_agg', '')`;
  return `if(length(token) > 1 AND token[1] IN ('"', ''''), concat('"', ${inner}, '"'), token)`;
}

/** Gives the text's first object or array, in standard JSON. */
function standardText(text: string, options: Options): string {
  const step = "CASE WHEN token IN ('{', '[') THEN 1 WHEN token IN ('}', ']') THEN -1 ELSE 0 END";
  const steps = `list_transform(tokens, lambda token: ${step})`;
  // This adds up the depth until it is back at zero, and from there on keeps that token's place as a negative number.
  const advance = 'CASE WHEN depth < 0 THEN depth WHEN depth = 1 AND step = -1 THEN -place ELSE depth + step END';
  const end = `-list_reduce(${steps}, lambda depth, step, place: ${advance})`;
  const standard = `list_transform(tokens[:greatest(${end}, 0)], lambda token: ${standardToken(options)})`;
  const tokens = `regexp_extract_all(${text}, ${TOKEN})`;
  return withValues({ tokens }, `list_aggregate(${standard}, 'string_agg', '')`);
}

/** DuckDB takes a comma before a closing bracket, and Spark does not. */
function parsed(text: string): string {
  const structure = `regexp_replace(json, ${quoteText(STRING_TOKEN)}, '_', 'g')`;
  const hasComma = `regexp_matches(json, ${TRAILING_COMMA}) AND regexp_matches(${structure}, ${TRAILING_COMMA})`;
  return withValues({ json: text }, `CASE WHEN ${hasComma} THEN NULL ELSE TRY_CAST(json AS JSON) END`);
}

/** Gives the text as JSON, or null if it is not that. Only text that is not standard takes the slow way. */
export function validJson(given: Typed, options: Options = {}): string {
  const text = asText(given).sql;
  const repaired = `CASE WHEN regexp_matches(${text}, ${STARTS_AS_JSON}) THEN ${standardText(text, options)} END`;
  return `coalesce(${parsed(`nullif(trim(${text}), '')`)}, ${parsed(repaired)})`;
}

/** Gives a JSON value as text. A string loses its quotes, and a fraction is written as Java writes a double. */
export function valueText(json: string): string {
  const fraction = textSql(new Typed('CAST(written AS DOUBLE)', DOUBLE));
  const isFraction = "json_type(json) = 'DOUBLE' AND regexp_matches(written, '[.eE]')";
  const text = withValues({ written: "json_extract_string(json, '$')" }, `if(${isFraction}, ${fraction}, written)`);
  return withValues({ json }, text);
}

/** Gives a member of an object as text. Of several with the key, it takes the first or the last that is not null. */
export function memberText(text: Typed, key: string, which: 'first' | 'last'): string {
  const values = "json_extract(document, '$.*')";
  const found = `list_filter(${values}, lambda member, place: names[place] = ${quoteText(key)} AND CAST(member AS VARCHAR) <> 'null')`;
  const member = withValues({ names: 'json_keys(document)' }, `${found}[${which === 'first' ? 1 : -1}]`);
  // DuckDB finds the first with the key, with no need to list the others.
  const first = `json_extract(document, ${quoteText(`$.${JSON.stringify(key)}`)})`;
  const chosen =
    which === 'last' ? member : withValues({ hit: first }, `if(CAST(hit AS VARCHAR) = 'null', ${member}, hit)`);
  return valueText(withValues({ document: validJson(text) }, chosen));
}
