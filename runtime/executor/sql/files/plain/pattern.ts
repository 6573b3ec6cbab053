// Compiles a small regular expression into the states of a deterministic automaton.
import { DFA, JS, NFA } from 'refa';
import { BoundedCache } from '../../../../shared/bounded-cache.js';

export const NO_TRANSITION = -1;

/** A node is one state of a compiled pattern. */
export interface PatternNode {
  /** For each byte, this has the index of the next node. */
  next: Int32Array;
  accepts: boolean;
  isLast: boolean;
}

const patterns = new BoundedCache<string, PatternNode[]>(200);

/** The first node is the initial one. Each character of the pattern stands for one byte. */
export function nodesOf(pattern: string): PatternNode[] {
  return patterns.get(pattern, () => compile(pattern));
}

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
