// V8's inspector shows the variables that an arrow function can see, but not its `this`. So the compiler declares a
// variable around each such arrow, which holds a function that returns `this`.
import type { AnyNode, Program } from 'acorn';
import { applyEdits, bindsThis, descend, parse, type Edit } from './syntax.js';

export const THIS_GETTER = '__brazierThis';

// The getter names itself, because V8 keeps only the variables that some inner function uses.
const DECLARATION = `const ${THIS_GETTER} = () => (${THIS_GETTER}, this);`;
const WRAPPER_START = `(() => { ${DECLARATION} return `;
const WRAPPER_END = `; /* ${THIS_GETTER} */ })()`;

/** Adds the getters to compiled code. No line moves. */
export function addThisGetters(code: string): string {
  if (!code.includes('=>') || !/\bthis\b/.test(code)) return code;
  let program: Program;
  try {
    program = parse(code, { sourceType: 'module' });
  } catch {
    // Node may accept what the parser does not. An arrow that uses `this` is then refused, as under other loaders.
    return code;
  }
  const edits = new Map<AnyNode, Edit[]>();
  for (const [node, ancestors] of descend(program)) {
    const place = node.type === 'ThisExpression' ? placeForGetter(ancestors) : undefined;
    if (place) edits.set(place, editsAt(place));
  }
  return applyEdits(code, [...edits.values()].flat());
}

/** Returns the text that a function has without the getters, so that they change no fingerprint. */
export function removeThisGetters(text: string): string {
  if (!text.includes(THIS_GETTER)) return text;
  return text.replaceAll(WRAPPER_START, '').replaceAll(WRAPPER_END, '').replaceAll(DECLARATION, '');
}

/** Returns the body of the method around the arrow, or the arrow itself if it is in a field or a default value. */
function placeForGetter(ancestors: AnyNode[]): AnyNode | undefined {
  const ownerIndex = ancestors.findIndex(bindsThis);
  if (ownerIndex < 0) return undefined;
  const withinOwner = ancestors.slice(0, ownerIndex);
  const arrow = withinOwner.findLast(({ type }) => type === 'ArrowFunctionExpression');
  if (!arrow) return undefined;
  const child = withinOwner.at(-1)!;
  return child.type === 'BlockStatement' ? child : arrow;
}

function editsAt({ type, start, end }: AnyNode): Edit[] {
  if (type === 'BlockStatement') return [{ start: start + 1, end: start + 1, text: DECLARATION }];
  return [
    { start, end: start, text: WRAPPER_START },
    { start: end, end, text: WRAPPER_END },
  ];
}
