import Module from 'node:module';
import { join } from 'node:path';
import type { Entry } from './entry.js';

// Closure capture does not send globals to tasks, so the shell's variables must belong to a function. Outside strict
// mode, `eval` adds its `var`s to the function around it, and a generator keeps that function alive between entries.
// The generator declares no variable of its own, which could hide one of the user's.
const SCOPE = `module.exports = function* () {
  for (;;) {
    try { yield { value: eval(yield) }; } catch (error) { yield { error }; }
  }
};`;

type Evaluator = Generator<{ value?: unknown; error?: unknown }, never, string>;
type Compilable = Module & { _compile(source: string, filename: string): void };

/** A Scope holds the variables of one shell. */
export class Scope {
  readonly names = new Set<string>();
  private readonly evaluator: Evaluator;

  /** Imports resolve as from a file in `folder`. */
  constructor(folder: string) {
    const filename = join(folder, '[shell]');
    const { _nodeModulePaths } = Module as unknown as { _nodeModulePaths(folder: string): string[] };
    const module = Object.assign(new Module(filename) as Compilable, { filename, paths: _nodeModulePaths(folder) });
    module._compile(SCOPE, filename);
    this.evaluator = (module.exports as () => Evaluator)();
    this.evaluator.next();
  }

  define(name: string, value: unknown): void {
    this.declare(name);
    (this.evaluate(`(...given) => { ${name} = given[0]; }`) as (value: unknown) => void)(value);
  }

  async run({ names, script }: Entry): Promise<unknown> {
    for (const name of names) this.declare(name);
    return await this.evaluate(script);
  }

  evaluate(code: string): unknown {
    const outcome = this.evaluator.next(code).value;
    // This takes the generator on to where it waits for the next code.
    this.evaluator.next();
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }

  private declare(name: string): void {
    this.evaluate(`var ${name}`);
    this.names.add(name);
  }
}
