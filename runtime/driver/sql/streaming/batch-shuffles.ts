// A shuffle is usually freed when the garbage collector finds its RDD. A stream knows sooner: when its batch ends.
import { lineageOf, type PlanNode } from '../../../shared/plan/node.js';
import type { Engine } from '../../engine/engine.js';
import type { JobSpec } from '../../jobs/job.js';

/** Runs a batch, and then frees the shuffles that only its jobs could read. */
export async function freeingShuffles(
  engine: Engine,
  isOwn: (job: JobSpec) => boolean,
  runBatch: () => Promise<void>,
): Promise<void> {
  const firstNodeId = engine.newNodeId();
  const lastNodes: PlanNode[] = [];
  const running = new Set<Promise<unknown>>();
  const listener = (job: JobSpec, result: Promise<unknown>) => {
    if (!isOwn(job)) return;
    lastNodes.push(job.node);
    running.add(result);
    const forget = () => running.delete(result);
    result.then(forget, forget);
  };
  engine.jobListeners.add(listener);
  try {
    await runBatch();
  } finally {
    engine.jobListeners.delete(listener);
    // A job that foreachBatch has not awaited may still read them.
    if (running.size === 0) {
      for (const id of shufflesToFree(lastNodes, firstNodeId)) engine.driver.freeShuffle(id);
    }
  }
}

/** A node that is older than the batch, or is cached, may be used again. It keeps all that it is computed from. */
function shufflesToFree(lastNodes: PlanNode[], firstNodeId: number): number[] {
  const nodes = lastNodes.flatMap((node) => [...lineageOf(node)]);
  const lasting = nodes.filter(({ id, storageLevel }) => id < firstNodeId || storageLevel !== 'NONE');
  const kept = shufflesOf([...new Set(lasting)].flatMap((node) => [...lineageOf(node)]));
  return [...shufflesOf(nodes)].filter((shuffleId) => !kept.has(shuffleId));
}

function shufflesOf(nodes: PlanNode[]): Set<number> {
  const dependencies = nodes.flatMap((node) => node.dependencies);
  return new Set(dependencies.flatMap((each) => (each.kind === 'shuffle' ? [each.shuffleId] : [])));
}
