import { createRequire } from 'node:module';
import type pino from 'pino';
import type { Settings } from '../settings/settings.js';

type Level = Settings['spark.log.level'];
type Fields = Record<string, unknown>;

const LEVELS: Level[] = ['debug', 'info', 'warn', 'error', 'off'];

let output: pino.Logger | undefined;

// Most runs log nothing, so pino is loaded with the first line.
function openOutput(): pino.Logger {
  const create = createRequire(import.meta.url)('pino') as typeof pino;
  return create({ level: 'debug', base: null }, process.stderr);
}

/** Writes to standard error, with its tags on every line. */
export class Logger {
  constructor(
    private readonly level: Level,
    private readonly tags: Fields = {},
  ) {}

  child(tags: Fields): Logger {
    return new Logger(this.level, { ...this.tags, ...tags });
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

  private write(level: Exclude<Level, 'off'>, message: string, fields?: Fields): void {
    if (LEVELS.indexOf(level) < LEVELS.indexOf(this.level)) return;
    output ??= openOutput();
    output[level]({ ...this.tags, ...fields }, message);
  }
}
