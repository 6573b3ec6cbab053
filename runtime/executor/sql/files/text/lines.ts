import type { ScanOf } from '../../../../shared/file-options/plans.js';
import { scanPartition } from '../../../../shared/formats/scan.js';
import type { TextPart, TextSource } from '../../../../shared/sql/files/plans.js';
import { selectListOf } from '../select/select-list.js';
import { writeScratchFile } from './scratch-file.js';
import type { TextTask } from './text-task.js';

/** Gives the SELECT of the part's lines. They reach DuckDB as JSON strings, which can hold any text. */
export async function openLines(
  source: TextSource<ScanOf<'text'>>,
  part: TextPart,
  textTask: TextTask,
): Promise<string> {
  const batches = (await scanPartition(source.scan, [part], textTask.task)) as Iterable<string[]>;
  const file = writeScratchFile(asJson(batches), textTask.db);
  const reader = `read_json(${file.sql}, columns = {line: 'VARCHAR'}, format = 'newline_delimited', records = false,
    maximum_object_size = ${file.bufferBytes}, hive_partitioning = false)`;
  return `SELECT ${selectListOf(source.columns, [part], () => 'line')} FROM ${reader}`;
}

function* asJson(batches: Iterable<string[]>): Generator<string> {
  for (const lines of batches) yield `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`;
}
