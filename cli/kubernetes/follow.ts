import { isFinished, type BrazierApplication } from '../../operator/resources/application.js';
import { changesOf } from './changes.js';
import type { Cluster } from './cluster.js';
import { PodLog } from './pod-log.js';

const NO_OPERATOR_WARNING_MS = 15_000;

/** Prints the driver's log through all attempts, with the phases on standard error. Resolves to an exit code. */
export async function follow(cluster: Cluster, application: BrazierApplication): Promise<number> {
  const { name } = application.metadata;
  const noOperator = setTimeout(() => {
    console.error(`No operator has taken up ${name} yet. Is one running, and does it watch ${cluster.namespace}?`);
  }, NO_OPERATOR_WARNING_MS).unref();
  const phases = new PhaseReporter();
  let latest = application;
  let log: PodLog | undefined;
  let printed = Promise.resolve();
  try {
    for await (latest of changesOf(cluster, application)) {
      const { status } = latest;
      if (status?.phase) clearTimeout(noOperator);
      if (status?.driverPod && status.driverPod !== log?.podName) {
        log?.finish();
        const next = new PodLog(cluster, latest, status.driverPod);
        log = next;
        printed = printed.then(() => next.follow());
      }
      if (isFinished(status)) break;
      phases.report(latest);
    }
  } finally {
    log?.finish();
    await printed;
  }
  if (isFinished(latest.status)) phases.report(latest);
  else console.error(`${name} was deleted before it finished.`);
  return latest.status?.phase === 'Succeeded' ? 0 : log?.exitCode || 1;
}

/** Prints each change of phase or reason on standard error. */
export class PhaseReporter {
  private last = '';

  report({ metadata, status = {} }: BrazierApplication): void {
    const { phase, reason, message } = status;
    const state = `${phase} ${reason} ${status.attempts}`;
    if (phase === undefined || state === this.last) return;
    this.last = state;
    console.error(`${metadata.name}: ${phase}${message ? `. ${message}` : ''}`);
  }
}
