// This finds a file's delimiter and header from its first lines.
import { BrazierError } from '../../errors.js';
import { quoteValue } from '../input/bad-records.js';
import { decodeReplacing, ENCODING_ADVICE, notInEncoding } from '../input/encodings.js';
import { lineEnd, wholeLines } from '../input/lines.js';
import type { TextInput } from '../input/text-input.js';
import type { Window } from '../input/window.js';
import type { CsvDialect } from '../../file-options/table-options.js';
import { cellsOf, isEmptyRow } from './cells.js';
import { recordEnd } from './quotes.js';
import { hasSpaceAfterEachDelimiter } from './spaces.js';
import { hasQuote, syntaxOf, type CsvSyntax } from './syntax.js';

export interface Layout {
  syntax: CsvSyntax;
  names: string[];
}

/** These names from the user's `columns` are looked for in a file. */
export interface WantedColumns {
  all: string[];
  /** These have no folder to stand in for them. */
  required: string[];
}

interface Row {
  cells: string[];
  /** As a header, it says that a space follows each delimiter of the file. Its cells are without that space. */
  isSpaced: boolean;
  start: number;
  end: number;
}

/** A sample holds the first rows of a file, as they read with one of the possible delimiters. */
interface Sample {
  syntax: CsvSyntax;
  rows: Row[];
}

type Fail = (problem: string, row?: Row) => never;

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 50;
const TITLE_ADVICE = 'If a title stands above the header, set skipRows or columns.';

export const normalName = (name: string) => name.normalize().replace(/\s+/g, ' ').trim().toLowerCase();

/** Leaves the window at the first record. It gives undefined for a file that has no rows and no header. */
export function readLayout(
  input: TextInput,
  window: Window,
  dialect: CsvDialect,
  wanted: WantedColumns,
): Layout | undefined {
  skipLines(window, dialect.skipRows ?? 0);
  const declared = consumeExcelDelimiter(window);
  const head = firstLines(window, dialect);
  const fail: Fail = (problem, row) => {
    throw new BrazierError('BAD_FILE', `${input.placeOf(window.position + (row?.start ?? 0))}: ${problem}`);
  };
  if (head.includes(0)) {
    fail("The file has NUL bytes, so it is no text, or is UTF-16. If so, set encoding: 'utf-16le'.");
  }
  const samples = samplesOf(head, { ...dialect, delimiter: dialect.delimiter ?? declared }, input.encoding);
  if (samples.length === 0) return undefined;
  if (dialect.header === false) {
    const { syntax, rows } = chooseDelimiter(samples, false, fail);
    return { syntax, names: namesWithoutHeader(rows, wanted, dialect) };
  }

  const { fromHeader, found, lacking } = findHeader(samples, wanted.required);
  if (lacking.length > 0 && (!dialect.allowMissingColumns || input.decode(head) === undefined)) {
    fail(input.decode(head) === undefined ? notDecodable(input) : missingColumns(fromHeader, lacking));
  }
  const { syntax, rows } = chooseDelimiter(fromHeader, found > 0, fail);
  const [header] = rows;
  if (input.decode(head.subarray(header.start, header.end)) === undefined) fail(notDecodable(input), header);
  const names = checkedNames(header, wanted.all, fail);
  window.consume(header.end);
  return { syntax: { ...syntax, isSpaced: header.isSpaced }, names };
}

function skipLines(window: Window, count: number): void {
  for (let left = count; left > 0 && window.peek(wholeLines).length > 0; left--) {
    window.consume(lineEnd(window.peek(wholeLines), 0));
  }
}

