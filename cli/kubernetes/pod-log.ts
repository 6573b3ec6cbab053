import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { hasStatus } from '../../operator/kubernetes/errors.js';
import { pathOf, PODS } from '../../operator/kubernetes/kinds.js';
import type { Container, ContainerStatus, Pod } from '../../operator/kubernetes/objects.js';
import type { BrazierApplication } from '../../operator/resources/application.js';
import { LABELS } from '../../operator/resources/names.js';
import { messageOf } from '../../runtime/shared/errors.js';
import { ENV } from '../../runtime/shared/settings/environment.js';
import { isTransient, type Cluster } from './cluster.js';
import { shownLine, withoutRedraws } from './log-line.js';
import { LogPosition } from './log-position.js';

const POLL_MS = 500;
/** The log of a pod on a dead node never ends, so the last read gives up after this much silence. */
const LAST_SILENCE_MS = 10_000;

/** A pod of an earlier application of the same name does not count. */
export async function findPod(
  { client }: Cluster,
  { metadata }: BrazierApplication,
  name: string,
): Promise<Pod | undefined> {
  const pod = await client.find(PODS, { namespace: metadata.namespace, name });
  return pod?.metadata.labels?.[LABELS.applicationUid] === metadata.uid ? pod : undefined;
}

/** Finds the container of the driver or executor among any sidecars. */
export function mainContainer({ spec }: Pod): Container {
  return spec.containers.find(({ env }) => env?.some(({ name }) => name === ENV.secret)) ?? spec.containers[0];
}

export function mainState(pod: Pod | undefined): ContainerStatus['state'] {
  return pod?.status?.containerStatuses?.find(({ name }) => name === mainContainer(pod).name)?.state;
}

export function hasStarted(pod: Pod | undefined): pod is Pod {
  const state = mainState(pod);
  return Boolean(state?.running ?? state?.terminated);
}

/** Copies one pod's log to standard output. */
export class PodLog {
  /** This is known once the container has been seen to end. */
  exitCode: number | undefined;
  private readonly position = new LogPosition();
  private response: IncomingMessage | undefined;
  private isOver = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly application: BrazierApplication,
    readonly podName: string,
  ) {}

  /** Waits for the container to start, and prints until it has ended or `finish` is called. */
  async follow(): Promise<void> {
    for (let isLastRead = false; !isLastRead;) {
      isLastRead = this.isOver;
      try {
        const pod = await findPod(this.cluster, this.application, this.podName);
        this.exitCode = mainState(pod)?.terminated?.exitCode;
        if (hasStarted(pod)) await this.print(pod, { follow: !isLastRead });
        if (this.exitCode !== undefined) return;
      } catch (error) {
        const mayPass = isTransient(error) || hasStatus(error, 400, 404);
        if (isLastRead || !mayPass) return console.error(`The log of ${this.podName} stops here: ${messageOf(error)}`);
      }
      if (!this.isOver) await delay(POLL_MS);
    }
  }

  /** Says that the pod has no more to write. `follow` still prints what it has written. */
  finish(): void {
    this.isOver = true;
    if (this.response && !this.response.complete) giveUpAfterSilence(this.response);
  }

  async print(pod: Pod, { follow }: { follow: boolean }): Promise<void> {
    const query = { container: mainContainer(pod).name, follow, timestamps: true, sinceTime: this.position.resume() };
    const response = await this.cluster.client.transport.stream('GET', `${pathOf(PODS, pod.metadata)}/log`, { query });
    if (this.isOver || !follow) giveUpAfterSilence(response);
    this.response = response;
    try {
      let unfinished = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = (unfinished + chunk).split('\n');
        unfinished = lines.pop()!;
        await this.write(lines);
      }
      if (unfinished) await this.write([unfinished]);
    } finally {
      this.response = undefined;
    }
  }

  private async write(lines: string[]): Promise<void> {
    const fresh = lines.flatMap((line) => this.position.advance(line) ?? []);
    const hasTerminal = this.application.spec.shell?.terminal;
    const kept = hasTerminal ? fresh.flatMap((line) => withoutRedraws(line) ?? []) : fresh;
    const hasRoom = process.stdout.write(kept.map((line) => `${shownLine(line)}\n`).join(''));
    if (!hasRoom) await once(process.stdout, 'drain');
  }
}

function giveUpAfterSilence(response: IncomingMessage): void {
  response.setTimeout(LAST_SILENCE_MS, () => {
    // While a slow reader holds up standard output, the silence is not the node's fault.
    if (process.stdout.writableNeedDrain) response.setTimeout(LAST_SILENCE_MS);
    else response.destroy(new Error('its node does not answer.'));
  });
}
