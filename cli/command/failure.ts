import { existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { noteUncaughtError } from '../../runtime/driver/application/program-outcome.js';
import { OWN_CODE } from './own-package.js';

const TERMINATION_LOG = '/dev/termination-log';
const MAX_CAUSES = 8;
const FRAME = /^\s+at /;
const FOREIGN_PLACES = ['node:', OWN_CODE.href, fileURLToPath(OWN_CODE), '/node_modules/commander/', '[shell]:'];

/** Describes an error and its causes. Stack frames of Node and Brazier are left out. */
export function describeFailure(thrown: unknown): string {
  const parts: string[] = [];
  let cause = thrown;
  do {
    parts.push(describeOne(cause));
    cause = cause instanceof Error ? cause.cause : undefined;
  } while (cause !== undefined && parts.length < MAX_CAUSES);
  return parts.join('\nCaused by: ');
}

function describeOne(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : inspect(error);
  const { code } = error as { code?: unknown };
  const heading = `${error.name}${typeof code === 'string' ? ` [${code}]` : ''}: ${error.message}`;
  const members = error instanceof AggregateError ? error.errors.map((member) => `  - ${describeOne(member)}`) : [];
  const lines = String(error.stack).replace(error.message, '').split('\n');
  const frames = lines.filter((line) => FRAME.test(line) && (process.env.BRAZIER_FULL_STACKS || isUsersFrame(line)));
  // Node puts the place of an import that cannot be linked above the heading.
  const place = error instanceof SyntaxError && /:\d+$/.test(lines[0]) ? [`    at ${lines[0]}`] : [];
  return [heading, ...members, ...place, ...frames].join('\n');
}

function isUsersFrame(frame: string): boolean {
  return /:\d+/.test(frame) && !FOREIGN_PLACES.some((place) => frame.includes(place));
}

export function exitWithFailure(thrown: unknown): never {
  const description = describeFailure(thrown);
  console.error(description);
  // Kubernetes keeps this with the pod, and the operator shows it in the application's status.
  if (process.env.BRAZIER_PROGRAM && existsSync(TERMINATION_LOG))
    writeFileSync(TERMINATION_LOG, description.slice(0, 1500));
  noteUncaughtError(thrown);
  process.exit(1);
}
