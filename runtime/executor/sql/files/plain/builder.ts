// Puts an automaton together from small regular expressions.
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
import { NO_TRANSITION, nodesOf, type PatternNode } from './pattern.js';

/** These are the steps of the output for a byte that is kept, and for one that is dropped. */
export const KEEP = 1;
export const DROP = 0;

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
    const nodes = nodesOf(pattern);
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
