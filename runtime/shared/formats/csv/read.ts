import type { FileRange, ScanOf } from '../../file-options/plans.js';
import type { FileTask } from '../access/file-task.js';
import { folderFieldsOf } from '../cells/folder-fields.js';
import type { BadRecords } from '../input/bad-records.js';
import { readsAsUtf8 } from '../input/encodings.js';
import { TextInput } from '../input/text-input.js';
import { BlockParser } from './block-parser.js';
import { recordBlocks } from './blocks.js';
import { readLayout } from './header.js';
import { warnOfMissingColumns } from './missing-columns.js';
import { rowMakerOf, wantedColumnsOf } from './row-maker.js';

export function* readCsv(range: FileRange, scan: ScanOf<'csv'>, bad: BadRecords, task: FileTask): Generator<object[]> {
  const { dialect } = scan;
  const input = new TextInput(range, scan.encoding, task, { asUtf8: readsAsUtf8(scan) });
  const folders = folderFieldsOf(range, scan);
  const window = input.open(0, range.start === 0 ? range.end : 0);
  try {
    const wanted = wantedColumnsOf(dialect, folders);
    const layout = readLayout(input, window, dialect, wanted);
    if (!layout) return;
    warnOfMissingColumns(input, layout, wanted);
    const multiLine = dialect.quote !== '' && dialect.multiLine !== false;
    const parser = new BlockParser(input, layout, rowMakerOf(input, layout, scan, folders), multiLine);
    for (const { bytes, offset } of recordBlocks(input, window, layout.syntax, multiLine)) {
      yield parser.rowsOf(bytes, offset, bad);
    }
  } finally {
    window.close();
  }
}
