/**
 * Compiles `(parameters) => ({name: expression, …})`. One literal gives all rows one shape at once, which is several
 * times faster than assigning by name. The names are quoted, so a file's text never becomes code.
 */
export function compileRowMaker<F>(parameters: string[], fields: [name: string, expression: string][]): F {
  // A plain `__proto__` key would set the prototype.
  const keyOf = (name: string) => (name === '__proto__' ? '["__proto__"]' : JSON.stringify(name));
  const members = fields.map(([name, expression]) => `${keyOf(name)}: ${expression}`);
  return new Function(...parameters, `return { ${members.join(', ')} };`) as F;
}
