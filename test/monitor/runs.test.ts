// These tests cover what is decided about runs: how one has ended, and how the stages of two pair up.
import { expect, test } from 'vitest';
import { OutcomeReporter } from '../../dist/runtime/driver/application/outcome-reporter.js';
import { outcomeAt } from '../../dist/runtime/driver/monitor/event-log/liveness.js';
import { pairStages } from '../../dist/runtime/driver/monitor/records/pair-stages.js';

test('a context that could not start has failed, although its program goes on and succeeds', async () => {
  const events = [];
  const monitor = { stop() {}, flushSync() {}, release() {}, hasAudience: () => false };
  const reporter = new OutcomeReporter({ publish: (event) => events.push(event) }, monitor);
  reporter.startFailed(new Error('no port'));
  await reporter.contextStopped();
  reporter.exiting({ outcome: 'SUCCEEDED', exitCode: 0 });
  expect(events).toMatchObject([{ ending: { outcome: 'FAILED', error: { message: 'no port' } } }]);
});

test.each([
  ['RUNNING', 30_000],
  ['LOST', 50_000],
])('a driver on another machine is %s after %i ms of silence', (outcome, silence) => {
  const process = { host: 'another', pid: 1, pidNamespace: 'another' };
  expect(outcomeAt(silence, { outcome: 'RUNNING', lastEvent: 0, process })).toBe(outcome);
});

test.each([
  ['a loop', 'count:1 count:1', 'count:1 count:1 count:1', ['0-0', '1-1', '-2']],
  ['lines that have moved', 'count:1 count:2', 'count:2 count:3', ['0-0', '1-1']],
  ['a job that was added', 'count:2 count:3', 'count:1 count:2 count:3', ['0-1', '1-2', '-0']],
  ['jobs that ran in another order', 'count:1 count:2', 'count:2 count:1', ['0-1', '1-0']],
  ['a job that was replaced', 'count:1', 'collect:1', ['0-', '-0']],
])('stages pair up after %s', (_name, a, b, expected) => {
  const stagesOf = (text) =>
    text.split(' ').map((name, id) => {
      const [operator, line] = name.split(':');
      return { id, name, operator, submitted: id, rdds: [{ operator, site: { file: 'job.ts', line } }] };
    });
  const pairs = pairStages(stagesOf(a), stagesOf(b));
  expect(pairs.map((pair) => `${pair.a?.[0].id ?? ''}-${pair.b?.[0].id ?? ''}`)).toEqual(expected);
});
