import type { FileTask } from '../access/file-task.js';
import { splitLines } from '../input/lines.js';
import { decodeOrWarn, TextInput } from '../input/text-input.js';
import type { FileRange } from '../../file-options/plans.js';

export function* readLines(range: FileRange, encoding: string, task: FileTask): Generator<string[]> {
  const input = new TextInput(range, encoding, task, { lenient: true });
  for (const { bytes } of input.lineBlocks()) yield splitLines(decodeOrWarn(bytes, input.encoding, range.path, task));
}
