import type { FileRange } from '../../../shared/file-options/plans.js';
import type { FileTask } from '../../../shared/formats/access/file-task.js';
import type { FileSource, ParquetPart, TextPart } from '../../../shared/sql/files/plans.js';
import type { TaskDatabase } from '../database/task-database.js';

/** Gives a SELECT of the split's rows, with the source's columns. It runs in a slot, and loads the format's code. */
export async function openFiles(source: FileSource, split: unknown, db: TaskDatabase, task: FileTask): Promise<string> {
  switch (source.format) {
    case 'parquet': {
      const { openParquet } = await import('./parquet/open.js');
      return openParquet(source, split as ParquetPart[], db, task);
    }
    case 'lines': {
      const { openText } = await import('./text/open.js');
      return openText(source, split as TextPart[], db, task);
    }
    case 'sample': {
      const { openSample } = await import('./text/sample.js');
      return openSample(source, split as FileRange[], task);
    }
  }
}
