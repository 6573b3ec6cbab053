interface LogRecord {
  level: string;
  /** The time is in milliseconds since the epoch, or in ISO 8601. */
  time: number | string;
  msg: string;
  [tag: string]: unknown;
}

const COLOURS: Record<string, 'gray' | 'cyan' | 'yellow' | 'red' | undefined> = {
  debug: 'gray',
  info: 'cyan',
  warn: 'yellow',
  error: 'red',
};

/** Formats a record for a person to read: `14:02:11 WARN  Lost executor 2. executor=2`. */
export function readableLine({ level, time, msg, ...tags }: LogRecord, coloured = false): string {
  const { inspect, styleText } = process.getBuiltinModule('node:util');
  const paint = (colour: (typeof COLOURS)[string], text: string) =>
    coloured && colour ? styleText(colour, text, { validateStream: false }) : text;
  const textOf = (value: unknown) => (typeof value === 'string' ? value : inspect(value, { breakLength: Infinity }));
  const parts = [
    paint('gray', new Date(time).toTimeString().slice(0, 8)),
    paint(COLOURS[level], level.toUpperCase().padEnd(5)),
    plainText(msg),
    ...Object.entries(tags)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => paint('gray', plainText(`${name}=${textOf(value)}`))),
  ];
  return parts.join(' ');
}

/** Escapes control characters, since a user's data must not move the cursor or pass for a log line of its own. */
function plainText(text: string): string {
  return text.replace(/\r?\n/g, '\n  ').replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}
