import { setImmediate } from 'node:timers/promises';
import { LinkServer } from '../../shared/rpc/link-server.js';
import type { Link } from '../../shared/rpc/link.js';
import { EXECUTOR_PATH } from '../../shared/rpc/messages.js';
import { type DriverReport, OPERATOR_PATH } from '../../shared/rpc/operator-messages.js';
import { DRIVER_PORT, ENV } from '../../shared/settings/environment.js';
import type { ExecutorSource, SourceHost } from './executor-source.js';

/** Each change of progress costs the operator a write to the API server. */
const PROGRESS_INTERVAL_MS = 2000;

/** In a pod, the operator creates the executors. Both they and the operator dial this driver. */
export async function startKubernetes(host: SourceHost): Promise<ExecutorSource> {
  const report: DriverReport = { executors: 0, release: [], finishedTasks: 0, submittedTasks: 0 };
  const operators = new Set<Link<never, DriverReport>>();
  let published: string | undefined;

  function publish(): void {
    if (published === JSON.stringify(report)) return;
    published = JSON.stringify(report);
    for (const operator of operators) operator.send(report);
  }

  function acceptOperator(operator: Link<never, DriverReport>): void {
    operators.add(operator);
    operator.listen(
      () => {},
      () => operators.delete(operator),
    );
    if (published) operator.send(report);
  }

  host.events.subscribe((event) => {
    if (event.type === 'stageSubmitted') report.submittedTasks += event.numTasks;
    if (event.type === 'taskEnded' && event.end === 'success') report.finishedTasks++;
  });
  const server = new LinkServer(process.env[ENV.secret]!)
    .route(EXECUTOR_PATH, 'v8', host.accept)
    .route(OPERATOR_PATH, 'json', acceptOperator);
  await server.listen(process.env[ENV.host]!, DRIVER_PORT);
  const progress = setInterval(publish, PROGRESS_INTERVAL_MS).unref();
  return {
    setDemand(demand) {
      Object.assign(report, demand);
      publish();
    },
    async stop() {
      clearInterval(progress);
      report.executors = 0;
      publish();
      await setImmediate();
      server.close();
    },
  };
}
