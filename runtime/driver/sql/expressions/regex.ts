// Spark's regular expressions are Java's, and DuckDB's are RE2's. A row for which the two may differ fails the query.
import { quoteText } from '../../../shared/sql/schema/quote.js';
import { asText } from './cast.js';
import { Typed } from './expression.js';
import {
  endsMatch,
  ignoresOnlyAsciiCase,
  isTextEnd,
  LINE_ENDS,
  mayMatchEmpty,
  piecesOf,
  type Piece,
} from './regex-pattern.js';
import { failIf, type Sql } from './snippets.js';
import { BOOLEAN, STRING } from './types.js';

const ONE_LINE_END = `[${LINE_ENDS}]`;
const CRLF = 'chr(13) || chr(10)';
const RARE_LINE_END = String.raw`[\r\x{85}\x{2028}\x{2029}]`;
/** Java takes a combining mark for part of its letter's word. */
const MARK = String.raw`\p{Mn}`;
/** These are the long s and the Kelvin sign, which RE2 takes for cases of s and k. */
const LOOKALIKE_LETTER = String.raw`[\x{17F}\x{212A}]`;

const PROBLEMS = {
  textEnd: String.raw`A text ends with a line break, before which Spark would also match $. Write \z for the very end, or remove the line break first.`,
  lineEnd: String.raw`A text has a line break other than \n, at which the flag m cannot match ^ or $. Replace it with \n first.`,
  lastLine:
    'With the flag m, ^ would match in the empty last line of a text, where Spark does not. Make the pattern match at least one character.',
  letterCase:
    'A text has a letter beyond ASCII, whose case the flag i would ignore where Spark does not. Write (?iu) in a constant pattern.',
  mark: String.raw`A text has a combining mark, beside which \b cannot be matched as in Spark. Use a class such as [^\p{L}\p{M}].`,
  column:
    'A pattern that comes from a column cannot be matched as in Spark against a text with this line break or vertical tab. Use a constant pattern, or replace the character first.',
};

/** This is a condition on a row, and the error that it raises. */
type Difference = [condition: string, problem: string];

function constantPieces(pattern: Typed): Piece[] | undefined {
  const written = pattern.literal?.value;
  return typeof written === 'string' ? piecesOf(written) : undefined;
}

function joined(pieces: readonly Piece[], rewrite = (piece: Piece) => piece.re2): string {
  return pieces.map(rewrite).join('');
}

function matches(text: Sql, re2: string): string {
  return `regexp_matches(${text}, ${quoteText(re2)})`;
}

export function asRegex(pattern: Typed): Typed {
  const pieces = constantPieces(pattern);
  return pieces ? new Typed(quoteText(joined(pieces)), STRING) : asText(pattern);
}

/** Says whether a match may depend on what stands before it, as with `^` and `\b`. */
export function mayLookBack(pattern: Typed): boolean {
  return constantPieces(pattern)?.some(({ java }) => /^(\^|\\[bBA])$/.test(java)) ?? true;
}

export function mayBeEmpty(pattern: Typed): boolean {
  const pieces = constantPieces(pattern);
  return !pieces || mayMatchEmpty(pieces);
}

/** Gives the pattern with each `$` taking the line end that closes the text, which Java only looks at. */
function takingLineEnd(pieces: readonly Piece[], lineEnd: string): string {
  return joined(pieces, (piece) => (isTextEnd(piece) ? `(?:(?:${lineEnd})?$)` : piece.re2));
}

function endsEachMatchAtTextEnd(pieces: readonly Piece[]): boolean {
  return pieces.every((piece, index) => !isTextEnd(piece) || endsMatch(pieces, index));
}

/** Gives the pattern in which the given assertions always hold. Where that has no match, neither engine has one. */
function without(assertions: RegExp, pieces: readonly Piece[]): string {
  // DuckDB's optimizer would take a plain `(?:)` for an anchor.
  return joined(pieces, ({ java, re2 }) => (assertions.test(java) ? '(?:^|)' : re2));
}

function differencesAtTextEnd(text: Sql, pieces: readonly Piece[]): Difference[] {
  if (!pieces.some(isTextEnd)) return [];
  const matchesOf = (re2: string) => `regexp_extract_all(${text}, ${quoteText(re2)})`;
  const mayDiffer = endsEachMatchAtTextEnd(pieces)
    ? `${matchesOf(joined(pieces))} <> ${matchesOf(takingLineEnd(pieces, String.raw`\r\n|${ONE_LINE_END}`))}`
    : matches(text, without(/^\$$/, pieces));
  return [[`${matches(text, `${ONE_LINE_END}$`)} AND ${mayDiffer}`, PROBLEMS.textEnd]];
}

