import { Executor } from '../../executor/executor.js';
import { linkedPair } from '../../shared/rpc/link.js';
import type { DriverMessage, ExecutorMessage } from '../../shared/rpc/messages.js';
import type { ExecutorSource, SourceHost } from './executor-source.js';

/** Starts the one executor of `local[N]`, whose I/O thread is the driver's. */
export function startInProcess({ cores }: { cores: number }, host: SourceHost): ExecutorSource {
  const [toExecutor, driver] = linkedPair<ExecutorMessage, DriverMessage>();
  const { application, store } = host;
  const executor = new Executor({
    application,
    address: { executorId: 'driver' },
    host: 'localhost',
    cores,
    driver,
    store,
  });
  const receive = (message: DriverMessage) => {
    if (message.type !== 'welcome' && message.type !== 'shutdown') executor.receive(message);
  };
  driver.listen(receive, () => {});
  host.accept(toExecutor);
  return { setDemand() {}, stop: () => executor.stop() };
}
