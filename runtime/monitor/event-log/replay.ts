import type { FileInfo } from '../../io/places/file-system.js';
import { messageOf } from '../../errors.js';
import { formatBytes, MIB } from '../../settings/units.js';
import { runOf, type Run } from '../catalog.js';
import { StatusStore } from '../status/store.js';
import type { LogFolder } from './folder.js';
import { badLog, parsePart, partName, partNumberOf, type Part } from './format.js';

/** Far more than a driver writes to one part. */
const MAX_PART_BYTES = 256 * MIB;

/** The parts of one log, in order. */
export type Log = FileInfo[];

async function readPart(folder: LogFolder, log: Log, index: number): Promise<Part> {
  const { path, size } = log[index];
  if (size > MAX_PART_BYTES) throw badLog(path, `a part may have at most ${formatBytes(MAX_PART_BYTES)}.`);
  return parsePart(path, await folder.read(log[index]), index === log.length - 1);
}

function applyPart(store: StatusStore, path: string, { events }: Part): void {
  for (const { line, event } of events) {
    try {
      store.apply(event);
    } catch (error) {
      throw badLog(path, `the ${event.type} event is damaged (${messageOf(error)}).`, line);
    }
  }
}

async function replayFirstPart(folder: LogFolder, log: Log): Promise<StatusStore> {
  const gap = log.findIndex(({ path }, index) => partNumberOf(path) !== index + 1);
  if (gap >= 0) throw badLog(log[gap].path, `the part before it, ${partName(gap + 1)}, is missing.`);
  const first = await readPart(folder, log, 0);
  const store = first.retention && new StatusStore(first.retention, false);
  if (store) applyPart(store, log[0].path, first);
  if (!store?.application.applicationId) throw badLog(log[0].path, 'it ends before the application starts.');
  return store;
}

export async function replay(folder: LogFolder, log: Log): Promise<StatusStore> {
  const store = await replayFirstPart(folder, log);
  for (let index = 1; index < log.length; index++)
    applyPart(store, log[index].path, await readPart(folder, log, index));
  return store;
}

/** Reads only the log's two ends. */
export async function summarize(folder: LogFolder, log: Log): Promise<Run> {
  const run = runOf(await replayFirstPart(folder, log));
  for (let index = log.length - 1; index > 0; index--) {
    const events = (await readPart(folder, log, index)).events.map(({ event }) => event);
    const ended = events.find(({ type }) => type === 'applicationEnded')?.time;
    if (events.length > 0) return { ...run, lastEvent: events.at(-1)!.time, ended };
  }
  return run;
}
