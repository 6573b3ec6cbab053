// This turns the text of cells into values. What could be read in two ways, or would lose digits, is a RecordProblem.
import { formatDecimal, parseDecimal } from '../../values/decimals.js';
import { RecordProblem } from '../input/bad-records.js';
import type { CsvDialect, CsvType } from '../../file-options/table-options.js';
import { dateReader } from './dates.js';

export type Converter = (cell: string) => unknown;

const PLAIN = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const SHORT_INTEGER = /^-?\d{1,15}$/;
const COULD_GROUP = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
/** JavaScript, Python, R and Spark each have their own spelling. */
const NOT_FINITE = new Map([
  ...['NaN', 'nan'].map((word) => [word, NaN] as const),
  ...['Infinity', 'Inf', 'inf'].map((word) => [word, Infinity] as const),
  ...['-Infinity', '-Inf', '-inf'].map((word) => [word, -Infinity] as const),
]);
const TRUTHS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, false] as const),
]);

/** `onCutDigits` is called for a time that is finer than a millisecond. */
export function converterOf(type: CsvType, dialect: CsvDialect, onCutDigits: () => void): Converter {
  if (type === 'string') return (cell) => (cell === '' ? null : cell);
  const plain = plainNumbers(dialect);
  const converters: Record<typeof type, Converter> = {
    number: (text) => NOT_FINITE.get(text) ?? toNumber(plain(text)),
    bigint: (text) => (SHORT_INTEGER.test(text) ? BigInt(text) : toBigInt(plain(text))),
    decimal: (text) => toDecimal(plain(text)),
    boolean: toBoolean,
    date: dateReader(dialect.dateFormat, onCutDigits),
  };
  const convert = converters[type];
  return (cell) => {
    const text = cell.trim();
    return text === '' ? null : convert(text);
  };
}

/** Gives a function that rewrites a number as JavaScript spells it. */
function plainNumbers({ decimal, delimiter }: CsvDialect): (text: string) => string {
  const group = `[${decimal === ',' ? '.' : ','}'’\\s]`;
  // Indian numbers have groups of two digits, as in 12,34,567.
  const written = new RegExp(
    `^([+-]?)(\\d*|[1-9]\\d{0,2}(?:${group}\\d{2,3})*${group}\\d{3})(?:\\${decimal ?? '.'}(\\d+))?([eE][+-]?\\d+)?$`,
  );
  // Files with semicolons come from places where a point groups thousands.
  const doubtsPoints = decimal === undefined && delimiter === ';';
  const ambiguous = "has a mark that could be decimal or group thousands. Set decimal: '.' or ','.";
  return (text) => {
    if (doubtsPoints && COULD_GROUP.test(text)) throw new RecordProblem(ambiguous);
    if (decimal !== ',' && PLAIN.test(text)) return text;
    if (decimal === undefined && /^[+\-−]?[\d.,'’\s]+$/.test(text) && /\d/.test(text)) {
      throw new RecordProblem(ambiguous);
    }
    const [, sign, whole = '', fraction = '', exponent = ''] = written.exec(text.replace('−', '-')) ?? [];
    if (whole + fraction === '') {
      const problem = decimal ? `is no number with decimal '${decimal}'.` : 'is no number.';
      throw new RecordProblem(`${problem} Read it as a 'string' or, if it means null, set nullValue.`);
    }
    return `${sign}${whole.replace(/\D/g, '')}${fraction && '.'}${fraction}${exponent}`;
  };
}

function toNumber(text: string): number {
  const value = Number(text);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER || (Number.isFinite(value) && /e/i.test(text))) return value;
  throw new RecordProblem("has more digits than a number holds. Read it as a 'bigint', a 'decimal' or a 'string'.");
}

function toBigInt(text: string): bigint {
  const [, digits] = /^([+-]?\d+)(?:\.0*)?$/.exec(text) ?? [];
  if (digits) return BigInt(digits);
  if (/e/i.test(text)) {
    throw new RecordProblem("has an exponent, so a spreadsheet may have cut its digits. Read it as a 'number'.");
  }
  throw new RecordProblem("is no integer. Read it as a 'decimal' or a 'number'.");
}

function toDecimal(text: string): string {
  const decimal = parseDecimal(text);
  if (!decimal) throw new RecordProblem("has too large an exponent. Read it as a 'string'.");
  return formatDecimal(decimal.unscaled, decimal.scale);
}

function toBoolean(text: string): boolean {
  const value = TRUTHS.get(text) ?? TRUTHS.get(text.toLowerCase());
  if (value === undefined) {
    throw new RecordProblem(`is none of ${[...TRUTHS.keys()].join(', ')}. Read it as a 'string'.`);
  }
  return value;
}
