// Some files have a space after each delimiter. A quote after that space opens a cell only if it closes that cell on the
// same line. Any other is text, as it is for most readers, so that a ditto mark or an inch sign swallows no rows.
import { inRegExp, quotedPattern } from './patterns.js';
import { hasQuote, type CsvSyntax } from './syntax.js';

/** Looks at a header. A delimiter within quotes is a part of a name, and says nothing about the other rows. */
export function hasSpaceAfterEachDelimiter(header: string, syntax: CsvSyntax): boolean {
  const masked = syntax.quote === '' ? header : header.replace(quotedCellsOf(syntax), maskQuoted);
  const cells = masked.split(syntax.delimiter);
  return cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' '));
}

function maskQuoted(match: string): string {
  return match.startsWith(' ') ? ' x' : 'x';
}

/** Drops the space that follows each delimiter outside quotes. After a space, the parser would take a quote for text. */
export function withoutSpaces(text: string, syntax: CsvSyntax): string {
  const { delimiter, quote } = syntax;
  if (!hasQuote(text, syntax)) return text.replaceAll(`${delimiter} `, delimiter);
  const plainAfterSpace = `(?<=${inRegExp(delimiter)}) ([^${inRegExp(delimiter)}\\r\\n]*)`;
  const cells = new RegExp(`${quotedCellsOf(syntax).source}|${plainAfterSpace}`, 'g');
  return text.replace(cells, (match: string, quotedCell?: string, plainCell?: string) => {
    if (plainCell === undefined) return quotedCell ?? match;
    return plainCell.startsWith(quote) ? inQuotes(plainCell, syntax) : plainCell;
  });
}

/** Matches each quoted cell. For one that follows a space, the group is the cell without the spaces around it. */
function quotedCellsOf(syntax: CsvSyntax): RegExp {
  const delimiter = inRegExp(syntax.delimiter);
  const quote = inRegExp(syntax.quote);
  const escape = syntax.escape === undefined ? '' : inRegExp(syntax.escape);
  const cellEnd = `[${delimiter}\\r\\n]`;
  const withoutSpace = `(?<=^|${cellEnd})${quotedPattern(quote, escape)}?`;
  const afterSpace = `(?<=${delimiter}) (${quotedPattern(quote, escape, false)}) *(?=${cellEnd}|$)`;
  return new RegExp(`${withoutSpace}|${afterSpace}`, 'g');
}

function inQuotes(cell: string, { quote, escape }: CsvSyntax): string {
  const characters = [...cell].map((each) => (each === quote || each === escape ? each + each : each));
  return quote + characters.join('') + quote;
}
