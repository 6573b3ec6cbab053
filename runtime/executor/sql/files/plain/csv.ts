// Describes plain CSV: the rows that DuckDB reads exactly as Brazier's own parser does.
import { sqlOfType, type DataType } from '../../../../shared/sql/values/data-type.js';
import { START } from './automaton.js';
import { DROP, KEEP, type AutomatonBuilder } from './builder.js';
import { digitsUpTo, literalPattern, numberPattern, timePattern } from './values.js';

export interface PlainCsv {
  format: 'csv';
  /** A cell that is not read has no type. */
  cells: (DataType | null)[];
  delimiter: string;
  lineEnd: string;
  /** With `none`, no cell may be quoted. */
  quoting: 'none' | 'withinLine' | 'acrossLines';
  /** These characters have a meaning that DuckDB is not told of, such as an escape. */
  forbidden: string;
  /** With `doubtful`, a point before three digits may also group thousands. With `none`, no fraction is plain. */
  decimalMark: '.' | ',' | 'doubtful' | 'none';
  hasIsoDates: boolean;
  nullValues: string[];
}

/**
 * Gives the places of the cells that the filter keeps. The first and the last stay, empty if they are not read, so that
 * no row becomes an empty line.
 */
export function keptPlacesOf({ cells }: PlainCsv): number[] {
  return [...cells.keys()].filter((place) => cells[place] !== null || place === 0 || place === cells.length - 1);
}

export function addCsvRow(builder: AutomatonBuilder, csv: PlainCsv): void {
  const delimiter = literalPattern(csv.delimiter);
  const keptPlaces = new Set(keptPlacesOf(csv));
  let cellStart = builder.newState();
  // A row of only empty cells is an empty line to Brazier, so such cells are followed apart from the others.
  let allEmpty = START;
  for (const [index, type] of csv.cells.entries()) {
    const isLast = index === csv.cells.length - 1;
    const cellEnd = builder.newState();
    // A row of one empty cell would be an empty line.
    builder.link(cellStart, cellPattern(type, csv), cellEnd, type || csv.cells.length === 1 ? KEEP : DROP);
    builder.fallBack(allEmpty, cellStart);
    if (isLast) {
      builder.link(cellEnd, literalPattern(csv.lineEnd), START, KEEP);
      // Alone in its row, a cell of white space is empty too.
      builder.reject(allEmpty, index === 0 ? '[^!-~]' : '[\\r\\n]');
      return;
    }
    const [nextStart, nextAllEmpty] = [builder.newState(), builder.newState()];
    const step = keptPlaces.has(index) ? KEEP : DROP;
    builder.link(cellEnd, delimiter, nextStart, step);
    builder.link(allEmpty, delimiter, nextAllEmpty, step);
    [cellStart, allEmpty] = [nextStart, nextAllEmpty];
  }
}

function cellPattern(type: DataType | null, csv: PlainCsv): string {
  const forbidden = `"${literalPattern(csv.forbidden)}`;
  if (type === null || sqlOfType(type) === 'VARCHAR') {
    const bare = `[^${forbidden}${literalPattern(csv.delimiter)}\\r\\n]*`;
    const lineEnds = csv.quoting === 'acrossLines' ? '' : '\\r\\n';
    return csv.quoting === 'none' ? bare : `${bare}|"(?:[^${forbidden}${lineEnds}]|"")*"`;
  }
  const spellings = [valuePattern(type, csv) ?? '', ...csv.nullValues.map(literalPattern)];
  const value = `(?:${spellings.join('|')})?`;
  return csv.quoting === 'none' ? value : `${value}|"${value}"`;
}

function valuePattern(type: DataType, csv: PlainCsv): string | undefined {
  if (sqlOfType(type) === 'BOOLEAN') return 'true|false|True|False|TRUE|FALSE';
  const time = csv.hasIsoDates ? timePattern(type) : undefined;
  return time ?? numberPattern(type, (maxDigits) => fractionPattern(csv.decimalMark, maxDigits));
}

function fractionPattern(mark: PlainCsv['decimalMark'], maxDigits: number): string {
  if (mark === 'none') return '[]';
  if (mark !== 'doubtful') return literalPattern(mark) + digitsUpTo(maxDigits);
  const longer = maxDigits > 3 ? `|\\d{3}${digitsUpTo(maxDigits - 3)}` : '';
  return `\\.(?:${digitsUpTo(Math.min(2, maxDigits))}${longer})`;
}
