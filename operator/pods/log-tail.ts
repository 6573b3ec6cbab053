// A container that leaves no message gets the end of its log as one, where Brazier's routine records explain nothing.

const ROUTINE_RECORD = /^\{"level":"(debug|info)","time":"[^"]*","application":/;
/** Kubernetes keeps this much of a log. The first line of a longer one may be the end of a record. */
const MAX_LOG_BYTES = 2048;
const END_OF_RECORD = /^(?!\{"level":).*"\}\n/;

export function withoutRoutineRecords(log = ''): string {
  const isCut = Buffer.byteLength(log) >= MAX_LOG_BYTES;
  const lines = (isCut ? log.replace(END_OF_RECORD, '') : log).split('\n');
  return lines.flatMap((line) => (ROUTINE_RECORD.test(line) ? printedTextOf(line) : line)).join('\n');
}

/** What a program prints in a task is logged as a record that names its stream. */
function printedTextOf(record: string): string[] {
  try {
    const { stream, msg } = JSON.parse(record) as { stream?: string; msg: string };
    return stream === undefined ? [] : [msg];
  } catch {
    return [record];
  }
}
