// A container that leaves no message gets the end of its log as one, where Brazier's routine records explain nothing.

const ROUTINE_RECORD = /^\{"level":"(debug|info)","time":"[^"]*","application":/;
/** Kubernetes keeps a fixed number of bytes, so the first line may be the end of a record. */
const END_OF_RECORD = /^(?!\{"level":).*"\}\n(?=\{"level":)/;

export function withoutRoutineRecords(log = ''): string {
  const lines = log.replace(END_OF_RECORD, '').split('\n');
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
