// The loops that this makes run for each record. Each chain of steps gets source code of its own, so that every call
// in it has one target. V8 then inlines the user's functions, and often never allocates the pairs between them.
import { BoundedCache } from '../../shared/bounded-cache.js';
import { formatSite, type CallSite } from '../../shared/closure/call-site.js';
import type { LiteralResult } from '../../shared/closure/literal-results.js';
import { BrazierError } from '../../shared/errors.js';
import type { StepKind } from '../../shared/plan/operation.js';
import { asPair } from '../../shared/record-functions/records.js';

export interface Step {
  /** `flatten` is a flatMap of the identity. `probe` joins with the JoinTable that is its `f`. */
  kind: StepKind | 'flatten' | 'probe';
  f?: unknown;
  codeId: string;
  site: CallSite;
  /** This is set if no call of `f` depends on the calls before it. */
  isStateless?: boolean;
  literalResult?: LiteralResult;
}

/** These variables hold the record at some point of a loop. */
type Current = { record: string } | { key: string; value: string };

/** A tail is the code for the records that reach a loop's end. It can use `sink`, and any name but `batch` and `i`. */
export interface Tail {
  /** The id tells apart loops that differ in their code, or in the functions that it calls. */
  id: string;
  wants: 'record' | 'pair';
  /** This is set if the code yields. */
  generator?: boolean;
  before?: string;
  /** This gets the name of the record, or those of the key and the value. */
  each(first: string, second: string): string;
  after?: string;
}

/** Passes each pair to `sink.add`. Each kind of sink needs an id of its own, so that the call has one target. */
export function addingPairs(id: string): Tail {
  return { id, wants: 'pair', each: (key, value) => `sink.add(${key}, ${value});` };
}

export type Loop = (batch: unknown, steps: Step[], sink: unknown) => unknown;

const loops = new BoundedCache<string, Loop>(1000);

const checks = {
  notAPair: asPair,
  promised({ kind, site }: Step, promise: Promise<unknown>): never {
    promise.catch(() => {});
    const advice = 'Use mapAsync for a function that must wait, and then go on with its results.';
    throw new BrazierError(
      'UNEXPECTED_PROMISE',
      `The function given to ${kind} at ${formatSite(site)} returned a promise. ${advice}`,
    );
  },
  iterable(step: Step, result: unknown): Iterable<unknown> {
    if (result instanceof Promise) checks.promised(step, result);
    if (Symbol.iterator in Object(result)) return result as Iterable<unknown>;
    const what = result === null ? 'null' : typeof result;
    throw new BrazierError(
      'NOT_ITERABLE',
      `The function at ${formatSite(step.site)} must return an iterable, not ${what}.`,
    );
  },
};

/** Compiles the loop that takes one batch through the steps. */
export function compileLoop(pairs: boolean, steps: Step[], tail: Tail): Loop {
  const id = `${pairs} ${steps.map(({ kind, codeId }) => kind + codeId).join()} ${tail.id}`;
  return loops.get(id, () => {
    // V8 shares compiled code between equal sources, so the id is part of the source.
    const source = `// ${id}\nconst { notAPair, promised, iterable } = checks;\nreturn ${loopSource(pairs, steps, tail)}`;
    return new Function('checks', source)(checks) as Loop;
  });
}

function loopSource(pairs: boolean, steps: Step[], tail: Tail): string {
  const code = new LoopCode(pairs ? { key: 'key', value: 'value' } : { record: 'record' });
  steps.forEach((step, index) => code.step(step.kind, index));
  const last = tail.wants === 'pair' ? tail.each(...code.pair()) : tail.each(code.record(), '');
  const head = pairs
    ? 'const { keys, values } = batch; for (let i = 0; i < keys.length; i++) { const key = keys[i], value = values[i];'
    : 'for (let i = 0; i < batch.length; i++) { const record = batch[i];';
  return `function${tail.generator ? '*' : ''} fusedLoop(batch, steps, sink) {
    ${steps.map((_, index) => `const f${index} = steps[${index}].f;`).join(' ')}
    ${pairs && steps[0]?.kind === 'probe' ? 'f0.prefetch(batch.keys);' : ''}
    ${tail.before ?? ''}
    ${head}
      ${code.lines.join('\n')}
      ${last}
      ${code.closings.join('\n')}
    }
    ${tail.after ?? ''}
  }`;
}

class LoopCode {
  readonly lines: string[] = [];
  /** These lines end the inner loops, innermost first. */
  readonly closings: string[] = [];
  private names = 0;

  constructor(private current: Current) {}

  step(kind: Step['kind'], index: number): void {
    switch (kind) {
      case 'map':
        this.current = { record: this.call(index, this.record()) };
        return;
      case 'filter':
        this.lines.push(`if (!${this.call(index, this.record())}) continue;`);
        return;
      case 'flatMap':
        this.current = { record: this.loopOver(index, this.define(`f${index}(${this.record()})`)) };
        return;
      case 'flatten':
        this.current = { record: this.loopOver(index, this.record()) };
        return;
      case 'probe': {
        const [key, value] = this.pair();
        this.lines.push(`f${index}.seek(${key}); for (let { from: j, to } = f${index}; j < to; j++) {`);
        this.closings.unshift('}');
        this.current = { key, value: this.define(`[${value}, f${index}.valueAt(j)]`) };
        return;
      }
      case 'mapValues':
      case 'flatMapValues': {
        const [key, value] = this.pair();
        const result = this.call(index, value);
        this.current = { key, value: kind === 'mapValues' ? result : this.loopOver(index, result) };
      }
    }
  }

  record(): string {
    if (!('record' in this.current))
      this.current = { record: this.define(`[${this.current.key}, ${this.current.value}]`) };
    return this.current.record;
  }

  pair(): [key: string, value: string] {
    if ('record' in this.current) {
      const { record } = this.current;
      this.lines.push(`if (!Array.isArray(${record}) || ${record}.length !== 2) notAPair(${record});`);
      this.current = { key: this.define(`${record}[0]`), value: this.define(`${record}[1]`) };
    }
    return [this.current.key, this.current.value];
  }

  private call(index: number, argument: string): string {
    const result = this.define(`f${index}(${argument})`);
    this.lines.push(`if (${result} instanceof Promise) promised(steps[${index}], ${result});`);
    return result;
  }

  /** Arrays go by index, which needs no iterator. Anything else is consumed lazily, and closed if it is left early. */
  private loopOver(index: number, result: string): string {
    const item = this.newName();
    const iterator = this.newName();
    this.lines
      .push(`let ${iterator} = Array.isArray(${result}) ? null : iterable(steps[${index}], ${result})[Symbol.iterator]();
    try { for (let j = 0; ; j++) {
      let ${item};
      if (${iterator} === null) { if (j >= ${result}.length) break; ${item} = ${result}[j]; }
      else { const next = ${iterator}.next(); if (next.done) { ${iterator} = null; break; } ${item} = next.value; }`);
    this.closings.unshift(`} } finally { ${iterator}?.return?.(); }`);
    return item;
  }

  private newName(): string {
    this.names++;
    return `v${this.names}`;
  }

  private define(expression: string): string {
    const name = this.newName();
    this.lines.push(`const ${name} = ${expression};`);
    return name;
  }
}
