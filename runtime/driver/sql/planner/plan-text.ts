import type { Step } from './relations/relation.js';

const MAX_LINE_LENGTH = 200;

interface Line {
  step: Step;
  depth: number;
  isRepeated: boolean;
}

export function planText(root: Step): string {
  const textOf = ({ step, depth, isRepeated }: Line) =>
    `${'  '.repeat(depth)}${readable(step.text)}${isRepeated ? ' (as above)' : ''}`;
  return linesOf(root).map(textOf).join('\n');
}

/** Lists each step above its inputs. A step that is used twice shows its inputs once. */
export function linesOf(root: Step, showsInputs: (step: Step) => boolean = () => true): Line[] {
  const lines: Line[] = [];
  const shown = new Set<Step>();
  const stack = [{ step: root, depth: 0 }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { step, depth } = next;
    const isRepeated = shown.has(step);
    lines.push({ step, depth, isRepeated });
    shown.add(step);
    if (isRepeated || !showsInputs(step)) continue;
    stack.push(...step.inputs.map((input) => ({ step: input, depth: depth + 1 })).reverse());
  }
  return lines;
}

/** Takes out what only makes names unique. */
export function readable(text: string): string {
  const plain = text
    .replaceAll('"system".main.', '')
    .replace(/"(\w*)#\d+"/g, '$1')
    .replace(/\s+/g, ' ');
  return plain.length > MAX_LINE_LENGTH ? `${plain.slice(0, MAX_LINE_LENGTH)}…` : plain;
}
