import { existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { noteUncaughtError } from '../../runtime/driver/application/program-outcome.js';
import { OWN_CODE } from './own-package.js';

const TERMINATION_LOG = '/dev/termination-log';
const MAX_CAUSES = 8;
const FRAME = /^\s+at /;
const OWN_LIBRARIES = ['commander', '@aws-sdk', '@smithy'].map((name) => `/node_modules/${name}/`);
const FOREIGN_PLACES = ['node:', OWN_CODE.href, fileURLToPath(OWN_CODE), ...OWN_LIBRARIES, '[shell]:'];

/** Describes an error and its causes. Stack frames of Node and Brazier are left out. */
export function describeFailure(thrown: unknown): string {
  let description = describeOne(thrown);
  let cause = causeOf(thrown);
  for (let depth = 1; cause !== undefined && depth < MAX_CAUSES; depth++) {
    if (!addsNothing(cause, description)) description += `\nCaused by: ${describeOne(cause)}`;
    cause = causeOf(cause);
  }
  return description;
}

function causeOf(error: unknown): unknown {
  return error instanceof Error ? error.cause : undefined;
}

/** The error of a failed job quotes its cause, which is worth printing again only if it has frames to show. */
function addsNothing(cause: unknown, description: string): boolean {
  if (!(cause instanceof Error) || describeOne(cause) !== headingOf(cause)) return false;
  const facts = [cause.name, codeOf(cause) ?? '', cause.message];
  return facts.every((fact) => description.includes(fact));
}

function codeOf(error: Error): string | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' ? code : undefined;
}

function headingOf(error: Error): string {
  const code = codeOf(error);
  return `${error.name}${code === undefined ? '' : ` [${code}]`}: ${error.message}`;
}

function describeOne(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : inspect(error);
  const members = error instanceof AggregateError ? error.errors.map((member) => `  - ${describeOne(member)}`) : [];
  const lines = String(error.stack).replace(error.message, '').split('\n');
  const frames = lines.filter((line) => FRAME.test(line) && (process.env.BRAZIER_FULL_STACKS || isUsersFrame(line)));
  // Node puts the place of an import that cannot be linked above the heading.
  const place = error instanceof SyntaxError && /:\d+$/.test(lines[0]) ? [`    at ${lines[0]}`] : [];
  return [headingOf(error), ...members, ...place, ...frames].join('\n');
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
