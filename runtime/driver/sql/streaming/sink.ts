import { mkdir } from 'node:fs/promises';
import { BrazierError, messageOf } from '../../../shared/errors.js';
import { explainDeniedWrite } from '../../../shared/file-systems/local-errors.js';
import { isS3, isVisibleWithin } from '../../../shared/file-systems/paths.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import { invalidOption } from '../../../shared/file-options/options.js';
import type { Query } from '../query/query.js';

/** A sink takes the batches of a query. It gets a batch again if the driver dies before the log has its commit. */
export interface Sink {
  /** The log keeps this, to tell one query from another. It holds no secret. */
  label: string;
  /** A sink of files has this, in the form that `resolvePath` gives. */
  folder?: string;
  /** Throws if the sink cannot take these columns. */
  checkFields?(fields: Field[]): void;
  /** Gives the latest batch that the sink has of each query, by the query's id. */
  lastBatchIds?(): Promise<Map<string, number>>;
  /** A sink whose record of batches outlives its rows has this. It says whether the place for the rows exists. */
  exists?(): Promise<boolean>;
  /** Gives the function that writes one batch. */
  open(queryId: string): (rows: Query, batchId: number) => Promise<void>;
}

/** Refuses a query that would read its own files, or leave its log where readers of its output would find it. */
export function refuseOverlap(sourcePaths: string[], location: string, { folder }: Sink): void {
  if (folder !== undefined && isVisibleWithin(location, folder)) {
    const problem = `The checkpointLocation ${location} would be read as part of ${folder}.`;
    throw invalidOption(`${problem} Choose another, such as ${folder}/_checkpoint.`);
  }
  for (const source of sourcePaths) {
    const readsOutput = folder !== undefined && (isVisibleWithin(folder, source) || isVisibleWithin(source, folder));
    if (!readsOutput && !isVisibleWithin(location, source)) continue;
    const problem = `The query reads ${source}, so it cannot write to ${readsOutput ? folder : location}.`;
    throw new BrazierError('OUTPUT_IS_INPUT', `${problem} Write to a folder outside the source.`);
  }
}

/** Another query may read this one's output before there is a batch, and does not start on a missing local folder. */
export async function createOutputFolder({ folder }: Sink): Promise<void> {
  if (folder === undefined || isS3(folder)) return;
  await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
    const problem = `The output folder ${folder} cannot be made: ${messageOf(explainDeniedWrite(cause))}`;
    throw new BrazierError('INVALID_PATH', problem, { cause });
  });
}
