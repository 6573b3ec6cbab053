// An exchange is an ordinary shuffle whose segments hold pieces of Parquet files, and not records.
import type { MapStatus } from '../../../shared/plan/stage.js';
import { MIB } from '../../../shared/settings/units.js';
import type { ExchangePart } from '../../../shared/sql/fragments/fragment.js';
import type { TaskRun } from '../../pipeline/task-run.js';
import { SegmentWriter } from '../../shuffle/segment-writer.js';
import { readSegments } from '../../pipeline/read-segments.js';
import { piecesOfFiles, type FileAssembler } from './pieces.js';
import type { BucketFiles } from './write-parquet.js';

const PIECE_BYTES = 2 * MIB;

/** Writes a piece of each bucket in turn, since a map status has one segment for every bucket in each round. */
export function writeExchange(run: TaskRun, shuffleId: number, { rows, buckets }: BucketFiles): MapStatus {
  const output = new SegmentWriter(shuffleId, buckets.length, run);
  const sources = buckets.map((paths) => piecesOfFiles(paths, PIECE_BYTES));
  const bucketBytes = buckets.map(() => 0);
  for (let isDone = false; !isDone;) {
    isDone = true;
    for (const [bucket, pieces] of sources.entries()) {
      const piece: Buffer | undefined = pieces.next().value;
      if (!piece) {
        output.skip();
        continue;
      }
      output.write(piece);
      bucketBytes[bucket] += piece.length;
      isDone = false;
    }
  }
  run.count('shuffleWriteRecords', rows);
  return { ...output.close(), exchange: { rows, bucketBytes } };
}

export function readExchange(run: TaskRun, shuffleId: number, { buckets, maps }: ExchangePart, files: FileAssembler) {
  for (let bucket = buckets.start; bucket < buckets.end; bucket++) {
    for (const bytes of readSegments(run, shuffleId, bucket, maps)) files.add(bytes);
  }
}
