// This is the part of a fingerprint that covers the variables and the arguments which the lineage's functions read.
import { createHash } from 'node:crypto';
import type { ProcessRead } from '../../shared/program/process-reads.js';

export interface ProcessValues {
  argv: string[];
  variables: [name: string, value: string | undefined][];
}

interface EnvironmentFingerprint {
  /** This is absent if nothing that counts is read. */
  hash?: string;
  /** These variables are read and left out. */
  secrets: string[];
}

/** A new key for a service gives the same records, and must not discard work that was paid for. */
const SECRET = /(API_KEY|_TOKEN|SECRET|SECRET_ACCESS_KEY|PASSWORD)$/;
/** A shell, a launcher or Kubernetes sets these anew for each process. They count only where a function names them. */
const SET_FOR_EACH_PROCESS = /^(_|HOSTNAME|OLDPWD|SHLVL|(BRAZIER|KUBERNETES|SSH|npm)_.*)$/;

export function readsVariables(reads: Set<ProcessRead>): boolean {
  return [...reads].some((read) => read.startsWith('env'));
}

export function environmentFingerprintOf(
  reads: Set<ProcessRead>,
  { argv, variables }: ProcessValues,
): EnvironmentFingerprint {
  const values = new Map(variables);
  const named = membersRead(reads, 'env');
  const unnamed = reads.has('env') ? [...values.keys()].filter((name) => !SET_FOR_EACH_PROCESS.test(name)) : [];
  const names = [...new Set([...named, ...unnamed])].sort();
  const covered: unknown[] = names.filter((name) => !SECRET.test(name)).map((name) => [name, values.get(name)]);
  for (const index of membersRead(reads, 'argv')) covered.push([Number(index), argv[Number(index)]]);
  // The first two arguments are the paths of Node and of the program, which may differ between runs.
  if (reads.has('argv')) covered.push(argv.slice(2));
  return {
    hash: covered.length === 0 ? undefined : createHash('sha256').update(JSON.stringify(covered)).digest('hex'),
    secrets: names.filter((name) => SECRET.test(name)),
  };
}

function membersRead(reads: Set<ProcessRead>, list: 'env' | 'argv'): string[] {
  const members = [...reads].filter((read) => read.startsWith(`${list}.`));
  return members.map((read) => read.slice(list.length + 1)).sort();
}
