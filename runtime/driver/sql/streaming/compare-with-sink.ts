import { BrazierError } from '../../../shared/errors.js';
import type { Sink } from './sink.js';
import type { StreamLog } from './stream-log.js';

/**
 * Notices a log or a sink that was lost, or put back from an old copy. It runs before the first new batch is recorded,
 * as the sink would skip a batch whose id it already has, whatever its files.
 */
export async function compareWithSink(log: StreamLog, sink: Sink, warn: (message: string) => void): Promise<void> {
  const lastIds = await sink.lastBatchIds?.();
  if (!lastIds) return;
  const lastInSink = lastIds.get(log.queryId) ?? -1;
  const lastCommitted = log.nextBatchId - (log.pending ? 2 : 1);
  if (lastInSink >= log.nextBatchId) {
    const problem = `The sink ${sink.label} has batch ${lastInSink} of this query, and the log in ${log.location} does not.`;
    const advice = 'If the log is an old copy, put the newest back. Or start again with a new log and an empty output.';
    throw new BrazierError('STREAM_LOG_BEHIND', `${problem} ${advice}`);
  }
  const isDropped = (await sink.exists?.()) === false;
  if (isDropped && lastInSink >= 0) {
    const problem = `The sink ${sink.label} no longer exists, though this query wrote batch ${lastInSink} to it.`;
    const advice = 'It is created again for new files only. To read all files again, take a new checkpointLocation.';
    warn(`${problem} ${advice}`);
  } else if (lastInSink < lastCommitted) {
    const problem = `The sink ${sink.label} has no record of batch ${lastCommitted}, which this query wrote to it.`;
    const advice = 'If it was emptied or restored, start again with a new checkpointLocation and an empty output.';
    warn(`${problem} The files of earlier batches are not read again. ${advice}`);
  }
  if (log.nextBatchId === 0 && lastIds.size > 0 && !isDropped) {
    const problem = `The log in ${log.location} is new, and another query has written to ${sink.label}.`;
    warn(`${problem} If that was this query and its log was lost, the rows of old files are added a second time.`);
  }
}