/** The translation keeps the case of single letters beyond ASCII, but not of those in a class or like an ASCII one. */
function differencesOfCase(text: Sql, pieces: readonly Piece[]): Difference[] {
  const letters = pieces.filter(({ java, flags }) => ignoresOnlyAsciiCase(flags) && /^(\[|\\[QwW]|[ks])/i.test(java));
  const beyondAscii = `regexp_replace(${text}, '[[:ascii:]]+', '', 'g')`;
  const found = (re2: string) => `regexp_extract_all(${beyondAscii}, ${quoteText(re2)})`;
  return [...new Set(letters.map(({ re2 }) => re2))].map((re2) => {
    if (!re2.startsWith('[')) return [matches(text, LOOKALIKE_LETTER), PROBLEMS.letterCase];
    const differs = `${found(`(?i)${re2}`)} <> ${found(re2)}`;
    return [`strlen(${text}) > length(${text}) AND ${differs}`, PROBLEMS.letterCase];
  });
}

function differencesWithinText(text: Sql, pieces: readonly Piece[]): Difference[] {
  const differences = differencesOfCase(text, pieces);
  const loosened = without(/^(\^|\$|\\[bB])$/, pieces);
  const lineAnchors = pieces.filter(({ java, flags }) => /^[$^]$/.test(java) && flags.includes('m'));
  if (lineAnchors.length > 0) {
    // After `\r\n`, a line starts at the same place in both engines.
    const lines = lineAnchors.some(({ java }) => java === '$') ? text : `replace(${text}, ${CRLF}, '')`;
    differences.push([`${matches(lines, RARE_LINE_END)} AND ${matches(text, loosened)}`, PROBLEMS.lineEnd]);
  }
  const lineStarts = lineAnchors.filter(({ java }) => java === '^');
  if (lineStarts.some((piece) => mayMatchEmpty(pieces) || endsMatch(pieces, pieces.indexOf(piece)))) {
    differences.push([matches(text, String.raw`(^|\n)$`), PROBLEMS.lastLine]);
  }
  if (pieces.some(({ java }) => /^\\[bB]$/.test(java))) {
    // A match then starts or ends beside a mark.
    const [after, before] = [`${MARK}(?:${loosened})`, `(?:${loosened})${MARK}`].map((re2) => matches(text, re2));
    differences.push([`${matches(text, MARK)} AND (${after} OR ${before})`, PROBLEMS.mark]);
  }
  return differences;
}

/** A pattern from a column is not translated, so this looks for the pieces that would have been. */
function differencesOfColumn(text: Sql, pattern: Sql): Difference[] {
  const has = (inText: string, inPattern: string) => `(${matches(text, inText)} AND ${matches(pattern, inPattern)})`;
  const unescaped = (piece: string) => String.raw`(^|[^\\])(\\\\)*${piece}`;
  const breaks = [
    has(`${ONE_LINE_END}$`, unescaped('[$]')),
    has(RARE_LINE_END, String.raw`${unescaped('[.]')}|\(\?[a-z]*m`),
    has(String.raw`[\x0B\f${LINE_ENDS}]`, String.raw`\\v`),
    has(String.raw`\x0B`, String.raw`\\[sS]`),
  ];
  const ignoresCase = String.raw`(?s)\(\?[a-z]*i.*`;
  const cases = [has('[^[:ascii:]]', `${ignoresCase}[^[:ascii:]]`), has(LOOKALIKE_LETTER, ignoresCase)];
  return [
    [breaks.join(' OR '), PROBLEMS.column],
    [cases.join(' OR '), PROBLEMS.letterCase],
    [`${has(String.raw`(^|\n)$`, String.raw`\(\?[a-z]*m.*\^`)} AND regexp_matches('', ${pattern})`, PROBLEMS.lastLine],
    [has(MARK, String.raw`\\[bB]`), PROBLEMS.mark],
  ];
}

function failingOn(differences: Difference[], result: Sql): string {
  return differences.reduce((sql, [condition, problem]) => failIf(condition, problem, sql), String(result));
}

/** Gives `result`, which RE2 computes from the matches of the pattern, for the rows in which Java has the same ones. */
export function ifMatchedAsInJava(given: Typed, pattern: Typed, result: Sql): string {
  const text = asText(given);
  const pieces = constantPieces(pattern);
  if (!pieces) return failingOn(differencesOfColumn(text, asText(pattern)), result);
  return failingOn([...differencesAtTextEnd(text, pieces), ...differencesWithinText(text, pieces)], result);
}

export function regexTest(given: Typed, pattern: Typed): Typed {
  const text = asText(given);
  const pieces = constantPieces(pattern);
  if (!pieces?.some(isTextEnd) || !endsEachMatchAtTextEnd(pieces)) {
    return new Typed(ifMatchedAsInJava(given, pattern, `regexp_matches(${text}, ${asRegex(pattern)})`), BOOLEAN);
  }
  // A test does not care where its match ends. Java's `$` never stands between the two characters of `\r\n`.
  const [beforePair, beforeOne] = [String.raw`\r\n`, ONE_LINE_END].map((lineEnd) => {
    return matches(text, takingLineEnd(pieces, lineEnd));
  });
  const test = `if(suffix(${text}, ${CRLF}), ${beforePair}, ${beforeOne})`;
  return new Typed(failingOn(differencesWithinText(text, pieces), test), BOOLEAN);
}
