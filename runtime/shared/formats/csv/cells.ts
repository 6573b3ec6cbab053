// Papa Parse does not document its Parser class, so package.json pins its exact version.
import Papa from 'papaparse';
import { inRegExp, quotedPattern } from './patterns.js';
import { withoutSpaces } from './spaces.js';
import { hasQuote, type CsvSyntax } from './syntax.js';

/** Cuts whole records into cells. It gives undefined if a quote is out of place. */
export function cellsOf(text: string, syntax: CsvSyntax): string[][] | undefined {
  const parser = new Papa.Parser(configOf(syntax));
  const { data, errors } = parser.parse(normalized(text, syntax), 0, false) as Papa.ParseResult<string[]>;
  return errors.length === 0 ? data : undefined;
}

/** Tells for each record of `cellsOf` whether it has a quote. Its cells do not show the difference of `""` and nothing. */
export function recordsWithQuotes(text: string, syntax: CsvSyntax): boolean[] {
  const input = normalized(text, syntax);
  const hasQuote: boolean[] = [];
  let start = 0;
  const step = ({ meta }: Papa.ParseStepResult<string[]>) => {
    hasQuote.push(input.slice(start, meta.cursor).includes(syntax.quote));
    start = meta.cursor;
  };
  new Papa.Parser({ ...configOf(syntax), step }).parse(input, 0, false);
  return hasQuote;
}

function configOf({ delimiter, quote }: CsvSyntax): Papa.ParseConfig<string[]> {
  // In its fast mode, the parser takes quotes for text.
  return quote === '' ? { delimiter, newline: '\n', fastMode: true } : { delimiter, newline: '\n', quoteChar: quote };
}

/**
 * The parser knows one kind of line end, and misreads an escape that is itself escaped. So this turns the line ends
 * outside quotes into LF, and escaped quotes into doubled ones.
 */
function normalized(given: string, syntax: CsvSyntax): string {
  const text = syntax.isSpaced ? withoutSpaces(given, syntax) : given;
  const hasEscapes = syntax.escape !== undefined && text.includes(syntax.escape);
  if (!hasEscapes && !text.includes('\r')) return text;
  if (!hasQuote(text, syntax)) return text.replace(/\r\n?/g, '\n');

  const delimiter = inRegExp(syntax.delimiter);
  const quote = inRegExp(syntax.quote);
  const escape = hasEscapes ? inRegExp(syntax.escape!) : '';
  const quotedCell = `(?<=^|[${delimiter}\\r\\n])${quotedPattern(quote, escape)}?`;
  const escaped = new RegExp(`${escape}([${quote}${escape}])`, 'g');
  const unescape = (_: string, mark: string) => (mark === syntax.quote ? mark + mark : mark);
  return text.replace(new RegExp(`${quotedCell}|\\r\\n?`, 'g'), (match) => {
    if (match[0] === '\r') return '\n';
    return hasEscapes ? match.replace(escaped, unescape) : match;
  });
}

/** Spreadsheets save an empty row as delimiters alone. */
export function isEmptyRow(cells: string[]): boolean {
  return cells.length === 1 ? cells[0].trim() === '' : cells[0] === '' && cells.every((cell) => cell === '');
}
