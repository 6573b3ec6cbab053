import { afterEach, expect, test, vi } from 'vitest';
import { AccumulatorLedger } from '../../dist/runtime/driver/scheduler/accumulator-ledger.js';
import { MapOutputTracker } from '../../dist/runtime/driver/scheduler/map-output-tracker.js';
import { DerivedData } from '../../dist/runtime/driver/scheduler/derived-data.js';
import { Simulation } from './simulation.js';

afterEach(() => vi.restoreAllMocks());

function simulate(count) {
  const totals = { succeeded: 0, refused: 0, fetchFailures: 0 };
  for (let seed = 0; seed < count; seed++) {
    try {
      for (const [name, times] of Object.entries(new Simulation(seed).run())) totals[name] += times;
    } catch (error) {
      throw new Error(`Seed ${seed}: ${error.message}`, { cause: error });
    }
  }
  return totals;
}

test('SPARK-23243, SPARK-3628, SPARK-8103: 10,000 random DAGs keep every invariant', () => {
  const { succeeded, refused, fetchFailures } = simulate(10_000);
  expect(succeeded).toBeGreaterThan(10_000);
  expect(fetchFailures).toBeGreaterThan(10_000);
  expect(refused).toBeGreaterThan(0);
});

test('the simulation fails on a command that it does not know', () => {
  expect(() => new Simulation(0).dispatch({ type: 'lunch' })).toThrow('does not know the command lunch');
});

test.each([
  ['no rollback of an indeterminate shuffle', DerivedData, 'wasRead', () => false, /mixes two runs/],
  ['every success is accumulated', AccumulatorLedger, 'add', (_partition, share) => [share], /counted twice/],
  ['lost output is not forgotten', MapOutputTracker, 'removeAttempts', () => {}, /could not be read|never ends/],
])('the simulation catches a planted bug: %s', (_name, type, method, bug, message) => {
  vi.spyOn(type.prototype, method).mockImplementation(bug);
  expect(() => simulate(2000)).toThrow(message);
});
