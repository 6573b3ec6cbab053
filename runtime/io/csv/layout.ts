// Finds a file's delimiter and header from its first lines.
import { BrazierError } from '../../errors.js';
import { shown } from '../input/bad-records.js';
import { decodeReplacing, ENCODING_ADVICE, notInEncoding } from '../input/encodings.js';
import { lineEnd, wholeLines } from '../input/lines.js';
import type { TextInput } from '../input/text-input.js';
import type { Window } from '../input/window.js';
import type { CsvDialect } from '../table-options.js';
import { cellsOf, isEmptyRow, unspaced } from './cells.js';
import { recordEnd } from './quotes.js';

export interface Layout {
  delimiter: string;
  names: string[];
  /** A space follows each delimiter, and is no part of the cell. */
  isSpaced?: boolean;
}

interface Row {
  cells: string[];
  start: number;
  end: number;
}

interface Reading {
  delimiter: string;
  /** From the header on. */
  rows: Row[];
}

type Fail = (problem: string, row?: Row) => never;

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 50;
const TITLE_ADVICE = 'If a title stands above the header, set skipRows or columns.';

export const normalName = (name: string) => name.normalize().replace(/\s+/g, ' ').trim().toLowerCase();

/** Leaves the window at the first record. `wanted` are the names that the header must have. Undefined if it is empty. */
export function readLayout(
  input: TextInput,
  window: Window,
  dialect: CsvDialect,
  wanted: string[],
): Layout | undefined {
  for (let left = dialect.skipRows ?? 0; left > 0 && window.peek(wholeLines).length > 0; left--) {
    window.consume(lineEnd(window.peek(wholeLines), 0));
  }
  const declared = excelDelimiter(window);
  const given = dialect.delimiter ?? declared;
  const head = firstLines(window);
  const fail: Fail = (problem, row) => {
    throw new BrazierError('BAD_FILE', `${input.placeOf(window.position + (row?.start ?? 0))}: ${problem}`);
  };
  if (head.includes(0))
    fail("The file has NUL bytes, so it is no text, or is UTF-16. If so, set encoding: 'utf-16le'.");
  const readings = (given ? [given] : DELIMITERS)
    .map((delimiter) => ({ delimiter, rows: sampleRows(head, delimiter, input.encoding) }))
    .filter(({ rows }) => rows.length > 0);
  if (readings.length === 0) return undefined;

  const hasHeader = dialect.header !== false;
  const searches = hasHeader && wanted.length > 0;
  const found = searches ? readings.flatMap((reading) => fromHeader(reading, wanted) ?? []) : readings;
  if (found.length === 0) {
    fail(input.decode(head) === undefined ? notDecodable(input) : missingColumns(readings, wanted));
  }
  const { delimiter, rows } = choose(found, searches, fail);
  const [first] = rows;
  if (!hasHeader) return { delimiter, names: dialect.columns ? wanted : first.cells.map((_, i) => `_c${i}`) };

  if (input.decode(head.subarray(first.start, first.end)) === undefined) fail(notDecodable(input), first);
  const isSpaced = first.cells.length > 1 && first.cells.slice(1).every((cell) => cell.startsWith(' '));
  const names = checkedNames(isSpaced ? { ...first, cells: unspaced(first.cells) } : first, wanted, fail);
  window.consume(first.end);
  return { delimiter, names, isSpaced };
}

