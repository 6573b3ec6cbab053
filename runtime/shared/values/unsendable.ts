import { BrazierError } from '../errors.js';

const MAX_STEPS_SHOWN = 12;

/** This is thrown for a value that cannot be encoded. Each container adds its step to the path as the error passes through. */
export class Unsendable extends Error {
  private readonly steps: string[] = [];

  /** `adviceForData` is for a value within a record or a result, where `advice` is for one that a function uses. */
  constructor(
    readonly what: string,
    readonly advice = '',
    private readonly adviceForData = advice,
  ) {
    super(what);
  }

  static within(thrown: unknown, step: string): unknown {
    if (thrown instanceof Unsendable) thrown.steps.unshift(step);
    return thrown;
  }

  get path(): string {
    const shown = this.steps.slice(0, MAX_STEPS_SHOWN).join('');
    return this.steps.length > MAX_STEPS_SHOWN ? `${shown}…` : shown;
  }

  asError(root: string): BrazierError {
    const message = `${root}${this.path} is ${this.what}, which cannot be sent or stored. ${this.adviceForData}`;
    return new BrazierError('NOT_SERIALIZABLE', message.trim());
  }
}

export function propertyStep(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}
