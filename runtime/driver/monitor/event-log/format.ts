// An event log is a folder of numbered parts. Each part is JSON Lines: a header, and then one event a line.
import { BrazierError } from '../../../shared/errors.js';
import type { SparkEvent } from '../../events/events.js';
import type { Retention } from '../store/status-store.js';

const FORMAT = 'brazier-event-log';
const VERSION = 1;
const PART_NAME = /(?:^|\/)events-(\d+)\.jsonl$/;

/** A driver that runs writes a heartbeat this often. */
export const HEARTBEAT_MS = 10_000;

const RETENTION_NAMES = [
  'spark.ui.retainedJobs',
  'spark.ui.retainedStages',
  'spark.ui.retainedTasks',
  'spark.ui.retainedDeadExecutors',
] as const;

export interface LogPart {
  /**
   * These are the driver's limits of retention, which a replay applies too. They are undefined if the header was cut.
   */
  retention?: Retention;
  events: { line: number; event: SparkEvent }[];
}

/** Names the folder of one attempt's log. */
export function logName(applicationId: string, attempt: number): string {
  return `${applicationId}_${attempt}`;
}

export function partName(number: number): string {
  return `events-${String(number).padStart(6, '0')}.jsonl`;
}

export function partNumberOf(path: string): number | undefined {
  const match = PART_NAME.exec(path);
  return match ? Number(match[1]) : undefined;
}

export function headerLine(settings: Retention): string {
  const retention = Object.fromEntries(RETENTION_NAMES.map((name) => [name, settings[name]]));
  return `${JSON.stringify({ format: FORMAT, version: VERSION, retention })}\n`;
}

export function badLog(path: string, problem: string, line?: number): BrazierError {
  return new BrazierError('BAD_EVENT_LOG', `${path}${line === undefined ? '' : `, line ${line}`}: ${problem}`);
}

function objectOf(text: string): Record<string, unknown> | undefined {
  try {
    return Object(JSON.parse(text)) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

function retentionIn(path: string, { format, version, retention }: Record<string, unknown>): Retention {
  if (format !== FORMAT) throw badLog(path, 'it does not begin with the header of a Brazier event log.');
  if (version !== VERSION) {
    throw badLog(
      path,
      `it has version ${JSON.stringify(version)}, and this Brazier reads ${VERSION}. Upgrade Brazier.`,
    );
  }
  const limits = Object(retention) as Retention;
  const missing = RETENTION_NAMES.find((name) => !Number.isInteger(limits[name]) || limits[name] < 1);
  if (missing) throw badLog(path, `its header has no count for ${missing}.`);
  return limits;
}

/** A crash may have cut the last line of a log's last part. Damage anywhere else is an error. */
export function parsePart(path: string, text: string, isLast: boolean): LogPart {
  const part: LogPart = { events: [] };
  // A line that was written whole ends with a line feed, so only the text after the last one can have been cut.
  const lines = text.split('\n');
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const record = objectOf(line);
    if (!record && isLast && index === lines.length - 1 && /^\s*\{[^\r]*$/.test(line)) break;
    if (!record) throw badLog(path, 'it is not JSON. A log has one event a line, in UTF-8.', index + 1);
    if (!part.retention) part.retention = retentionIn(path, record);
    else if (isEvent(record)) part.events.push({ line: index + 1, event: record });
    else throw badLog(path, 'an event needs a type and a time.', index + 1);
  }
  if (!part.retention && !isLast) throw badLog(path, 'it is empty, though a later part follows.');
  return part;
}

function isEvent(record: Record<string, unknown>): record is Record<string, unknown> & SparkEvent {
  return typeof record.type === 'string' && typeof record.time === 'number' && !Number.isNaN(+new Date(record.time));
}
