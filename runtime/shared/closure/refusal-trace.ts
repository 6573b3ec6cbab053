// Notes which values hold a value that is refused. One of them may be an export that executors can load instead.
import { Encoder } from '../values/codec.js';
import { Unsendable } from '../values/unsendable.js';

const surroundingValues = new WeakMap<Unsendable, object[]>();

/** Returns the refused value, followed by the values that hold it, innermost first. */
export function valuesAround(refusal: Unsendable): object[] {
  return surroundingValues.get(refusal) ?? [];
}

/** Returns the error, so that the caller can throw it on. */
export function noteSurroundingValue(error: unknown, value: unknown): unknown {
  if (error instanceof Unsendable && Object(value) === value) {
    surroundingValues.set(error, [...valuesAround(error), value as object]);
  }
  return error;
}

export class TracingEncoder extends Encoder {
  override value(value: unknown): void {
    try {
      super.value(value);
    } catch (error) {
      throw noteSurroundingValue(error, value);
    }
  }
}
