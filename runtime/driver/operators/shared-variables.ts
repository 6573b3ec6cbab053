import { callSite } from '../../shared/closure/call-site.js';
import { Template } from '../../shared/record-functions/records.js';
import { Listing, UsersRules } from '../../shared/variables/accumulator-rules.js';
import {
  createAccumulator,
  createNumberAccumulator,
  type Accumulator,
  type NumberAccumulator,
} from '../../shared/variables/accumulator.js';
import { createBroadcast, type Broadcast } from '../../shared/variables/broadcast.js';
import { check, checkSynchronous } from '../arguments.js';
import type { Engine } from '../engine/engine.js';
import { protectValuesFrom } from './reducers/copying.js';

export function broadcast<T>({ driver }: Engine, value: T): Broadcast<T> {
  return createBroadcast(value, callSite(), (key) => driver.backend.tellExecutors({ type: 'forget', key }));
}

export function longAccumulator(name: string | undefined): NumberAccumulator {
  checkName(name);
  return createNumberAccumulator(true, name, callSite());
}

export function doubleAccumulator(name: string | undefined): NumberAccumulator {
  checkName(name);
  return createNumberAccumulator(false, name, callSite());
}

export function collectionAccumulator<T>(name: string | undefined): Accumulator<T[], T> {
  checkName(name);
  return createAccumulator(new Listing<T>(), name, callSite());
}

export function customAccumulator<Value, In>(
  zero: Value,
  rules: { add: (value: Value, addend: In) => Value; merge: (a: Value, b: Value) => Value },
  name: string | undefined,
): Accumulator<Value, In> {
  check(rules?.merge !== undefined, 'The rules', '{ add, merge } (for numbers, use longAccumulator)', rules);
  checkSynchronous('an accumulator', rules.add, rules.merge);
  checkName(name);
  return createAccumulator(
    new UsersRules(new Template(zero), protectValuesFrom(rules.add), rules.merge),
    name,
    callSite(),
  );
}

function checkName(name: string | undefined): void {
  check(name === undefined || typeof name === 'string', "An accumulator's name", 'a string', name);
}
