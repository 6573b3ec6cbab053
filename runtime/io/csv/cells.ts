import Papa from 'papaparse';

/** Cuts whole records into cells. Undefined if a quote is out of place. */
export function cellsOf(text: string, delimiter: string): string[][] | undefined {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const { data, errors } = parser.parse(withLineFeeds(text, delimiter), 0, false) as Papa.ParseResult<string[]>;
  return errors.length === 0 ? data : undefined;
}

/** The parser knows one kind of line end. Those inside quotes are data, and stay. */
function withLineFeeds(text: string, delimiter: string): string {
  if (!text.includes('\r')) return text;
  if (!text.includes('"')) return text.replace(/\r\n?/g, '\n');
  const mark = `\\x${delimiter.charCodeAt(0).toString(16).padStart(2, '0')}`;
  const quotedOrLineEnd = new RegExp(`(?<=^|[${mark}\\r\\n])"[^"]*(?:""[^"]*)*"|\\r\\n?`, 'g');
  return text.replace(quotedOrLineEnd, (match) => (match[0] === '"' ? match : '\n'));
}

/** Spreadsheets save an empty row as delimiters alone. */
export function isEmptyRow(cells: string[]): boolean {
  return cells.length === 1 ? cells[0].trim() === '' : cells[0] === '' && cells.every((cell) => cell === '');
}

export function unspaced(cells: string[]): string[] {
  return cells.map((cell, i) => (i > 0 && cell.startsWith(' ') ? unquoted(cell.slice(1)) : cell));
}

/** After a space, the parser takes quotes for text. */
function unquoted(cell: string): string {
  return /^"(?:[^"]|"")*"$/.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell;
}
