// These functions turn errors into text of a bounded length, for the status store to keep.
import type { ErrorReport } from '../../../shared/errors.js';
import { hideSecrets } from '../../../shared/log/secrets.js';

const BRAZIER_FRAME = /\n +at (.*\/dist\/(runtime|cli)\/|.*\bnode:internal\/|.*\/node_modules\/commander\/).*/g;
const MAX_TRACE_LENGTH = 8192;
const MAX_SUMMARY_LENGTH = 1000;

/** Shortens a text. The start is copied, since a slice alone would keep the whole text alive. */
export function truncate(text: string, length = MAX_TRACE_LENGTH): string {
  if (text.length <= length) return text;
  // A URL that is cut before its `@` could no longer be seen to hold a password.
  return `${structuredClone(hideSecrets(text).slice(0, length))}…`;
}

/** Returns the stack traces of an error and its causes, without the frames of Brazier and Node. */
export function traceOf(error: ErrorReport): string {
  const traces = [];
  for (let cause: ErrorReport | undefined = error; cause; cause = cause.cause) {
    const { name, message } = cause;
    const stack = (cause.stack ?? '').replace(BRAZIER_FRAME, '');
    const hasMessage = stack !== '' && stack.includes(message);
    traces.push(hasMessage ? stack : `${name}: ${message}\n${stack}`.trim());
  }
  return truncate(traces.join('\nCaused by: '));
}

/** An error is kept as this text. */
export interface ErrorText {
  summary: string;
  trace: string;
}

export function errorTextOf(error: ErrorReport): ErrorText {
  return { summary: summaryOf(error), trace: traceOf(error) };
}

export function summaryOf({ name, message }: ErrorReport): string {
  return truncate(name === 'BrazierError' ? message : `${name}: ${message}`, MAX_SUMMARY_LENGTH);
}
