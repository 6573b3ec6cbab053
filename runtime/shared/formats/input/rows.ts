import { literalKey } from '../../values/row-maker.js';

/**
 * Compiles `(parameters) => ({name: expression, …})`. One literal gives all rows one shape at once, which is several
 * times faster than assigning by name.
 */
export function compileRowMaker<F>(parameters: string[], fields: [name: string, expression: string][]): F {
  const members = fields.map(([name, expression]) => `${literalKey(name)}: ${expression}`);
  return new Function(...parameters, `return { ${members.join(', ')} };`) as F;
}
