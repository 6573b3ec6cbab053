import { z } from 'zod';
import type { Resource } from '../kubernetes/objects.js';
import { applicationSpec } from './application.js';
import { count, time } from './fields.js';
import { CRON_RULES, TIME_ZONE_RULES } from './schedule-rules.js';

export const scheduledApplicationSpec = z.object({
  schedule: z
    .string()
    .max(256)
    .regex(/^ *(@(yearly|annually|monthly|weekly|daily|hourly)|[^ ]+( +[^ ]+){4}) *$/)
    .meta(CRON_RULES)
    .describe(
      'Five cron fields, such as `30 2 * * MON-FRI`, or `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly`.',
    ),
  timeZone: z
    .string()
    .min(1)
    .max(64)
    .meta(TIME_ZONE_RULES)
    .default('UTC')
    .describe('The IANA time zone of `schedule`, such as `Europe/Paris`.'),
  concurrencyPolicy: z
    .enum(['Allow', 'Forbid', 'Replace'])
    .default('Allow')
    .describe('While an earlier run is unfinished, a due run starts beside it, waits for it, or deletes it.'),
  startingDeadlineSeconds: count
    .min(1)
    .optional()
    .describe('A run that is later than this is skipped. Of several missed runs, only the latest ever starts.'),
  suspend: z.boolean().default(false).describe('Starts no new run. Those under way go on.'),
  successfulRunHistoryLimit: count.default(3).describe('The succeeded runs to keep.'),
  failedRunHistoryLimit: count.default(1).describe('The failed runs to keep.'),
  template: applicationSpec.describe('The `spec` of each run, a BrazierApplication.'),
});

export const scheduledApplicationStatus = z.object({
  lastRun: time.optional().describe('The scheduled time of the latest run that was started or skipped.'),
  lastRunName: z.string().optional().describe('The name of the latest run that was started.'),
  nextRun: time.optional().describe('When the next run is due.'),
  active: count.optional().describe('The runs that are unfinished.'),
  message: z.string().optional().describe('Why no run starts, if something prevents it.'),
  observedGeneration: z.int().optional().describe('The generation of the spec that this status reflects.'),
});

export type ScheduledApplicationStatus = z.output<typeof scheduledApplicationStatus>;

export interface ScheduledApplication extends Resource {
  spec: z.output<typeof scheduledApplicationSpec>;
  status?: ScheduledApplicationStatus;
}
