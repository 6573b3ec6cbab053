// Finds the uses of a memo that would give a record the result of another call.
import { formatSite, type CallSite } from '../../shared/closure/call-site.js';
import { lineageOf, type PlanNode } from '../../shared/plan/node.js';
import type { Operation } from '../../shared/plan/operation.js';
import { invalidArgument } from '../arguments.js';
import type { Engine } from '../engine/engine.js';

interface MemoUse {
  name: string;
  folder: string;
  /** This is the source text of the function whose results the memo stores. */
  source: string;
  site: CallSite;
}

const firstUses = new WeakMap<Engine, Map<string, MemoUse>>();
const memoOperations = new WeakSet<Operation>();

/** Sharing a memo is right only if both functions give the same results, which Brazier cannot tell. */
export function warnIfMemoIsShared(engine: Engine, use: MemoUse): void {
  const usesByFolder = firstUses.get(engine) ?? new Map<string, MemoUse>();
  firstUses.set(engine, usesByFolder);
  const first = usesByFolder.get(use.folder) ?? use;
  usesByFolder.set(use.folder, first);
  if (first.source === use.source) return;
  const functions = `The functions at ${formatSite(first.site)} and ${formatSite(use.site)}`;
  const problem = `${functions} share the memo ${JSON.stringify(use.name)}, so each gets results of the other.`;
  const advice = 'Unless they give the same results, give each a name or a version of its own.';
  engine.driver.backend.warnOnce(`shared memo ${use.folder}`, `${problem} ${advice}`);
}

/** Notes that the operation makes calls through a memo, and so gives their results in no fixed order. */
export function markAsMemo(operation: Operation): void {
  memoOperations.add(operation);
}

/** Positions agree only if both sides read one cached copy of a memo's results. */
export function refuseZipOfMemoResults(left: PlanNode, right: PlanNode): void {
  const [ofLeft, ofRight] = [left, right].map((side) => lineageOf(side, hasOwnOrder));
  const isSharedCache = (node: PlanNode) => node.storageLevel !== 'NONE' && ofLeft.has(node) && ofRight.has(node);
  const fixesOrder = (node: PlanNode) => hasOwnOrder(node) || isSharedCache(node);
  const ancestors = [left, right].flatMap((side) => [...lineageOf(side, fixesOrder)]);
  const memo = ancestors.find((node) => memoOperations.has(node.operation));
  if (!memo) return;
  const culprit = `the memo of ${memo.operator} at ${formatSite(memo.site)}`;
  const advice = "Put each record's key in its result, and use join.";
  throw invalidArgument(`zip pairs records by position, but ${culprit} reorders them. ${advice}`);
}

function hasOwnOrder({ operation, dependencies }: PlanNode): boolean {
  return operation.kind === 'sort' || dependencies.some(({ kind }) => kind === 'shuffle');
}
