// DuckDB changes case one character for one. Unicode, which Spark follows, has some exceptions to that.
import { literalOf } from '../../../shared/sql/values/literal.js';
import { withValues, type Sql } from './snippets.js';

/** The capital of each of these characters is several, as with ß and the ligature ﬁ. */
const EXPANDING = 'ßŉǰΐΰևẖ-ẚὐὒὔὖᾀ-ᾯᾲ-ᾴᾶᾷᾼῂ-ῄῆῇῌῒ\u1fd3ῖῗῢ-ῤῦῧῲ-ῴῶῷῼﬀ-ﬆﬓ-ﬗ';

function charactersIn(ranges: string): string[] {
  return Array.from(ranges.matchAll(/(.)(?:-(.))?/g)).flatMap(([, first, last = first]) => {
    const start = first.charCodeAt(0);
    return Array.from({ length: last.charCodeAt(0) - start + 1 }, (_, index) => String.fromCharCode(start + index));
  });
}

export function upperSql(text: Sql): string {
  const letters = charactersIn(EXPANDING);
  const capitals = `string_split(${literalOf(letters.join(' ').toUpperCase())}, ' ')`;
  const capital = `coalesce(list_extract(${capitals}, strpos(${literalOf(letters.join(''))}, letter)), letter)`;
  const expanded = `array_to_string(list_transform(string_split(${text}, ''), lambda letter: ${capital}), '')`;
  const isExpanding = `strlen(${text}) > length(${text}) AND regexp_matches(${text}, '[${EXPANDING}]')`;
  return `upper(if(${isExpanding}, ${expanded}, ${text}))`;
}

/** A sigma has another form at the end of a word, and İ keeps its dot. */
export function lowerSql(text: Sql): string {
  const withFinalSigmas = String.raw`regexp_replace(${text}, '([\p{Lu}\p{Ll}]\pM*)Σ([^\p{Lu}\p{Ll}]|$)', '\1ς\2', 'g')`;
  const prepared = `replace(${withFinalSigmas}, 'İ', 'i\u0307')`;
  return `lower(if(contains(${text}, 'Σ') OR contains(${text}, 'İ'), ${prepared}, ${text}))`;
}

/** Georgian words start with no capital, and a digraph such as ǆ has a form of its own for a word's start. */
export function capitalizedSql(word: Sql): string {
  const initial = `left(${word}, 1)`;
  const capital = withValues({ capital: upperSql(initial) }, 'left(capital, 1) || lower(substr(capital, 2))');
  const title = `if(${initial} BETWEEN 'ა' AND 'ჿ', ${initial}, translate(${capital}, 'ǄǇǊǱ', 'ǅǈǋǲ'))`;
  // The added letter stands for the initial, so that a sigma after it still ends the word.
  return `${title} || substr(${lowerSql(`('a' || substr(${word}, 2))`)}, 2)`;
}
