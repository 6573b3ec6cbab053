/**
 * Brazier throws errors of this class. The `code` is stable, and the message says what happened and what to do.
 *
 * @example
 * const error = await sc.parallelize([]).first().catch((thrown: unknown) => thrown);
 * error instanceof BrazierError && error.code; // => 'EMPTY_RDD'
 */
export class BrazierError extends Error {
  override name = 'BrazierError';

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A report is an error as plain data, so that it can cross a thread or a socket. */
export interface ErrorReport {
  name: string;
  message: string;
  stack?: string;
  code?: string;
  cause?: ErrorReport;
}

const MAX_CAUSES = 5;
const MAX_TEXT_LENGTH = 64 * 1024;

export function reportOf(thrown: unknown, causes = MAX_CAUSES): ErrorReport {
  if (!(thrown instanceof Error)) return { name: 'Error', message: messageOf(thrown) };
  const { code } = thrown as { code?: unknown };
  return {
    name: String(thrown.name),
    message: messageOf(thrown),
    stack: thrown.stack?.slice(0, MAX_TEXT_LENGTH),
    code: typeof code === 'string' ? code : undefined,
    cause: thrown.cause === undefined || causes === 0 ? undefined : reportOf(thrown.cause, causes - 1),
  };
}

/** Rebuilds the error that `reportOf` described. */
export function errorOf({ name, message, stack, code, cause }: ErrorReport): Error {
  const options = cause && { cause: errorOf(cause) };
  const error =
    name === 'BrazierError' && code ? new BrazierError(code, message, options) : new Error(message, options);
  return Object.assign(error, { name, stack: stack ?? `${name}: ${message}` }, code && { code });
}

export function messageOf(thrown: unknown): string {
  const message = thrown instanceof Error ? thrown.message : thrown;
  const text = typeof message === 'string' ? message : process.getBuiltinModule('node:util').inspect(message);
  return text.slice(0, MAX_TEXT_LENGTH);
}

export function hasCode(thrown: unknown, code: string): boolean {
  return thrown instanceof Error && (thrown as { code?: unknown }).code === code;
}
