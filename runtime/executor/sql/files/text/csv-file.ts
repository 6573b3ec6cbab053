import type { FileRange, ScanOf } from '../../../../shared/file-options/plans.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import { BlockParser } from '../../../../shared/formats/csv/block-parser.js';
import { recordBlocks } from '../../../../shared/formats/csv/blocks.js';
import { readLayout, type Layout, type WantedColumns } from '../../../../shared/formats/csv/header.js';
import { rowMakerOf } from '../../../../shared/formats/csv/row-maker.js';
import { readsAsUtf8 } from '../../../../shared/formats/input/encodings.js';
import { TextInput } from '../../../../shared/formats/input/text-input.js';

/** It has the text of each cell that was asked for, or null for one that is empty or means null. */
type Cells = Record<string, string | null>;

/** This is a range of a CSV file whose header has been read. */
export interface CsvFile {
  layout: Layout;
  isUtf8: boolean;
  multiLine: boolean;
  blocks: Iterable<{ bytes: Buffer; offset: number }>;
  /** Gives the RDD reader's parser, for the cells of these columns. */
  parserOf(names: string[], makeRow: (cells: Cells) => object): BlockParser;
}

/** Opens a range for as long as `use` runs. It gives undefined for a file that has no rows and no header. */
export function withCsvFile<Result>(
  range: FileRange,
  scan: ScanOf<'csv'>,
  wanted: WantedColumns,
  task: FileTask,
  use: (file: CsvFile) => Result,
): Result | undefined {
  const { dialect } = scan;
  const input = new TextInput(range, scan.encoding, task, { asUtf8: readsAsUtf8(scan) });
  const window = input.open(0, range.start === 0 ? range.end : 0);
  try {
    const layout = readLayout(input, window, dialect, wanted);
    if (!layout) return undefined;
    const multiLine = dialect.quote !== '' && dialect.multiLine !== false;
    const parserOf: CsvFile['parserOf'] = (names, makeRow) => {
      const columns = Object.fromEntries(names.map((name) => [name, 'string'] as const));
      const cellsOf = rowMakerOf(input, layout, { ...scan, dialect: { ...dialect, columns } }, []);
      return new BlockParser(input, layout, (cells) => makeRow(cellsOf(cells) as Cells), multiLine);
    };
    const blocks = recordBlocks(input, window, layout.syntax, multiLine);
    return use({ layout, isUtf8: input.encoding === 'utf-8', multiLine, blocks, parserOf });
  } finally {
    window.close();
  }
}