function firstLines(window: Window): Buffer {
  for (let lines = window.peek(wholeLines); ; lines = window.peek(wholeLines)) {
    if (lines.length === 0 || /[^\s,;|"]/.test(lines.toString('latin1'))) return lines;
    window.consume(lines.length);
  }
}

function excelDelimiter(window: Window): string | undefined {
  const [line, delimiter] = /^sep=([^"\r\n])(?:\r\n?|\n)/.exec(window.look(8).toString('latin1')) ?? [];
  window.consume(line?.length ?? 0);
  return delimiter;
}

const notDecodable = ({ encoding }: TextInput) => `The file ${notInEncoding(encoding)}. ${ENCODING_ADVICE}`;

function sampleRows(head: Buffer, delimiter: string, encoding: string): Row[] {
  const rows: Row[] = [];
  for (let start = 0; start < head.length && rows.length < SAMPLE_ROWS;) {
    const end = recordEnd(head, start, delimiter.charCodeAt(0));
    const text = decodeReplacing(head.subarray(start, end), encoding);
    const cells = cellsOf(text, delimiter)?.[0] ?? [text.trim()];
    if (!isEmptyRow(cells)) rows.push({ cells, start, end });
    start = end;
  }
  return rows;
}

function absent(wanted: string[], { cells }: Row): string[] {
  const names = new Set(cells.map(normalName));
  return wanted.filter((name) => !names.has(normalName(name)));
}

function fromHeader({ delimiter, rows }: Reading, wanted: string[]): Reading | undefined {
  const index = rows.findIndex((row) => absent(wanted, row).length === 0);
  return index < 0 ? undefined : { delimiter, rows: rows.slice(index) };
}

function missingColumns(readings: Reading[], wanted: string[]): string {
  const rows = readings.flatMap((reading) => reading.rows);
  const [best] = rows.sort(
    (a, b) => absent(wanted, a).length - absent(wanted, b).length || b.cells.length - a.cells.length,
  );
  const has = best.cells.slice(0, 30).map(shown).join(', ');
  return `The header has no column ${absent(wanted, best).join(', ')}. It has ${has}. If there is none, set header: false.`;
}

function choose(readings: Reading[], headerIsKnown: boolean, fail: Fail): Reading {
  if (readings.length === 1) return readings[0];
  const agreeing = ({ rows }: Reading) =>
    rows.filter(({ cells }) => cells.length === rows[0].cells.length).length / rows.length;
  const [best, second] = readings
    .filter(({ rows }) => rows[0].cells.length > 1)
    .sort((a, b) => agreeing(b) - agreeing(a));
  if (second && agreeing(best) === agreeing(second)) {
    fail(`The delimiter could be ${shown(best.delimiter)} or ${shown(second.delimiter)}. Set delimiter.`);
  }
  const chosen = best ?? readings[0];
  const splitsRest = ({ rows }: Reading) => rows.filter(({ cells }) => cells.length > 1).length >= rows.length / 2;
  const rival = readings.find(
    (reading) => reading !== chosen && reading.rows[0].cells.length === 1 && splitsRest(reading),
  );
  if (rival && !best && !headerIsKnown) {
    const problem = `The first row has one cell, but the rows below it have ${shown(rival.delimiter)} between cells.`;
    fail(`${problem} ${TITLE_ADVICE} If the file has one column, set delimiter.`);
  }
  return chosen;
}

function checkedNames(header: Row, wanted: string[], fail: Fail): string[] {
  const { cells } = header;
  // An index column has no name, and nor has what follows a last delimiter. Other gaps are merged cells.
  const gap = cells.findIndex((cell, i) => cell === '' && i > 0 && (i < cells.length - 1 || i === 1));
  if (wanted.length === 0 && gap >= 0) fail(`Column ${gap + 1} of the header has no name. ${TITLE_ADVICE}`, header);
  // Spark's names for columns that have none.
  const names = cells.map((cell, i) => (cell === '' ? `_c${i}` : cell));
  const compared = wanted.length > 0 ? names.map(normalName) : names;
  const matters = (name: string) => wanted.length === 0 || wanted.map(normalName).includes(name);
  const firstPlaces = new Map(compared.map((name, place) => [name, place] as const).reverse());
  const repeated = compared.findIndex((name, place) => firstPlaces.get(name) !== place && matters(name));
  if (repeated < 0) return names;
  const problem = `Column ${repeated + 1} repeats the name ${shown(names[repeated])}.`;
  return fail(`${problem} Name the columns yourself, with header: false, skipRows and columns.`, header);
}
