// Cuts SQL text into tokens, so that parts of it can be replaced while the rest stays as the user wrote it.
import { BrazierError } from '../../../shared/errors.js';

export interface Token {
  kind: 'word' | 'quotedName' | 'string' | 'parameter' | 'symbol';
  text: string;
  start: number;
  end: number;
  /** This many brackets are open around the token. A bracket does not count itself, or its partner. */
  depth: number;
}

/** An edit replaces the text from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

const WORD = String.raw`[\w\u0080-\uffff]`;
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>--[^\n\r]*|/\*)`,
    String.raw`(?<string>[eE]'(?:[^'\\]|\\[^]|'')*'|(?:'[^']*')+|(?<tag>\$(?:[a-zA-Z_]\w*)?\$)[^]*?\k<tag>)`,
    '(?<quotedName>(?:"[^"]*")+|(?:`[^`]*`)+)',
    String.raw`(?<parameter>[$]${WORD}+|\?)`,
    String.raw`(?<word>(?!\s)${WORD}(?:(?!\s)${WORD}|\$)*)`,
    String.raw`(?<symbol>\S)`,
  ].join('|'),
  'g',
);
const KINDS = ['string', 'quotedName', 'parameter', 'word', 'symbol'] as const;

export function tokensOf(text: string): Token[] {
  if (text.includes('\0')) throw new BrazierError('SQL_ERROR', 'SQL cannot hold a NUL character. Bind it as a value.');
  const pattern = new RegExp(TOKEN);
  const tokens: Token[] = [];
  let depth = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: token, index: start, groups } = match;
    if (token === '/*') pattern.lastIndex = endOfComment(text, start);
    const kind = KINDS.find((each) => groups![each] !== undefined);
    if (!kind) continue;
    if (kind === 'symbol' && ')]}'.includes(token)) depth--;
    tokens.push({ kind, text: token, start, end: start + token.length, depth });
    if (kind === 'symbol' && '([{'.includes(token)) depth++;
  }
  return tokens;
}

/** Block comments nest. */
function endOfComment(text: string, start: number): number {
  let open = 0;
  for (const match of text.slice(start).matchAll(/\/\*|\*\//g)) {
    open += match[0] === '/*' ? 1 : -1;
    if (open === 0) return start + match.index + 2;
  }
  throw new BrazierError('SQL_ERROR', 'A comment that starts with /* has no end.');
}

export function isKeyword(token: Token | undefined, ...keywords: string[]): boolean {
  return token?.kind === 'word' && keywords.includes(token.text.toUpperCase());
}

/** Gives a name without its quotes. */
export function nameOf({ kind, text }: Token): string {
  return kind === 'word' ? text : text.slice(1, -1).replaceAll(text[0] + text[0], text[0]);
}

/** Gives the index of the bracket that closes the one at `open`. */
export function closingBracket(tokens: Token[], open: number): number {
  return tokens.findIndex((token, index) => index > open && token.depth <= tokens[open].depth);
}

/** The parser copies some expressions, so several edits may have one start. They count once. */
export function applyEdits(text: string, edits: Edit[]): string {
  const distinct = new Map(edits.map((edit) => [edit.start, edit]));
  let edited = '';
  let position = 0;
  for (const edit of [...distinct.values()].sort((a, b) => a.start - b.start)) {
    edited += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return edited + text.slice(position);
}
