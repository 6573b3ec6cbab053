import { BrazierError, messageOf } from '../../../shared/errors.js';
import { formatBytes, MIB } from '../../../shared/settings/units.js';
import type { SparkEvent } from '../../events/events.js';
import { outcomeOf, type Outcome } from '../records/ending.js';
import { attemptOf, type ApplicationAttempt } from '../store/catalog.js';
import { StatusStore } from '../store/status-store.js';
import { damageIn } from './event-shapes.js';
import type { LogFile, LogFolder } from './folder.js';
import { badLog, parsePart, partName, partNumberOf, type LogPart } from './format.js';

/** This is far more than a driver writes to one part. */
const MAX_PART_BYTES = 256 * MIB;

/** Lists the parts of one log, in order. */
export type LogFiles = LogFile[];

/** A driver writes its log's header a moment before the application starts, so this is damage only if it lasts. */
export class UnstartedLogError extends BrazierError {
  constructor(path: string) {
    super('BAD_EVENT_LOG', `${path}: it ends before the application starts.`);
  }
}

function damagedEvent(path: string, line: number, { type }: SparkEvent, damage: string): Error {
  return badLog(path, `the ${type} event is damaged (${damage}).`, line);
}

async function readPart(folder: LogFolder, log: LogFiles, index: number): Promise<LogPart> {
  const { path, size } = log[index];
  if (size > MAX_PART_BYTES) throw badLog(path, `a part may have at most ${formatBytes(MAX_PART_BYTES)}.`);
  const part = parsePart(path, await folder.read(log[index]), index === log.length - 1);
  for (const { line, event } of part.events) {
    const damage = damageIn(event);
    if (damage) throw damagedEvent(path, line, event, damage);
  }
  return part;
}

function applyPart(store: StatusStore, path: string, { events }: LogPart): void {
  for (const { line, event } of events) {
    try {
      store.apply(event);
    } catch (error) {
      throw damagedEvent(path, line, event, messageOf(error));
    }
  }
}

async function replayFirstPart(folder: LogFolder, log: LogFiles): Promise<StatusStore> {
  const gap = log.findIndex(({ path }, index) => partNumberOf(path) !== index + 1);
  if (gap >= 0) throw badLog(log[gap].path, `the part before it, ${partName(gap + 1)}, is missing.`);
  const first = await readPart(folder, log, 0);
  const store = first.retention && new StatusStore(first.retention, false);
  if (store) applyPart(store, log[0].path, first);
  if (!store?.application.applicationId) throw new UnstartedLogError(log[0].path);
  return store;
}

/** `outcome` is what the log's listing made of it, which counts if the log has no end. */
export async function replay(folder: LogFolder, log: LogFiles, outcome: Outcome): Promise<StatusStore> {
  const store = await replayFirstPart(folder, log);
  for (let index = 1; index < log.length; index++) {
    applyPart(store, log[index].path, await readPart(folder, log, index));
  }
  if (outcome === 'LOST' || outcome === 'UNKNOWN') store.driverVanished(outcome);
  return store;
}

/** Summarizes a log from its first and last parts alone. */
export async function summarize(folder: LogFolder, log: LogFiles): Promise<ApplicationAttempt> {
  const run = attemptOf(await replayFirstPart(folder, log));
  for (let index = log.length - 1; index > 0; index--) {
    const events = (await readPart(folder, log, index)).events.map(({ event }) => event);
    if (events.length === 0) continue;
    const end = events.findLast((event) => event.type === 'applicationEnded');
    const lastEvent = events.at(-1)!.time;
    return end ? { ...run, lastEvent, ended: end.time, outcome: outcomeOf(end) } : { ...run, lastEvent };
  }
  return run;
}
