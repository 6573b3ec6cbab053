import { travelsByName } from '../closure/by-name.js';
import { BrazierError } from '../errors.js';
import { shown, type Template } from '../record-functions/records.js';

/** Rules say how an accumulator sums. `add` and `merge` may change and return their first argument. */
export interface Rules<State, In> {
  zero(): State;
  add(state: State, addend: In): State;
  merge(state: State, other: State): State;
}

export interface Total {
  sum: number;
  count: number;
}

export class Adding implements Rules<Total, number> {
  constructor(private readonly wholeNumbers: boolean) {}

  zero(): Total {
    return { sum: 0, count: 0 };
  }

  add(total: Total, addend: number): Total {
    if (this.wholeNumbers ? !Number.isInteger(addend) : typeof addend !== 'number') {
      const expected = this.wholeNumbers ? 'A long accumulator adds whole numbers' : 'This accumulator adds numbers';
      throw new BrazierError('NOT_A_NUMBER', `${expected}, and got ${shown(addend)}.`);
    }
    total.sum += addend;
    total.count++;
    return total;
  }

  merge(total: Total, other: Total): Total {
    return { sum: total.sum + other.sum, count: total.count + other.count };
  }
}

export class Listing<T> implements Rules<T[], T> {
  zero(): T[] {
    return [];
  }

  add(items: T[], item: T): T[] {
    items.push(item);
    return items;
  }

  merge(items: T[], others: T[]): T[] {
    for (const item of others) items.push(item);
    return items;
  }
}

export class UsersRules<State, In> implements Rules<State, In> {
  constructor(
    private readonly template: Template<State>,
    readonly add: (state: State, addend: In) => State,
    readonly merge: (state: State, other: State) => State,
  ) {}

  zero(): State {
    return this.template.copy();
  }
}

travelsByName(import.meta.url, { Adding, Listing, UsersRules });
