// These are the fields of stored events that the pages rely on. Checking them finds damage at its line, where it would
// otherwise show as a broken page or a wrong figure. Other fields and types pass, since later releases add them.
import { processIdentitySchema } from '../../../shared/file-systems/process-identity.js';
import * as z from '../../../shared/settings/zod.js';
import type { SparkEvent } from '../../events/events.js';

const id = z.int().nonnegative();
const ids = z.array(id);
const amount = z.number();
const text = z.string();
const site = z.object({ file: text, line: amount });
const error = z.object({ name: text, message: text, stack: text.optional() });
const lineage = { operator: text, site, numPartitions: id, parentIds: ids };
const rdd = z.object({ ...lineage, id, storageLevel: text, name: text.optional() });
const stage = z.object({ ...lineage, stageId: id, rdds: z.array(rdd) });
const task = z.object({ taskId: id, stageId: id, stageAttempt: id, partition: id, attempt: id, executorId: text });
const ending = z.object({
  outcome: z.enum(['SUCCEEDED', 'FAILED', 'CANCELLED']),
  error: error.optional(),
  site: site.optional(),
});
const environment = z.object({
  user: text,
  runtime: z.array(z.tuple([text, text])),
  settings: z.array(z.tuple([text, text, z.boolean()])),
  arguments: z.array(text).optional(),
});
const calls = z.array(z.object({ operator: text, site, sql: text.optional() }));
const step = z.object({
  text,
  depth: id,
  calls: calls.optional(),
  sides: z.array(calls).optional(),
  files: z.object({ total: id, matching: id, bytes: amount }).optional(),
});
const fragment = z.object({ rddId: id, output: text, threads: id, steps: z.array(step), omitted: id });
const sampledCall = z.object({ name: text, file: text, line: amount, owner: text, caller: z.int(), selfTime: amount });

const SHAPES = new Map<string, z.ZodType>(
  Object.entries({
    environmentDescribed: z.object({ environment }),
    applicationStarted: z.object({
      applicationId: text,
      appName: text,
      attempt: id,
      master: text,
      process: processIdentitySchema.optional(),
    }),
    applicationEnded: z.object({ ending: ending.optional() }),
    actionFailed: z.object({ action: text, site, error }),
    executorAdded: z.object({
      executorId: text,
      host: text,
      cores: amount,
      unifiedMemory: amount,
      offHeapMemory: amount,
    }),
    executorRemoved: z.object({ executorId: text, reason: text }),
    executorMetrics: z.object({ executorId: text, metrics: z.record(text, amount) }),
    jobStarted: z.object({ jobId: id, action: text, site, properties: z.record(text, text), stages: z.array(stage) }),
    jobEnded: z.object({ jobId: id, error: error.optional() }),
    stageSubmitted: z.object({ stage, attempt: id, numTasks: id, jobIds: ids }),
    stageEnded: z.object({ stageId: id, attempt: id, failure: text.optional() }),
    stageProfiled: z.object({ stageId: id, attempt: id, calls: z.array(sampledCall) }),
    queryStarted: z.object({ queryId: id, action: text, site, properties: z.record(text, text) }),
    queryDescribed: z.object({ queryId: id, calls, omitted: id }),
    fragmentPlanned: z.object({ queryId: id, fragment }),
    queryEnded: z.object({ queryId: id, error: error.optional() }),
    taskStarted: z.object({ task }),
    taskEnded: z.object({ task, end: text, error: error.optional(), metrics: z.object({}) }),
    blockUpdated: z.object({ blockId: text, executorId: text, level: text, memoryBytes: amount, diskBytes: amount }),
    rddRenamed: z.object({ rddId: id, name: text }),
  } satisfies Partial<Record<SparkEvent['type'], z.ZodType>>),
);

/** Says what is wrong with an event, if anything is. */
export function damageIn(event: SparkEvent): string | undefined {
  const issue = SHAPES.get(event.type)?.safeParse(event).error?.issues[0];
  return issue && `${issue.path.join('.')}: ${issue.message}`;
}
