import type { FileTask } from './access/file-task.js';
import type { Encoder, Output, PartitionWriter } from './output/encoder.js';
import { TaskFiles } from './output/task-files.js';
import type { FilesPlan, WritePlan } from '../file-options/plans.js';

/** This runs in a slot, and loads the format's code. */
export async function openWriter(plan: WritePlan, task: FileTask): Promise<PartitionWriter> {
  if (plan.format === 'parquetSchema') return (await import('./parquet/infer.js')).schemaFinder(plan.partitionBy);
  return new TaskFiles(plan, await encoderMaker(plan, task), task);
}

async function encoderMaker(plan: FilesPlan, task: FileTask): Promise<(out: Output) => Encoder> {
  switch (plan.format) {
    case 'text': {
      const { textEncoder } = await import('./text/write.js');
      return (out) => textEncoder(out, plan.partitionBy.length > 0);
    }
    case 'csv': {
      const { csvEncoder } = await import('./csv/write.js');
      const { csvWarnings } = await import('./csv/warnings.js');
      return (out) => csvEncoder(out, plan, plan.partitionBy, csvWarnings(task));
    }
    case 'parquet': {
      const { parquetEncoder } = await import('./parquet/write.js');
      return (out) => parquetEncoder(out, plan);
    }
    case 'object':
      return (await import('./object/write.js')).objectEncoder;
    case 'json':
      return (await import('./json/write.js')).jsonEncoder;
  }
}