/** Excel reads a first line such as `sep=;` as the file's delimiter. */
function consumeExcelDelimiter(window: Window): string | undefined {
  const [line, delimiter] = /^sep=([^"\r\n])(?:\r\n?|\n)/.exec(window.look(8).toString('latin1')) ?? [];
  window.consume(line?.length ?? 0);
  return delimiter;
}

/** Gives the first block of lines that are not all empty rows. Above a header, quoted empty cells are no rows either. */
function firstLines(window: Window, { header }: CsvDialect): Buffer {
  const content = header === false ? /[^\s,;|]/ : /[^\s,;|"]/;
  for (let lines = window.peek(wholeLines); ; lines = window.peek(wholeLines)) {
    if (lines.length === 0 || content.test(lines.toString('latin1'))) return lines;
    window.consume(lines.length);
  }
}

const notDecodable = ({ encoding }: TextInput) => `The file ${notInEncoding(encoding)}. ${ENCODING_ADVICE}`;

function samplesOf(head: Buffer, dialect: CsvDialect, encoding: string): Sample[] {
  const possible = DELIMITERS.filter((delimiter) => delimiter !== dialect.quote && delimiter !== dialect.escape);
  return (dialect.delimiter ? [dialect.delimiter] : possible)
    .map((delimiter) => syntaxOf(delimiter, dialect))
    .map((syntax) => ({ syntax, rows: sampleRows(head, syntax, encoding, dialect) }))
    .filter(({ rows }) => rows.length > 0);
}

function sampleRows(head: Buffer, syntax: CsvSyntax, encoding: string, { header }: CsvDialect): Row[] {
  const rows: Row[] = [];
  for (let start = 0; start < head.length && rows.length < SAMPLE_ROWS;) {
    const end = recordEnd(head, start, syntax);
    const text = decodeReplacing(head.subarray(start, end), encoding);
    const isSpaced = header !== false && hasSpaceAfterEachDelimiter(text, syntax);
    const cells = cellsOf(text, { ...syntax, isSpaced })?.[0] ?? [text.trim()];
    if (!isEmptyRow(cells) || (header === false && hasQuote(text, syntax))) rows.push({ cells, isSpaced, start, end });
    start = end;
  }
  return rows;
}

function namesWithoutHeader(rows: Row[], wanted: WantedColumns, dialect: CsvDialect): string[] {
  const widths = rows.map(({ cells }) => cells.length);
  const width = dialect.allowMissingColumns ? Math.max(...widths) : widths[0];
  const names = width === wanted.all.length ? wanted.all : wanted.required;
  return names.length > 0 ? names : Array.from({ length: width }, (_, i) => `_c${i}`);
}

function namesLackedBy({ cells }: Row, required: string[]): string[] {
  const names = new Set(cells.map(normalName));
  return required.filter((name) => !names.has(normalName(name)));
}

/** The header is the first row that has the most of the required names. `fromHeader` has the samples that have it. */
function findHeader(samples: Sample[], required: string[]): { fromHeader: Sample[]; found: number; lacking: string[] } {
  if (required.length === 0) return { fromHeader: samples, found: 0, lacking: [] };
  const counts = samples.map(({ rows }) => rows.map((row) => required.length - namesLackedBy(row, required).length));
  const found = Math.max(...counts.flat());
  const fromHeader = samples.flatMap(({ syntax, rows }, i) =>
    counts[i].includes(found) ? [{ syntax, rows: rows.slice(counts[i].indexOf(found)) }] : [],
  );
  return { fromHeader, found, lacking: namesLackedBy(fromHeader[0].rows[0], required) };
}

function missingColumns(samples: Sample[], lacking: string[]): string {
  const [widest] = samples.map(({ rows }) => rows[0].cells).sort((a, b) => b.length - a.length);
  const problem = `The header has no column ${lacking.join(', ')}. It has ${widest.slice(0, 30).map(quoteValue).join(', ')}.`;
  return `${problem} If there is no header, set header: false. To read null instead, set allowMissingColumns.`;
}

/** The right delimiter splits the first row, and gives the most rows of that width. */
function chooseDelimiter(samples: Sample[], headerIsKnown: boolean, fail: Fail): Sample {
  if (samples.length === 1) return samples[0];
  const agreeing = ({ rows }: Sample) =>
    rows.filter(({ cells }) => cells.length === rows[0].cells.length).length / rows.length;
  const [best, second] = samples
    .filter(({ rows }) => rows[0].cells.length > 1)
    .sort((a, b) => agreeing(b) - agreeing(a));
  if (second && agreeing(best) === agreeing(second)) {
    const [one, other] = [best, second].map(({ syntax }) => quoteValue(syntax.delimiter));
    fail(`The delimiter could be ${one} or ${other}. Set delimiter.`);
  }
  if (best) return best;

  const splitsRest = ({ rows }: Sample) => rows.filter(({ cells }) => cells.length > 1).length >= rows.length / 2;
  const rival = samples.slice(1).find(splitsRest);
  if (rival && !headerIsKnown) {
    const delimiter = quoteValue(rival.syntax.delimiter);
    const problem = `The first row has one cell, but the rows below it have ${delimiter} between cells.`;
    fail(`${problem} ${TITLE_ADVICE} If the file has one column, set delimiter.`);
  }
  return samples[0];
}

function checkedNames(header: Row, wanted: string[], fail: Fail): string[] {
  const { cells } = header;
  // An index column has no name, and nor has what follows a last delimiter. Other gaps are merged cells.
  const gap = cells.findIndex((cell, i) => cell === '' && i > 0 && (i < cells.length - 1 || i === 1));
  if (wanted.length === 0 && gap >= 0) fail(`Column ${gap + 1} of the header has no name. ${TITLE_ADVICE}`, header);
  // These are Spark's names for columns that have none.
  const names = cells.map((cell, i) => (cell === '' ? `_c${i}` : cell));
  const compared = wanted.length > 0 ? names.map(normalName) : names;
  const matters = (name: string) => wanted.length === 0 || wanted.map(normalName).includes(name);
  const firstPlaces = new Map(compared.map((name, place) => [name, place] as const).reverse());
  const repeated = compared.findIndex((name, place) => firstPlaces.get(name) !== place && matters(name));
  if (repeated < 0) return names;
  const problem = `Column ${repeated + 1} repeats the name ${quoteValue(names[repeated])}.`;
  return fail(`${problem} Name the columns yourself, with header: false, skipRows and columns.`, header);
}
