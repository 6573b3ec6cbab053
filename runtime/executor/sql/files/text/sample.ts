// Looks at the first records of CSV or JSON files, to find their columns and types.
import { BrazierError } from '../../../../shared/errors.js';
import type { FileRange, ScanOf } from '../../../../shared/file-options/plans.js';
import type { CsvDialect } from '../../../../shared/file-options/table-options.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import { converterOf } from '../../../../shared/formats/cells/convert.js';
import { loadDecompressors } from '../../../../shared/formats/compression/decompress.js';
import { normalName } from '../../../../shared/formats/csv/header.js';
import { BadRecords, RecordProblem, quoteValue } from '../../../../shared/formats/input/bad-records.js';
import { jsonBlocks, parseBlock } from '../../../../shared/formats/json/blocks.js';
import type { SampleSource } from '../../../../shared/sql/files/plans.js';
import {
  joinSamples,
  joinSeenTypes,
  NO_SAMPLE,
  type Sample,
  type SeenStruct,
  type SeenType,
} from '../../../../shared/table-formats/samples.js';
import { NOT_FINITE, QUOTED_NOT_FINITE, typeOfText } from '../../../../shared/table-formats/text-types.js';
import { quoteText } from '../../../../shared/sql/schema/quote.js';
import { TIMESTAMP } from '../../../../shared/sql/values/data-type.js';
import { withCsvFile } from './csv-file.js';
import { digitsOf, parseRecord } from './json-values.js';

/** A value that nests deeper than this stays JSON text. */
const MAX_DEPTH = 30;
const MAX_COLUMNS = 10_000;

/** The records that a query will skip are counted by that query, and not here. */
class UncountedBadRecords extends BadRecords {
  override add(thrown: unknown): void {
    if (!(thrown instanceof RecordProblem)) throw thrown;
  }
}

export async function openSample(source: SampleSource, ranges: FileRange[], task: FileTask): Promise<string> {
  await loadDecompressors(ranges);
  const { scan, bytesPerFile } = source;
  const bad = source.skipsBadRecords
    ? new UncountedBadRecords(undefined, '', task)
    : new BadRecords(undefined, '', task);
  let sample = NO_SAMPLE;
  for (const range of ranges) {
    const next =
      scan.format === 'csv'
        ? sampleCsv(range, scan, bytesPerFile, bad, task)
        : sampleJson(range, scan, bytesPerFile, bad, task);
    sample = joinSamples(sample, next, scan.format);
  }
  return `SELECT ${quoteText(JSON.stringify(sample))} AS sample`;
}

function sampleCsv(range: FileRange, scan: ScanOf<'csv'>, maxBytes: number, bad: BadRecords, task: FileTask): Sample {
  const sample = withCsvFile(range, scan, { all: [], required: [] }, task, (file): Sample => {
    const { names, syntax } = file.layout;
    refuseSimilarNames(names, range.path);
    const typeOf = cellTyper({ ...scan.dialect, delimiter: syntax.delimiter });
    const types: SeenType[] = names.map(() => null);
    const parser = file.parserOf(names, (cells) => {
      for (const [place, name] of names.entries()) {
        if (types[place] !== 'VARCHAR') types[place] = joinSeenTypes(types[place], typeOf(cells[name]));
      }
      return cells;
    });
    const counts = { records: 0, bytes: 0, isComplete: true };
    for (const { bytes, offset } of file.blocks) {
      counts.isComplete = counts.bytes < maxBytes;
      if (!counts.isComplete) break;
      counts.records += parser.rowsOf(bytes, offset, bad).length;
      counts.bytes += bytes.length;
    }
    return { ...counts, columns: { fields: names.map((name, place) => [name, types[place]]) } };
  });
  return sample ?? NO_SAMPLE;
}

function refuseSimilarNames(names: string[], path: string): void {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(normalName(name))) {
      const problem = `${path}: The name ${quoteValue(name)} differs from another in the header only by case or spaces.`;
      throw new BrazierError(
        'BAD_FILE',
        `${problem} Name the columns yourself, with header: false, skipRows and schema.`,
      );
    }
    seen.add(normalName(name));
  }
}

