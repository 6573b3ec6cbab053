import { describe, expect, test, vi } from 'vitest';
import { ApiError } from '../../dist/operator/kubernetes/errors.js';
import { Leadership } from '../../dist/operator/kubernetes/leadership.js';
import { Logger } from '../../dist/runtime/shared/log/logger.js';

/** A clock that moves only when the test says so. */
class ManualClock {
  time = 0;
  timers = new Set();

  now = () => this.time;

  after = (milliseconds, action) => {
    const timer = { dueAt: this.time + milliseconds, action };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  };

  async advance(seconds) {
    const end = this.time + seconds * 1000;
    for (;;) {
      await new Promise(setImmediate);
      const [next] = [...this.timers].sort((a, b) => a.dueAt - b.dueAt);
      if (!next || next.dueAt > end) break;
      this.timers.delete(next);
      this.time = next.dueAt;
      next.action();
    }
    this.time = end;
  }
}

/** Operators that share one Lease, which refuses a stale write as the API server does. */
function election() {
  const clock = new ManualClock();
  const stored = {};
  let version = 0;

  function write(lease) {
    if (lease.metadata.resourceVersion !== stored.lease?.metadata.resourceVersion) throw new ApiError(409, 'conflict');
    version++;
    stored.lease = { ...lease, metadata: { ...lease.metadata, resourceVersion: String(version) } };
    return stored.lease;
  }

  function start(identity, { answerSeconds = 0 } = {}) {
    const operator = { leads: false, isCutOff: false, onLost: vi.fn() };
    const request = async (action) => {
      if (operator.isCutOff) throw new Error('no route to the API server');
      return action();
    };
    const put = async (_kind, lease) => {
      const answer = await request(() => write(lease));
      await new Promise((resolve) => clock.after(answerSeconds * 1000, resolve));
      return answer;
    };
    const client = { find: () => request(() => stored.lease), create: put, replace: put };
    operator.leadership = new Leadership(client, { name: 'lease' }, identity, new Logger('off'), clock);
    void operator.leadership.acquire(operator.onLost).then(() => {
      operator.leads = true;
    });
    return operator;
  }

  return { clock, start };
}

describe('leader election', () => {
  test('of two operators that start together one leads, for as long as it renews', async () => {
    const { clock, start } = election();
    const [first, second] = [start('first'), start('second')];
    await clock.advance(120);
    expect({ first: first.leads, second: second.leads }).toEqual({ first: true, second: false });
    expect(first.onLost).not.toHaveBeenCalled();
  });

  test('a leader that is cut off stops before the standby starts', async () => {
    const { clock, start } = election();
    const [leader, standby] = [start('leader'), start('standby')];
    await clock.advance(4);
    leader.isCutOff = true;
    await clock.advance(11.9);
    expect(leader.onLost).not.toHaveBeenCalled();
    await clock.advance(3);
    expect(leader.onLost).toHaveBeenCalledOnce();
    expect(standby.leads).toBe(false);
    await clock.advance(1.5);
    expect(standby.leads).toBe(true);
  });

  test('the deadline runs from the request, however late its answer is', async () => {
    const { clock, start } = election();
    const leader = start('leader', { answerSeconds: 10 });
    await clock.advance(10);
    leader.isCutOff = true;
    await clock.advance(2);
    expect(leader.onLost).toHaveBeenCalledOnce();
  });

  test('a standby takes over at once from a leader that releases the lease', async () => {
    const { clock, start } = election();
    const [leader, standby] = [start('leader'), start('standby')];
    await clock.advance(4.1);
    void leader.leadership.release();
    await clock.advance(0.5);
    expect(standby.leads).toBe(true);
  });

  test('a leader that has released the lease does not take it again', async () => {
    const { clock, start } = election();
    const leader = start('leader');
    await clock.advance(1);
    void leader.leadership.release();
    await clock.advance(5);
    const successor = start('successor');
    await clock.advance(0);
    expect(successor.leads).toBe(true);
  });
});
