import { createRequire } from 'node:module';
import type pino from 'pino';
import { ENV } from '../settings/environment.js';
import type { Settings } from '../settings/settings.js';
import { readableLine } from './readable.js';
import { hideSecrets } from './secrets.js';

type Level = Settings['spark.log.level'];
type LineLevel = Exclude<Level, 'off'>;
type Fields = Record<string, unknown>;

const LEVELS: Level[] = ['debug', 'info', 'warn', 'error', 'off'];

type Stream = 'stdout' | 'stderr';

const jsonLoggers: Partial<Record<Stream, pino.Logger>> = {};

function jsonLogger(stream: Stream): pino.Logger {
  // Most runs log nothing, so pino is loaded with the first line.
  const create = createRequire(import.meta.url)('pino') as typeof pino;
  const formatters = { level: (label: string) => ({ level: label }) };
  const options = { level: 'debug', base: null, formatters, timestamp: create.stdTimeFunctions.isoTime };
  return create(options, { write: (line) => void process[stream].write(line) });
}

function writeJson(level: LineLevel, message: string, fields: Fields, stream: Stream = 'stderr'): void {
  jsonLoggers[stream] ??= jsonLogger(stream);
  jsonLoggers[stream][level](fields, message);
}

function writeReadable(level: LineLevel, message: string, fields: Fields): void {
  const coloured = process.stderr.isTTY && process.stderr.hasColors();
  // Whoever reads a terminal knows which application they started.
  const application = String(fields.application).startsWith('local-') ? undefined : fields.application;
  process.stderr.write(
    `${readableLine({ ...fields, application, level, time: Date.now(), msg: message }, coloured)}\n`,
  );
}

/** Writes to standard error, with its tags on every line: JSON in a pod, and readable text elsewhere. */
export class Logger {
  constructor(
    private readonly level: Level,
    private readonly tags: Fields = {},
  ) {}

  /** Tells whether the output goes to a log collector, as in a pod, and not to a person. */
  get isCollected(): boolean {
    return Boolean(process.env.KUBERNETES_SERVICE_HOST ?? process.env[ENV.host]) && !process.stderr.isTTY;
  }

  child(tags: Fields): Logger {
    return new Logger(this.level, { ...this.tags, ...tags });
  }

  writes(level: LineLevel): boolean {
    return LEVELS.indexOf(level) >= LEVELS.indexOf(this.level);
  }

  debug(message: string, fields?: Fields): void {
    this.write('debug', message, fields);
  }

  info(message: string, fields?: Fields): void {
    this.write('info', message, fields);
  }

  warn(message: string, fields?: Fields): void {
    this.write('warn', message, fields);
  }

  error(message: string, fields?: Fields): void {
    this.write('error', message, fields);
  }

  /** Writes what the user's code printed, whatever the level. Where logs are collected, it becomes a JSON record. */
  output(stream: Stream, text: string, fields: Fields = {}): void {
    if (this.isCollected) writeJson('info', text.replace(/\n$/, ''), { ...this.tags, ...fields, stream }, stream);
    else process[stream].write(text);
  }

  private write(level: LineLevel, message: string, fields?: Fields): void {
    if (!this.writes(level)) return;
    const write = this.isCollected ? writeJson : writeReadable;
    const tags = Object.entries({ ...this.tags, ...fields });
    const hidden = tags.map(([name, value]) => [name, typeof value === 'string' ? hideSecrets(value) : value]);
    write(level, hideSecrets(message), Object.fromEntries(hidden) as Fields);
  }
}
