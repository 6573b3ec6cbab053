// Puts an automaton together from small regular expressions.
import { DFA, JS, NFA } from 'refa';
import { BoundedCache } from '../../../../shared/bounded-cache.js';
import {
  Automaton,
  FAILED,
  MAX_STATES,
  MAX_STEP_BACK,
  stateOf,
  transitionTo,
  withStepBack,
  type State,
} from './automaton.js';

const NO_TRANSITION = -1;

/** These are the steps of the output for a byte that is kept, and for one that is dropped. */
export const KEEP = 1;
export const DROP = 0;

/** A node is one state of a compiled pattern. */
interface PatternNode {
  /** For each byte, this has the index of the next node. */
  next: Int32Array;
  accepts: boolean;
  isLast: boolean;
}

const patterns = new BoundedCache<string, PatternNode[]>(200);

/** The first node is the initial one. Each character of the pattern stands for one byte. */
function compile(source: string): PatternNode[] {
  const { expression, maxCharacter } = JS.Parser.fromLiteral({ source, flags: '' }).parse();
  const dfa = DFA.fromFA(NFA.fromRegex(expression, { maxCharacter }));
  dfa.minimize();
  const nodes = [...new Set([dfa.initial, ...dfa.nodes()])];
  return nodes.map((node) => {
    const next = new Int32Array(256).fill(NO_TRANSITION);
    node.out.forEach((target, { min, max }) => next.fill(nodes.indexOf(target), min, max + 1));
    return { next, accepts: dfa.finals.has(node), isLast: next.every((index) => index === NO_TRANSITION) };
  });
}

/** The automaton would be too large to be of use. */
export class TooLarge extends Error {}

export class AutomatonBuilder {
  private readonly rows = [new Int32Array(256), new Int32Array(256)];
  private readonly fallbacks = new Map<State, { state: State; stepBack: number }>();

  newState(): State {
    if (this.rows.length === MAX_STATES) throw new TooLarge();
    this.rows.push(new Int32Array(256));
    return this.rows.length - 1;
  }

  /** Treats the bytes that a state has no transition for as `fallback` does, and drops `stepBack` bytes of output. */
  fallBack(state: State, fallback: State, stepBack = 0): void {
    if (stepBack >= MAX_STEP_BACK) throw new TooLarge();
    this.fallbacks.set(state, { state: fallback, stepBack });
  }

  /** Makes the bytes that match the pattern fail in a state, though its fallback would take them. */
  reject(from: State, pattern: string): void {
    this.link(from, pattern, this.newState(), DROP);
  }

  /** Gives the state that one kept byte leads to, and makes it if there is none. */
  follow(from: State, byte: number): State {
    const row = this.rows[from];
    if (row[byte] === FAILED) row[byte] = transitionTo(this.newState(), KEEP);
    return stateOf(row[byte]);
  }

  /**
   * Makes text that matches the pattern lead from one state to another. The match is as long as it can be. The
   * patterns that leave one state must begin with different bytes.
   */
  link(from: State, pattern: string, to: State, step: number): void {
    if (step <= -MAX_STEP_BACK) throw new TooLarge();
    const nodes = patterns.get(pattern, () => compile(pattern));
    const states = nodes.map(({ isLast }) => (isLast ? to : this.newState()));
    const transitions = states.map((state) => transitionTo(state, step));
    const fill = ({ next, accepts }: PatternNode, state: State) => {
      const row = this.rows[state];
      for (let byte = 0; byte < 256; byte++) {
        if (next[byte] !== NO_TRANSITION) row[byte] = transitions[next[byte]];
      }
      if (accepts) this.fallBack(state, to);
    };
    for (const [index, node] of nodes.entries()) {
      if (!node.isLast) fill(node, states[index]);
    }
    fill(nodes[0], from);
  }

  build(): Automaton {
    for (const state of [...this.fallbacks.keys()]) this.applyFallback(state);
    const table = new Int32Array(this.rows.length * 256);
    for (const [state, row] of this.rows.entries()) table.set(row, state * 256);
    return new Automaton(table);
  }

  private applyFallback(state: State): void {
    const fallback = this.fallbacks.get(state);
    if (fallback === undefined) return;
    this.fallbacks.delete(state);
    this.applyFallback(fallback.state);
    const [row, fallbackRow] = [this.rows[state], this.rows[fallback.state]];
    for (let byte = 0; byte < 256; byte++) {
      if (row[byte] === FAILED) row[byte] = withStepBack(fallbackRow[byte], fallback.stepBack);
    }
  }
}
