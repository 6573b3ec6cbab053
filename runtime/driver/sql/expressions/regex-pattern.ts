// Translates a constant Java pattern for RE2, and notes the parts of it that RE2 cannot always follow.
import { typeMismatch } from './types.js';

/** Java ends a line at each of these characters, and RE2 only at the first. */
export const LINE_ENDS = String.raw`\n\r\x{85}\x{2028}\x{2029}`;

/** These classes of Java's hold more characters than RE2's of the same name. */
const WIDER_CLASSES: Record<string, string | undefined> = {
  '\\s': String.raw`\s\x0B`,
  '\\v': String.raw`\n-\r\x{85}\x{2028}\x{2029}`,
};

const PIECE = new RegExp(
  [
    String.raw`\\Q[^]*?(?:\\E|$)`,
    String.raw`\\[pPx]\{[^}]*\}|\\[pP]\w|\\x\w\w|\\[^]`,
    String.raw`\[\^?\]?(?:\\[^]|\[:\^?\w+:\]|[^\]\\])*\]`,
    String.raw`\(\?(?:[a-zA-Z-]*[:)]|P?<\w+>)`,
    String.raw`\{\d+(?:,\d*)?\}`,
    '[^]',
  ].join('|'),
  'gu',
);
const FLAGS = /^\(\?(?<on>[a-zA-Z]*)(?:-(?<off>[a-zA-Z]*))?[:)]$/;
const ASSERTION = /^(\^|\$|\\[bBAz])$/;
const QUANTIFIER = /^([*+?]|\{\d.*)$/;

/** A piece is a character, an escape, quoted text, a class, a quantifier, or the start or the end of a group. */
export interface Piece {
  java: string;
  re2: string;
  /** These flags are on where the piece stands. */
  flags: string;
}

export function piecesOf(pattern: string): Piece[] {
  const outerFlags: string[] = [];
  const pieces: Piece[] = [];
  let flags = '';
  for (const java of pattern.match(PIECE) ?? []) {
    if (opensGroup(java)) outerFlags.push(flags);
    if (java === ')') flags = outerFlags.pop() ?? '';
    const { on = '', off = '' } = FLAGS.exec(java)?.groups ?? {};
    flags = [...flags, ...on].filter((flag) => !off.includes(flag)).join('');
    pieces.push({ java, re2: pieceForRe2(java, flags), flags });
  }
  return pieces;
}

function opensGroup(piece: string): boolean {
  return piece.startsWith('(') && !piece.endsWith(')');
}

/** Without the flag u, Java ignores the case of ASCII letters alone. */
export function ignoresOnlyAsciiCase(flags: string): boolean {
  return flags.includes('i') && !flags.includes('u');
}

function hasCaseBeyondAscii(piece: string): boolean {
  const decoded = piece.replace(/\\x\{?((?<=\{)[\da-f]{1,5}|[\da-f]{2})/gi, (_, digits: string) => {
    return String.fromCodePoint(parseInt(digits, 16));
  });
  return /(?!\p{ASCII})\p{Cased}/u.test(decoded);
}

/** Writes a piece for RE2, or refuses one that RE2 would take for something else. */
function pieceForRe2(piece: string, flags: string): string {
  if (FLAGS.test(piece)) return flagsForRe2(piece);
  if (piece.startsWith('[')) return classForRe2(piece);
  if (ignoresOnlyAsciiCase(flags) && hasCaseBeyondAscii(piece)) {
    if (!piece.startsWith('\\Q')) return `(?-i:${piece})`;
    return piece.replace(/\P{ASCII}/gu, String.raw`\E(?-i:$&)\Q`);
  }
  if (piece.startsWith('(?<')) return piece.replace('<', 'P<');
  if (piece === '.' && !flags.includes('s')) return `[^${LINE_ENDS}]`;
  if (piece === '\\S') return `[^${WIDER_CLASSES['\\s']}]`;
  return WIDER_CLASSES[piece] ? `[${WIDER_CLASSES[piece]}]` : piece;
}

function flagsForRe2(piece: string): string {
  if (piece.includes('U')) {
    throw typeMismatch(String.raw`A regular expression cannot have the flag U. Use classes such as \p{L} for Unicode.`);
  }
  // RE2 has no flag u, and always acts as if it were on.
  const known = piece.replaceAll('u', '').replace(/-(?=[:)])/, '');
  return known === '(?)' ? '' : known;
}

function classForRe2(piece: string): string {
  const members = piece.slice(1).replace(/\\[^]|\[:\^?\w+:\]/g, '_');
  if (/.&&[^\]]/.test(members)) {
    throw typeMismatch('A regular expression cannot intersect classes with &&. List the characters in one class.');
  }
  if (members.includes('[')) {
    throw typeMismatch(String.raw`A regular expression cannot have a class within a class. Write a plain [ as \[.`);
  }
  // A hyphen after such a class is a plain one, so it must not come after a single character here.
  return piece.replace(/(\\[^])(-?)/g, (whole, escape: string, hyphen: string) => {
    return WIDER_CLASSES[escape] ? WIDER_CLASSES[escape] + (hyphen && '\\-') : whole;
  });
}

/** Says whether the piece is a `$` that Java also matches before the line end that closes a text. */
export function isTextEnd({ java, flags }: Piece): boolean {
  return java === '$' && !flags.includes('m');
}

/** Says whether every match that passes the piece at `index` ends with it. */
export function endsMatch(pieces: readonly Piece[], index: number): boolean {
  let isInOtherBranch = false;
  let depth = 0;
  for (const { java } of pieces.slice(index + 1)) {
    if (java === ')' && depth === 0) isInOtherBranch = false;
    else if (java === '|') isInOtherBranch = true;
    else if (!isInOtherBranch) return false;
    else if (opensGroup(java)) depth++;
    else if (java === ')') depth--;
  }
  return true;
}

/** Says whether a match may hold no characters. */
export function mayMatchEmpty(pieces: readonly Piece[]): boolean {
  // This pattern has the same structure, with an x for whatever takes a character.
  const outline = pieces.map(({ java }) => {
    if (opensGroup(java)) return '(?:';
    if (ASSERTION.test(java) || FLAGS.test(java)) return '(?:)';
    return java === ')' || java === '|' || QUANTIFIER.test(java) ? java : 'x';
  });
  try {
    return new RegExp(outline.join('')).test('');
  } catch {
    // RE2 reports what is wrong with the pattern.
    return true;
  }
}
