import { revive } from '../../closure/revive.js';
import { messageOf } from '../../errors.js';
import type { FileTask } from '../access/file-task.js';
import { RecordProblem, quoteValue, type BadRecords } from '../input/bad-records.js';
import { hasFields } from '../output/encoder.js';
import { copyOfFolderValue, folderFieldsOf, folderValueOf } from '../cells/folder-fields.js';
import { warnOfCutDigits } from '../input/warnings.js';
import type { FileRange, ScanOf } from '../../file-options/plans.js';
import type { RangeReader } from '../input/range-reader.js';
import { jsonBlocks, parseBlock, type RecordParser } from './blocks.js';
import { parseJson } from './parse.js';

type Check = (value: unknown) => unknown;

export function jsonReader(scan: ScanOf<'json'>, bad: BadRecords, task: FileTask): RangeReader {
  const check = scan.parse && revive(scan.parse);
  return function* (range) {
    const parse = recordParserOf(range, scan, check, task);
    for (const block of jsonBlocks(range, scan.encoding, task)) yield parseBlock(block, bad, parse);
  };
}

function recordParserOf(
  range: FileRange,
  scan: ScanOf<'json'>,
  check: Check | undefined,
  task: FileTask,
): RecordParser<unknown> {
  const onCutDigits = warnOfCutDigits(task);
  const folders = folderFieldsOf(range, scan).map((field) => ({
    ...field,
    value: folderValueOf(field, range.path, onCutDigits),
  }));
  const addFolderFields = (record: Record<string, unknown>) => {
    for (const { name, value, replaces } of folders) {
      if (replaces || !Object.hasOwn(record, name)) record[name] = copyOfFolderValue(value);
    }
  };
  return (json, mayHaveLongIntegers) => {
    const value = parseJson(json, mayHaveLongIntegers);
    if (folders.length > 0 && hasFields(value)) addFolderFields(value);
    try {
      return check ? check(value) : value;
    } catch (error) {
      throw new RecordProblem(`parse refused ${quoteValue(json)}: ${reasonOf(error)}.`);
    }
  };
}

/** The message of a zod error is many lines of JSON, so its issues are listed on one line instead. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error) || !error.name.endsWith('ZodError')) return messageOf(error);
  const { issues } = error as Error & { issues: { path: PropertyKey[]; message: string }[] };
  const reasons = issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  return messageOf(reasons.join('; '));
}
