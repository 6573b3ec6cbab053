// Turns one of V8's profiles into a call tree that names the lines of the user's files.
import type { Profiler, Runtime } from 'node:inspector';
import { basename, sep } from 'node:path';
import { originalPlaceOf, originOfUniqueLine } from '../../shared/closure/original-lines.js';
import { nameOfFunctionAt } from '../../shared/closure/revived.js';
import {
  CallTree,
  IDLE,
  NO_CALLER,
  WAITING,
  type CallNode,
  type Frame,
  type Owner,
} from '../../shared/profiles/call-tree.js';
import { RUNTIME_FOLDER } from '../../shared/program/files.js';

const WAITING_FRAME: Frame = { name: WAITING, file: '', line: 0, owner: 'node' };
/** A slot blocks in these methods, for its I/O thread or for DuckDB. */
const BLOCKING_METHODS = new Set(['wait blocking-client.js', 'nextMessage database-client.js']);
const FUSED_LOOP = 'fusedLoop';

/** `taskTime` is how many microseconds of the profile lay within tasks. */
export function callsOf({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile, taskTime: number): CallNode[] {
  const selfTimes = new Map<number, number>();
  // The first sample is taken at the start, and shows only the profiler.
  for (let index = 1; index < samples.length; index++) {
    selfTimes.set(samples[index], (selfTimes.get(samples[index]) ?? 0) + Math.max(0, timeDeltas[index]));
  }
  const tree = new CallTree();
  const callers = new Map<number, number>();
  let idleTime = 0;
  let busyTime = 0;
  // V8 lists the root first, and each node before its children.
  for (const node of nodes.slice(1)) {
    const { id, callFrame, children = [] } = node;
    const selfTime = selfTimes.get(id) ?? 0;
    if (callFrame.functionName === IDLE) {
      idleTime += selfTime;
      continue;
    }
    busyTime += selfTime;
    const inlined = inlinedIn(node, selfTime);
    const inlinedTime = inlined.reduce((sum, { time }) => sum + time, 0);
    const index = tree.add(callers.get(id) ?? NO_CALLER, frameOf(callFrame), selfTime - inlinedTime);
    for (const { frame, time } of inlined) tree.add(index, frame, time);
    for (const child of children) callers.set(child, index);
  }
  // A slot is also idle between its tasks, and that time is no part of the stage.
  const awaitedTime = Math.min(idleTime, Math.round(taskTime - busyTime));
  if (awaitedTime > 0) tree.add(NO_CALLER, WAITING_FRAME, awaitedTime);
  return tree.nodes;
}

/** V8 gives the samples of an inlined function to the function that holds it, so they are told apart by their lines. */
function inlinedIn({ callFrame, positionTicks = [], hitCount = 0 }: Profiler.ProfileNode, selfTime: number) {
  const own = originOfUniqueLine(callFrame.lineNumber + 1);
  return positionTicks.flatMap(({ line, ticks }) => {
    const origin = originOfUniqueLine(line);
    if (!origin || origin === own) return [];
    const frame: Frame = {
      name: nameOfFunctionAt(origin),
      file: origin.file,
      line: origin.line,
      owner: ownerOf(origin.file),
    };
    return [{ frame, time: Math.floor((selfTime * ticks) / Math.max(ticks, hitCount)) }];
  });
}

function frameOf({ functionName, url, lineNumber, columnNumber }: Runtime.CallFrame): Frame {
  if (url === '') {
    return { name: functionName, file: '', line: 0, owner: functionName === FUSED_LOOP ? 'brazier' : 'node' };
  }
  const { file, line } = originalPlaceOf(url, lineNumber + 1, columnNumber + 1);
  const owner = ownerOf(file);
  if (owner === 'brazier' && BLOCKING_METHODS.has(`${functionName} ${basename(file)}`)) return WAITING_FRAME;
  return { name: functionName || nameOfFunctionAt({ file, line }), file, line, owner };
}

function ownerOf(file: string): Owner {
  if (file.startsWith('node:') || file.startsWith('wasm:')) return 'node';
  if (file.startsWith(RUNTIME_FOLDER)) return 'brazier';
  return file.includes(`${sep}node_modules${sep}`) ? 'package' : 'user';
}
