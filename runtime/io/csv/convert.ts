// Turns cells into values. What could be read in two ways, or would lose digits, is a Flaw.
import { formatDecimal, parseDecimal } from '../decimals.js';
import { Flaw } from '../input/bad-records.js';
import type { CsvDialect, CsvType } from '../table-options.js';
import { dateReader } from './dates.js';

export type Converter = (cell: string) => unknown;

const PLAIN = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const SHORT_INTEGER = /^-?\d{1,15}$/;
const COULD_GROUP = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const NOT_FINITE = new Set(['NaN', 'Infinity', '-Infinity']);
const TRUTHS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, false] as const),
]);

export function converterOf(type: CsvType, dialect: CsvDialect, delimiter: string): Converter {
  if (type === 'string') return (cell) => (cell === '' ? null : cell);
  const plain = plainNumbers(dialect.decimal, delimiter);
  const converters: Record<typeof type, Converter> = {
    number: (text) => (NOT_FINITE.has(text) ? Number(text) : toNumber(plain(text))),
    bigint: (text) => (SHORT_INTEGER.test(text) ? BigInt(text) : toBigInt(plain(text))),
    decimal: (text) => toDecimal(plain(text)),
    boolean: toBoolean,
    date: dateReader(dialect.dateFormat),
  };
  const convert = converters[type];
  return (cell) => {
    const text = cell.trim();
    return text === '' ? null : convert(text);
  };
}

/** Gives a function that rewrites a number as JavaScript spells it. */
function plainNumbers(decimal: CsvDialect['decimal'], delimiter: string): (text: string) => string {
  const group = `[${decimal === ',' ? '.' : ','}'’\\s]`;
  // Groups of two are Indian.
  const written = new RegExp(
    `^([+-]?)(\\d*|[1-9]\\d{0,2}(?:${group}\\d{2,3})*${group}\\d{3})(?:\\${decimal ?? '.'}(\\d+))?([eE][+-]?\\d+)?$`,
  );
  // Files with semicolons come from places where a point groups thousands.
  const doubtsPoints = decimal === undefined && delimiter === ';';
  const ambiguous = "has a mark that could be decimal or group thousands. Set decimal: '.' or ','.";
  return (text) => {
    if (doubtsPoints && COULD_GROUP.test(text)) throw new Flaw(ambiguous);
    if (decimal !== ',' && PLAIN.test(text)) return text;
    if (decimal === undefined && /^[+\-−]?[\d.,'’\s]+$/.test(text) && /\d/.test(text)) throw new Flaw(ambiguous);
    const [, sign, whole = '', fraction = '', exponent = ''] = written.exec(text.replace('−', '-')) ?? [];
    if (whole + fraction === '')
      throw new Flaw(`is no number${decimal ? ` with decimal '${decimal}'` : ''}. Read it as a 'string'.`);
    return `${sign}${whole.replace(/\D/g, '')}${fraction && '.'}${fraction}${exponent}`;
  };
}

function toNumber(text: string): number {
  const value = Number(text);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER || (Number.isFinite(value) && /e/i.test(text))) return value;
  throw new Flaw("has more digits than a number holds. Read it as a 'bigint', a 'decimal' or a 'string'.");
}

function toBigInt(text: string): bigint {
  const [, digits] = /^([+-]?\d+)(?:\.0*)?$/.exec(text) ?? [];
  if (digits) return BigInt(digits);
  if (/e/i.test(text))
    throw new Flaw("has an exponent, so a spreadsheet may have cut its digits. Read it as a 'number'.");
  throw new Flaw("is no integer. Read it as a 'decimal' or a 'number'.");
}

function toDecimal(text: string): string {
  const decimal = parseDecimal(text);
  if (!decimal) throw new Flaw("has too large an exponent. Read it as a 'string'.");
  return formatDecimal(decimal.unscaled, decimal.scale);
}

function toBoolean(text: string): boolean {
  const value = TRUTHS.get(text) ?? TRUTHS.get(text.toLowerCase());
  if (value === undefined) throw new Flaw(`is none of ${[...TRUTHS.keys()].join(', ')}. Read it as a 'string'.`);
  return value;
}
