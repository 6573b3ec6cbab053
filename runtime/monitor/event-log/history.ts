import { dirname } from 'node:path';
import { messageOf } from '../../errors.js';
import type { Catalog, Run } from '../catalog.js';
import { groupBy } from '../group-by.js';
import type { StatusStore } from '../status/store.js';
import type { LogFolder } from './folder.js';
import { partNumberOf } from './format.js';
import { replay, summarize, type Log } from './replay.js';

const MAX_REPLAYS_KEPT = 4;
/** For so long, the requests for a known application share one listing of the folder. */
const LISTING_LIFE_MS = 2000;

export interface Survey {
  runs: Run[];
  /** One for each log that cannot be read. The others open all the same. */
  problems: string[];
}

interface Entry {
  log: Log;
  run: Run;
}

/** Changes whenever the log grows. */
function keyOf(log: Log): string {
  return `${log[0].path} ${log.length} ${log.reduce((sum, { size }) => sum + size, 0)}`;
}

/** The applications of a folder of event logs, which may still be written to. */
export class History implements Catalog {
  /** Newest first. */
  private entries: Entry[] = [];
  private listed = 0;
  private readonly replays = new Map<string, Promise<StatusStore>>();

  constructor(private readonly files: LogFolder) {}

  get folder(): string {
    return this.files.location;
  }

  async survey(): Promise<Survey> {
    const known = new Map(this.entries.map(({ log, run }) => [keyOf(log), run]));
    const parts = (await this.files.list()).filter(({ path }) => partNumberOf(path) !== undefined);
    parts.sort((a, b) => partNumberOf(a.path)! - partNumberOf(b.path)!);
    const entries: Entry[] = [];
    const problems: string[] = [];
    for (const log of groupBy(parts, ({ path }) => dirname(path)).values()) {
      try {
        entries.push({ log, run: known.get(keyOf(log)) ?? (await summarize(this.files, log)) });
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    this.entries = entries.sort((a, b) => b.run.started - a.run.started);
    this.listed = Date.now();
    return { runs: entries.map(({ run }) => run), problems };
  }

  async list(): Promise<Run[]> {
    return (await this.survey()).runs;
  }

  async open(applicationId: string, attempt?: number): Promise<StatusStore | undefined> {
    const find = () =>
      this.entries.find(({ run }) => run.applicationId === applicationId && run.attempt === (attempt ?? run.attempt));
    if (!find() || Date.now() - this.listed > LISTING_LIFE_MS) await this.survey();
    const entry = find();
    return entry && this.replayOnce(entry.log);
  }

  private replayOnce(log: Log): Promise<StatusStore> {
    const key = keyOf(log);
    const replaying = this.replays.get(key) ?? replay(this.files, log);
    replaying.catch(() => this.replays.delete(key));
    this.replays.delete(key);
    this.replays.set(key, replaying);
    if (this.replays.size > MAX_REPLAYS_KEPT) this.replays.delete(this.replays.keys().next().value!);
    return replaying;
  }
}
