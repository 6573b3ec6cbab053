import { basename, dirname } from 'node:path';
import { hasCode, messageOf } from '../../../shared/errors.js';
import { concurrently } from '../../../shared/file-systems/concurrently.js';
import { isUnanswered } from '../../../shared/file-systems/s3-errors.js';
import type { ApplicationCatalog, ApplicationAttempt } from '../store/catalog.js';
import { groupBy } from '../records/group-by.js';
import type { StatusStore } from '../store/status-store.js';
import type { LogFolder } from './folder.js';
import { logName, partNumberOf } from './format.js';
import { MAX_SILENCE_MS, outcomeAt } from './liveness.js';
import { replay, summarize, UnstartedLogError, type LogFiles } from './replay.js';

const MAX_REPLAYS_KEPT = 4;
/** For this long, the requests for a known application share one listing of the folder. */
const LISTING_LIFE_MS = 2000;

export interface LogProblem {
  /** A log that is not damaged may be out of reach, as for lack of permission. */
  isDamage: boolean;
  message: string;
}

export interface LogListing {
  runs: ApplicationAttempt[];
  /** There is one problem for each log or folder that cannot be read. The other logs still open. */
  problems: LogProblem[];
}

/** An entry has either a run or an error. */
interface Entry {
  log: LogFiles;
  /** This is what the log itself says. */
  summary?: ApplicationAttempt;
  /** This is the summary with the outcome as it was judged at the last listing. */
  run?: ApplicationAttempt;
  error?: unknown;
}

export function isDamage(error: unknown): boolean {
  return hasCode(error, 'BAD_EVENT_LOG');
}

/** Returns a cache key that changes whenever a part does. */
function keyOf(log: LogFiles): string {
  return `${log[0].path} ${log.map(({ size, version }) => `${size} ${version}`).join(' ')}`;
}

/** A log that cannot be read is known only by the name of its folder. */
function isLogOf({ log, run }: Entry, applicationId: string, attempt?: number): boolean {
  if (run) return run.applicationId === applicationId && run.attempt === (attempt ?? run.attempt);
  const name = basename(dirname(log[0].path));
  return name === logName(applicationId, attempt ?? Number(name.split('_').at(-1)));
}

function isStarting(now: number, { log, error }: Entry): boolean {
  return error instanceof UnstartedLogError && now - (log[0].modifiedAt ?? 0) < MAX_SILENCE_MS;
}

/** Serves the applications in a folder of event logs, which may still be growing. */
export class History implements ApplicationCatalog {
  /** The newest application comes first, and the logs that cannot be read come last. */
  private entries: Entry[] = [];
  private listedAt = 0;
  private listing?: Promise<LogListing>;
  private readonly replays = new Map<string, Promise<StatusStore>>();

  constructor(private readonly files: LogFolder) {}

  get folder(): string {
    return this.files.location;
  }

  /** Requests that come while the folder is being listed share that listing. */
  listLogs(): Promise<LogListing> {
    this.listing ??= this.readListing().finally(() => {
      this.listing = undefined;
    });
    return this.listing;
  }

  async list(): Promise<ApplicationAttempt[]> {
    return (await this.listLogs()).runs;
  }

  async open(applicationId: string, attempt?: number): Promise<StatusStore | undefined> {
    const find = () => this.entries.find((entry) => isLogOf(entry, applicationId, attempt));
    if (!find() || Date.now() - this.listedAt > LISTING_LIFE_MS) await this.listLogs();
    const entry = find();
    if (!entry) return undefined;
    if (!entry.run) throw entry.error;
    try {
      return await this.replayOnce(entry.log, entry.run);
    } catch (error) {
      // A listing reads only the ends of a log, so it learns of damage in the middle from here.
      const current = this.entries.find(({ log }) => keyOf(log) === keyOf(entry.log));
      if (current && isDamage(error)) Object.assign(current, { summary: undefined, run: undefined, error });
      throw error;
    }
  }

  private async readListing(): Promise<LogListing> {
    const now = Date.now();
    const { parts, problems } = await this.files.listParts();
    parts.sort((a, b) => partNumberOf(a.path)! - partNumberOf(b.path)!);
    const logs = [...groupBy(parts, ({ path }) => dirname(path)).values()];
    const settled = this.entries.filter(({ summary, error }) => summary ?? isDamage(error));
    const known = new Map(settled.map((entry) => [keyOf(entry.log), entry]));
    const found = await concurrently(logs, async (log) => known.get(keyOf(log)) ?? this.readEntry(log));
    const entries = found.filter((entry) => !isStarting(now, entry));
    for (const entry of entries) {
      entry.run = entry.summary && { ...entry.summary, outcome: outcomeAt(now, entry.summary) };
    }
    this.entries = entries.sort((a, b) => (b.run?.started ?? 0) - (a.run?.started ?? 0));
    this.listedAt = Date.now();
    const unread = entries.filter(({ run }) => !run);
    return {
      runs: entries.flatMap(({ run }) => run ?? []),
      problems: [
        ...unread.map(({ error }) => ({ isDamage: isDamage(error), message: messageOf(error) })),
        ...problems.map((message) => ({ isDamage: false, message })),
      ],
    };
  }

  private async readEntry(log: LogFiles): Promise<Entry> {
    try {
      return { log, summary: await summarize(this.files, log) };
    } catch (error) {
      // A silent server would take as long again for each of the other logs.
      if (isUnanswered(error)) throw error;
      return { log, error };
    }
  }

  private replayOnce(log: LogFiles, { outcome }: ApplicationAttempt): Promise<StatusStore> {
    const key = `${keyOf(log)} ${outcome}`;
    const replaying = this.replays.get(key) ?? replay(this.files, log, outcome);
    replaying.catch(() => this.replays.delete(key));
    this.replays.delete(key);
    this.replays.set(key, replaying);
    if (this.replays.size > MAX_REPLAYS_KEPT) this.replays.delete(this.replays.keys().next().value!);
    return replaying;
  }
}
