import type { EventOf } from '../../events/events.js';

/** This names one batch of a streaming query. */
export interface Batch {
  streamId: string;
  streamName?: string;
  batchId: string;
}

/** Gives the batch that a job or a query is part of, if its properties name one. */
export function batchOf(properties: EventOf<'jobStarted'>['properties']): Batch | undefined {
  const batchId = properties['streaming.sql.batchId'];
  if (batchId === undefined) return undefined;
  const { 'sql.streaming.queryId': streamId = '', 'sql.streaming.queryName': streamName } = properties;
  return { streamId, streamName, batchId };
}

export function nameOfBatch({ streamId, streamName, batchId }: Batch): string {
  return `${streamName || `Stream ${streamId}`}, batch ${batchId}`;
}
