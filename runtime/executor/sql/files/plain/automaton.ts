// Checks that a block of bytes consists of well-formed records, and keeps the bytes that a query needs of them. It is
// a finite automaton that sees each byte once, and has no branch that depends on the data.
import { LF } from '../../../../shared/formats/input/lines.js';

export type State = number;

/** Every byte that has no transition leads here, and nothing leads away. */
export const FAILED: State = 0;
/** A record begins here, and its last byte must lead back here. */
export const START: State = 1;
export const MAX_STATES = 2 ** 15;
export const MAX_STEP_BACK = 128;

/** Only a very long record makes a block larger than this. */
const MAX_BLOCK_BYTES = 4 * 2 ** 20;
const STATE_BITS = 0xffff00;

/**
 * Packs a transition into a number. Every byte is written to the output, whose end then moves by `step`. So 1 keeps
 * the byte, 0 drops it, and a negative step also drops bytes that were kept before.
 */
export function transitionTo(state: State, step: number): number {
  return (step << 24) | (state << 8);
}

export function stateOf(transition: number): State {
  return (transition & STATE_BITS) >> 8;
}

export function withStepBack(transition: number, bytes: number): number {
  return transition === FAILED ? FAILED : transition - (bytes << 24);
}

// V8 makes the steps twice as fast when their arrays are constants. So all automata of a thread share these, of which
// only the pages in use take memory.
const table = new Int32Array(MAX_STATES * 256);
const input = new Uint8Array(MAX_BLOCK_BYTES);
const inputWords = new DataView(input.buffer);
const output = new Uint8Array(MAX_BLOCK_BYTES);
/** A lane is a part of the block. Its output begins at the offset at which its input does, and ends at this one. */
const outputEnds = new Int32Array(3);
let loadedTable: Int32Array | undefined;

export class Automaton {
  /** There are 256 transitions for each state. */
  constructor(private readonly transitions: Int32Array) {}

  /** Gives undefined if the block is not accepted. The result is valid until any automaton is called again. */
  filter(block: Buffer): Buffer | undefined {
    if (block.length > MAX_BLOCK_BYTES) return undefined;
    if (loadedTable !== this.transitions) table.set(this.transitions);
    loadedTable = this.transitions;
    input.set(block);
    // Thirds fail where one begins within a quoted cell, so after a failure the block is taken as one lane.
    return filterInThirds(block) ?? filterInOneLane(block);
  }
}

/** Each step must wait for the one before it, so three lanes take turns to keep the processor busy. */
function filterInThirds(block: Buffer): Buffer | undefined {
  const cuts = [1, 2].map((third) => block.indexOf(LF, Math.floor((block.length * third) / 3)) + 1 || block.length);
  const bounds = [0, ...cuts, block.length];
  const shortest = Math.min(...[0, 1, 2].map((lane) => bounds[lane + 1] - bounds[lane]));
  const done = shortest - (shortest % 4);
  const transitions = stepLanes(cuts[0], cuts[1], done);
  let length = 0;
  for (const [lane, transition] of transitions.entries()) {
    if (!finishLane(lane, transition, bounds[lane] + done, bounds[lane + 1])) return undefined;
    output.copyWithin(length, bounds[lane], outputEnds[lane]);
    length += outputEnds[lane] - bounds[lane];
  }
  return Buffer.from(output.buffer, 0, length);
}

function filterInOneLane(block: Buffer): Buffer | undefined {
  outputEnds[0] = 0;
  const isAccepted = finishLane(0, transitionTo(START, 0), 0, block.length);
  return isAccepted ? Buffer.from(output.buffer, 0, outputEnds[0]) : undefined;
}

/**
 * Takes so many bytes of each lane, and gives their last transitions. This is a measured hot loop, which is too long
 * for V8 to inline a function into. A store into the output keeps only the lowest byte of a number.
 */
function stepLanes(second: number, third: number, length: number): number[] {
  let a = transitionTo(START, 0) | 0;
  let b = a;
  let c = a;
  let endA = 0;
  let endB = second | 0;
  let endC = third | 0;
  for (let i = 0; i < length; i += 4) {
    const wordA = inputWords.getInt32(i, true);
    const wordB = inputWords.getInt32((second + i) | 0, true);
    const wordC = inputWords.getInt32((third + i) | 0, true);
    a = table[(a & STATE_BITS) | (wordA & 255)];
    output[endA] = wordA;
    endA = (endA + (a >> 24)) | 0;
    a = table[(a & STATE_BITS) | ((wordA >> 8) & 255)];
    output[endA] = wordA >> 8;
    endA = (endA + (a >> 24)) | 0;
    a = table[(a & STATE_BITS) | ((wordA >> 16) & 255)];
    output[endA] = wordA >> 16;
    endA = (endA + (a >> 24)) | 0;
    a = table[(a & STATE_BITS) | (wordA >>> 24)];
    output[endA] = wordA >> 24;
    endA = (endA + (a >> 24)) | 0;

    b = table[(b & STATE_BITS) | (wordB & 255)];
    output[endB] = wordB;
    endB = (endB + (b >> 24)) | 0;
    b = table[(b & STATE_BITS) | ((wordB >> 8) & 255)];
    output[endB] = wordB >> 8;
    endB = (endB + (b >> 24)) | 0;
    b = table[(b & STATE_BITS) | ((wordB >> 16) & 255)];
    output[endB] = wordB >> 16;
    endB = (endB + (b >> 24)) | 0;
    b = table[(b & STATE_BITS) | (wordB >>> 24)];
    output[endB] = wordB >> 24;
    endB = (endB + (b >> 24)) | 0;

    c = table[(c & STATE_BITS) | (wordC & 255)];
    output[endC] = wordC;
    endC = (endC + (c >> 24)) | 0;
    c = table[(c & STATE_BITS) | ((wordC >> 8) & 255)];
    output[endC] = wordC >> 8;
    endC = (endC + (c >> 24)) | 0;
    c = table[(c & STATE_BITS) | ((wordC >> 16) & 255)];
    output[endC] = wordC >> 16;
    endC = (endC + (c >> 24)) | 0;
    c = table[(c & STATE_BITS) | (wordC >>> 24)];
    output[endC] = wordC >> 24;
    endC = (endC + (c >> 24)) | 0;
  }
  outputEnds.set([endA, endB, endC]);
  return [a, b, c];
}

/** Takes the rest of a lane, and tells whether it ends between two records. */
function finishLane(lane: number, from: number, start: number, end: number): boolean {
  let transition = from;
  for (let i = start; i < end && transition !== FAILED; i++) {
    transition = table[(transition & STATE_BITS) | input[i]];
    output[outputEnds[lane]] = input[i];
    outputEnds[lane] += transition >> 24;
  }
  return stateOf(transition) === START;
}
