import { determinismOf } from '../../shared/plan/determinism.js';
import type { Determinism, PlanNode } from '../../shared/plan/node.js';
import type { ProcessRead } from '../../shared/program/process-reads.js';
import { PlanHasher, type Hashes } from './plan-hasher.js';
import { dependsOnWhatVersion1Missed } from './version-1.js';

/** This tells whether another run of the program would compute the same records for a node. */
interface LineageFingerprint {
  hashes: Hashes;
  /** The lineage's functions read these variables and arguments. */
  reads: Set<ProcessRead>;
  /** This is set if the records depend on an option or an order that version 1 of the fingerprint did not cover. */
  dependsOnWhatVersion1Missed: boolean;
  /** This is what a rerun gives in another run. A checkpoint makes its node determinate only within this one. */
  determinism: Determinism;
}

/** A node keeps its fingerprint when its lineage is cut. */
const fingerprints = new WeakMap<PlanNode, LineageFingerprint>();
const versions = new WeakMap<PlanNode, { nameAndVersion: string; determinism?: Determinism }>();

/** It uses a stack of its own, since a lineage may be thousands of nodes deep. */
export function lineageFingerprintOf(last: PlanNode): LineageFingerprint {
  const stack = [last];
  while (stack.length > 0) {
    const node = stack.pop()!;
    if (fingerprints.has(node)) continue;
    const waitingFor = node.dependencies.map(({ parent }) => parent).filter((parent) => !fingerprints.has(parent));
    if (waitingFor.length === 0) fingerprints.set(node, fingerprintFromParents(node));
    else for (const each of [node, ...waitingFor]) stack.push(each);
  }
  return fingerprints.get(last)!;
}

/**
 * Makes a checkpoint's name and version stand for its lineage in the fingerprints of its children. `determinism` is
 * given if that lineage was never planned.
 */
export function useVersionAsFingerprint(
  node: PlanNode,
  nameAndVersion: string,
  determinism: Determinism | undefined,
): void {
  versions.set(node, { nameAndVersion, determinism });
}

function fingerprintSeenByChildren(node: PlanNode): LineageFingerprint {
  const own = fingerprints.get(node)!;
  const version = versions.get(node);
  if (!version) return own;
  return {
    hashes: { plan: String(node.numPartitions), code: '', input: version.nameAndVersion, options: '' },
    reads: new Set(),
    dependsOnWhatVersion1Missed: false,
    determinism: version.determinism ?? own.determinism,
  };
}

function fingerprintFromParents(node: PlanNode): LineageFingerprint {
  const parents = node.dependencies.map(({ parent }) => fingerprintSeenByChildren(parent));
  const hasher = new PlanHasher();
  for (const { hashes } of parents) hasher.addParent(hashes);
  // The ids of shuffles differ between runs that compute the same.
  const shapes = node.dependencies.map((dependency) => ({ ...dependency, parent: undefined, shuffleId: undefined }));
  hasher.add('plan', [node.operation, node.numPartitions, shapes]);
  hasher.add('input', node.splits);
  const dependenciesInAnotherRun = node.dependencies.map((dependency, index) => ({
    ...dependency,
    parent: { ...dependency.parent, determinism: parents[index].determinism },
  }));
  return {
    hashes: hasher.digest(),
    reads: new Set([...hasher.reads, ...parents.flatMap(({ reads }) => [...reads])]),
    dependsOnWhatVersion1Missed:
      dependsOnWhatVersion1Missed(node) || parents.some((parent) => parent.dependsOnWhatVersion1Missed),
    determinism: determinismOf(node.operation, dependenciesInAnotherRun, node.orderSensitive ?? false),
  };
}
