import type { Profiler } from 'node:inspector';
import type { CallNode } from '../../../shared/profiles/call-tree.js';

const ROOT_ID = 1;

/** Writes a call tree as Chrome's DevTools read it. The order of the samples is lost, so each call gets one long one. */
export function cpuprofileOf(calls: CallNode[]): Profiler.Profile {
  const nodeOf = (id: number, functionName: string, url = '', line = 0) => ({
    id,
    callFrame: { functionName, scriptId: '0', url, lineNumber: line - 1, columnNumber: line > 0 ? 0 : -1 },
    children: [] as number[],
  });
  const nodes = [nodeOf(ROOT_ID, '(root)')];
  for (const { name, file, line, caller } of calls) {
    const id = ROOT_ID + nodes.length;
    nodes[caller + 1].children.push(id);
    nodes.push(nodeOf(id, name, file, line));
  }
  const samples: number[] = [];
  // Viewers give a sample the time until the next one.
  const timeDeltas = [0];
  // In this order, the calls of one caller stand side by side in a flame chart.
  const toVisit = nodes[0].children.toReversed();
  for (let id = toVisit.pop(); id !== undefined; id = toVisit.pop()) {
    toVisit.push(...nodes[id - ROOT_ID].children.toReversed());
    const { selfTime } = calls[id - ROOT_ID - 1];
    if (selfTime === 0) continue;
    samples.push(id);
    timeDeltas.push(selfTime);
  }
  samples.push(samples.at(-1) ?? ROOT_ID);
  return { nodes, startTime: 0, endTime: timeDeltas.reduce((sum, delta) => sum + delta), samples, timeDeltas };
}
