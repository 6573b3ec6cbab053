import { parse } from 'acorn';
import { analyze } from 'eslint-scope';
import type { Program } from 'estree';

const namesBySource = new Map<string, string[]>();

export function freeVariables(source: string): string[] {
  let names = namesBySource.get(source);
  if (!names) {
    const program = parse(`(${source})`, { ecmaVersion: 'latest', ranges: true });
    const { globalScope } = analyze(program as Program, { ecmaVersion: 2022 });
    names = [...new Set(globalScope!.through.map(({ identifier }) => identifier.name))];
    namesBySource.set(source, names);
  }
  return names;
}
