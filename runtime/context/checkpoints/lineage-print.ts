import { createHash, type Hash } from 'node:crypto';
import type { Fingerprint } from '../../checkpoint/format.js';
import type { Captured } from '../../closure/captured.js';
import { fingerprintOf } from '../../closure/fingerprint.js';
import { determinismOf } from '../../plan/determinism.js';
import type { Determinism, PlanNode } from '../../plan/node.js';

/** What tells whether another run of the program would compute the same. */
export interface LineagePrint {
  fingerprint: Fingerprint;
  /** In another run. A checkpoint makes its node determinate only within this one. */
  determinism: Determinism;
}

/** They differ between runs that compute the same. */
const IGNORED_KEYS = new Set(['site', 'shuffleId', 'parent']);

/** A node keeps its print when its lineage is cut. */
const prints = new WeakMap<PlanNode, LineagePrint>();
const vouched = new WeakMap<PlanNode, { word: string; determinism?: Determinism }>();

export function printOf(last: PlanNode): LineagePrint {
  const stack = [last];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (prints.has(node)) continue;
    const unprinted = node.dependencies.map(({ parent }) => parent).filter((parent) => !prints.has(parent));
    if (unprinted.length === 0) prints.set(node, printFromParents(node));
    else for (const each of [node, ...unprinted]) stack.push(each);
  }
  return prints.get(last)!;
}

/** To the node's children, the user's word stands for its lineage. `determinism` is given if that was never planned. */
export function vouchFor(node: PlanNode, word: string, determinism: Determinism | undefined): void {
  vouched.set(node, { word, determinism });
}

function printForChildren(node: PlanNode): LineagePrint {
  const print = prints.get(node)!;
  const { word, determinism = print.determinism } = vouched.get(node) ?? {};
  if (word === undefined) return print;
  return { fingerprint: { plan: String(node.numPartitions), code: '', input: word }, determinism };
}

function printFromParents(node: PlanNode): LineagePrint {
  const [plan, code, input] = [createHash('sha256'), createHash('sha256'), createHash('sha256')];
  const dependencies = node.dependencies.map((dependency) => {
    const { fingerprint, determinism } = printForChildren(dependency.parent);
    plan.update(fingerprint.plan);
    code.update(fingerprint.code);
    input.update(fingerprint.input);
    return { ...dependency, parent: { ...dependency.parent, determinism } };
  });
  feed([node.operation, node.numPartitions, node.dependencies], plan, code);
  feed(node.splits, input, code);
  return {
    fingerprint: { plan: plan.digest('hex'), code: code.digest('hex'), input: input.digest('hex') },
    determinism: determinismOf(node.operation, dependencies, node.orderSensitive ?? false),
  };
}

/** Plain data goes into `data`, and the captured functions within it into `code`. */
function feed(value: unknown, data: Hash, code: Hash): void {
  if (typeof value !== 'object' || value === null) {
    data.update(`${typeof value}:${JSON.stringify(String(value))}`);
  } else if (ArrayBuffer.isView(value)) {
    data.update(`bytes:${value.byteLength}:`).update(value as Uint8Array);
  } else if ('codeId' in value && 'bytes' in value) {
    code.update(fingerprintOf(value as Captured));
  } else if (Symbol.iterator in value) {
    data.update('[');
    for (const item of value as Iterable<unknown>) feed(item, data, code);
    data.update(']');
  } else {
    const keys = Object.keys(value).filter((key) => !IGNORED_KEYS.has(key));
    const entries = keys.sort().map((key) => [key, Reflect.get(value, key)]);
    feed(
      entries.filter(([, part]) => part !== undefined),
      data,
      code,
    );
  }
}
