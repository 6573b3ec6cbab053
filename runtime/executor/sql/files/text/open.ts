import { loadDecompressors } from '../../../../shared/formats/compression/decompress.js';
import type { FileTask } from '../../../../shared/formats/access/file-task.js';
import { BadRecords } from '../../../../shared/formats/input/bad-records.js';
import { unpackedBytesOf } from '../../../../shared/table-formats/sizes.js';
import type { TextPart, TextSource } from '../../../../shared/sql/files/plans.js';
import type { TaskDatabase } from '../../database/task-database.js';
import { unionOf } from '../select/select-list.js';
import { openCsv } from './csv.js';
import { openJson } from './json.js';
import { openLines } from './lines.js';
import type { TextTask } from './text-task.js';

/** Below this, Brazier's own parser is done before the filter for plain blocks is ready. */
const MIN_BYTES_FOR_FILTER = 256 * 1024;

export async function openText(source: TextSource, parts: TextPart[], db: TaskDatabase, task: FileTask) {
  await loadDecompressors(parts);
  const { scan } = source;
  const skipping = scan.format === 'text' ? undefined : scan.skipping;
  const bad = new BadRecords(skipping, `${parts[0].path} ${parts[0].start}`, task);
  const textTask: TextTask = { task, db, bad };
  if (scan.format !== 'text' && unpackedBytesOf(parts) >= MIN_BYTES_FOR_FILTER) {
    const { plainFilterOf } = await import('../plain/filter.js');
    const { uniformJsonOf } = await import('../plain/uniform-json.js');
    Object.assign(textTask, { plainFilterOf, uniformJsonOf });
  }
  const selects = [];
  for (const part of parts) selects.push(await openPart(source, part, textTask));
  const withRows = selects.filter((select) => select !== undefined);
  return unionOf(withRows, source.columns);
}

async function openPart(source: TextSource, part: TextPart, textTask: TextTask): Promise<string | undefined> {
  const { scan } = source;
  switch (scan.format) {
    case 'csv':
      return openCsv({ ...source, scan }, part, textTask);
    case 'json':
      return openJson({ ...source, scan }, part, textTask);
    case 'text':
      return openLines({ ...source, scan }, part, textTask);
  }
}
