// This puts together the fingerprint that a named checkpoint stores. docs/fault-tolerance.md says what it covers.
import { createHash } from 'node:crypto';
import { FINGERPRINT_VERSION, type Fingerprint } from '../../shared/checkpoint/format.js';
import type { CallSite } from '../../shared/closure/call-site.js';
import { capture } from '../../shared/closure/capture.js';
import type { Captured } from '../../shared/closure/captured.js';
import { fingerprintOf } from '../../shared/closure/fingerprint.js';
import type { Determinism, PlanNode } from '../../shared/plan/node.js';
import type { JobRunner } from '../jobs/job.js';
import type { CheckpointTarget } from './checkpoint.js';
import { environmentFingerprintOf, readsVariables, type ProcessValues } from './environment.js';
import type { InheritedJobOptions } from './job-runner.js';
import { lineageFingerprintOf } from './lineage-fingerprint.js';
import { processReadsOf } from './plan-hasher.js';

export interface CheckpointFingerprint {
  fingerprint: Fingerprint;
  determinism: Determinism;
  /** This is set if a stored fingerprint of version 1 cannot prove that its records are the same. */
  dependsOnWhatVersion1Missed: boolean;
  /** The functions read these variables, which the fingerprint leaves out. */
  secrets: string[];
  /** This is set if a function passes `process.env` on or computes a name, so that all variables count. */
  readsAllVariables: boolean;
}

/** `setups` are the functions of `sc.setup`. `variablesInTasks` is called only if some function reads a variable. */
export async function checkpointFingerprintOf(
  node: PlanNode,
  setups: Captured[],
  variablesInTasks: () => Promise<ProcessValues['variables']>,
): Promise<CheckpointFingerprint> {
  const lineage = lineageFingerprintOf(node);
  const reads = new Set([...lineage.reads, ...setups.flatMap(processReadsOf)]);
  const variables = readsVariables(reads) ? await variablesInTasks() : [];
  const environment = environmentFingerprintOf(reads, { argv: process.argv, variables });
  const code = codeWithSetups(lineage.hashes.code, setups);
  return {
    fingerprint: { version: FINGERPRINT_VERSION, ...lineage.hashes, code, environment: environment.hash },
    determinism: lineage.determinism,
    dependsOnWhatVersion1Missed: lineage.dependsOnWhatVersion1Missed || environment.hash !== undefined,
    secrets: environment.secrets,
    readsAllVariables: reads.has('env'),
  };
}

/** Runs one task to ask, since an executor may have variables of its own, which the driver does not see. */
export async function askTaskForVariables(
  target: CheckpointTarget,
  jobs: JobRunner,
  job: InheritedJobOptions & { site: CallSite },
): Promise<ProcessValues['variables']> {
  const f = capture(() => Object.entries(process.env), job.site);
  const node = target.helperNode([], { operation: { kind: 'partitions', f }, numPartitions: 1 });
  const [variables] = await jobs.run({ ...job, node, partitions: [0], action: 'fingerprint' });
  return variables as ProcessValues['variables'];
}

function codeWithSetups(code: string, setups: Captured[]): string {
  if (setups.length === 0) return code;
  return createHash('sha256')
    .update([code, ...setups.map(fingerprintOf)].join())
    .digest('hex');
}