/** Gives a function that tells which type a cell certainly has. An option such as `decimal` settles more cells. */
function cellTyper(dialect: CsvDialect): (cell: string | null) => SeenType {
  const [toDecimal, toDate] = (['decimal', 'date'] as const).map((type) =>
    orUndefined(converterOf(type, dialect, () => {})),
  );
  const nullValues = new Set([dialect.nullValue ?? []].flat());
  const dependsOnMarks = dialect.decimal !== undefined || dialect.delimiter === ';';
  const formatHasTime = /[Hh]/.test(dialect.dateFormat?.replace(/'[^']*'/g, '') ?? '');
  return (cell) => {
    const text = cell?.trim() ?? '';
    if (text === '' || nullValues.has(text)) return null;
    if (dialect.dateFormat && toDate(text) !== undefined)
      return formatHasTime || text.includes(':') ? TIMESTAMP : 'DATE';
    if (NOT_FINITE.test(text)) return 'DOUBLE';
    if (dependsOnMarks && /^-?(?:[1-9]|0[.,])[\d.,'’\s]*$/.test(text)) {
      const digits = toDecimal(text) as string | undefined;
      if (digits === undefined) return 'VARCHAR';
      return typeOfText(text.includes(dialect.decimal ?? '.') && !digits.includes('.') ? `${digits}.0` : digits);
    }
    const type = typeOfText(text);
    const needsOtherForm = type === 'DATE' || type === TIMESTAMP ? dialect.dateFormat !== undefined : false;
    return needsOtherForm || (type === 'DOUBLE' && dialect.decimal === ',') ? 'VARCHAR' : type;
  };
}

function orUndefined(convert: (text: string) => unknown): (text: string) => unknown {
  return (text) => {
    try {
      return convert(text);
    } catch (error) {
      if (error instanceof RecordProblem) return undefined;
      throw error;
    }
  };
}

function sampleJson(range: FileRange, scan: ScanOf<'json'>, maxBytes: number, bad: BadRecords, task: FileTask): Sample {
  const types = new Map<string, SeenType>();
  const counts = { records: 0, bytes: 0, isComplete: true };
  const addRecord = (text: string) => {
    for (const [name, value] of Object.entries(parseRecord(text))) {
      types.set(name, joinSeenTypes(types.get(name) ?? null, typeOfJson(value, 0)));
    }
    if (types.size > MAX_COLUMNS) {
      const problem = `${range.path} has more than ${MAX_COLUMNS} different keys, which is too many for columns.`;
      throw new BrazierError('BAD_FILE', `${problem} Give a schema, or read it with sc.jsonFile.`);
    }
    counts.records++;
    counts.bytes += text.length;
  };
  for (const block of jsonBlocks(range, scan.encoding, task)) {
    counts.isComplete = counts.bytes < maxBytes;
    if (!counts.isComplete) break;
    parseBlock(block, bad, addRecord);
  }
  return { ...counts, columns: { fields: [...types] } };
}

function typeOfJson(value: unknown, depth: number): SeenType {
  if (value === null) return null;
  if (typeof value === 'boolean') return 'BOOLEAN';
  const digits = digitsOf(value);
  if (digits !== undefined) return typeOfJsonNumber(digits);
  if (typeof value === 'string' && NOT_FINITE.test(value)) return QUOTED_NOT_FINITE;
  if (typeof value !== 'object' || depth === MAX_DEPTH) return 'VARCHAR';
  if (Array.isArray(value)) {
    const items = value.map((item) => typeOfJson(item, depth + 1));
    return { item: items.reduce<SeenType>((a, b) => joinSeenTypes(a, b), null) };
  }
  const fields: SeenStruct['fields'] = Object.entries(value).map(([name, field]) => [
    name,
    typeOfJson(field, depth + 1),
  ]);
  return { fields };
}

/** In JSON, what is no integer is a double to every reader, however it is spelt. */
function typeOfJsonNumber(digits: string): string {
  return /^-?\d+$/.test(digits) && digits !== '-0' ? typeOfText(digits) : 'DOUBLE';
}
