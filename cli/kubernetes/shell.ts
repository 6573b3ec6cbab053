// `brazier shell --cluster` starts an application whose driver is the shell, and attaches this terminal to it.
import { readFileSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { Pod } from '../../operator/kubernetes/objects.js';
import { isFinished, type BrazierApplication } from '../../operator/resources/application.js';
import { BrazierError, messageOf } from '../../runtime/shared/errors.js';
import { archiveOf } from '../program/archive.js';
import { attachTerminal, sendInput } from './attach.js';
import { readBaseManifest, type ApplicationDraft } from './base-manifest.js';
import { changesOf } from './changes.js';
import { checkSpec } from './check-spec.js';
import { isTransient, withCluster, type Cluster } from './cluster.js';
import { draftApplication } from './draft.js';
import { follow, PhaseReporter } from './follow.js';
import { findPod, mainState } from './pod-log.js';
import { attachOrStart, manifestsOf, type SubmitOptions } from './submit.js';

export interface ClusterShellOptions extends SubmitOptions {
  idleTimeout?: string;
}

/** The archive needs a main file, and the shell works in that file's folder. */
const EMPTY_MAIN = 'brazier-shell.js';
const KEPT_AFTER_END_SECONDS = 3600;
const REATTACH_PAUSE_MS = 1000;

/** Resolves to the exit code. */
export async function clusterShell(options: ClusterShellOptions): Promise<number> {
  const hasTerminal = Boolean(options.detach || (process.stdin.isTTY && process.stdout.isTTY));
  const draft = draftShell(options, hasTerminal);
  checkSpec(draft.spec);
  const archive = options.include?.length ? archiveOfFiles(options.include) : undefined;
  if (options.dryRun) {
    process.stdout.write(manifestsOf(draft, archive));
    return 0;
  }
  const script = hasTerminal ? undefined : await buffer(process.stdin);
  return withCluster({ ...options, namespace: draft.metadata.namespace }, async (cluster) => {
    draft.metadata.namespace = cluster.namespace;
    const application = await attachOrStart(cluster, draft, archive);
    const { metadata, spec } = application;
    if (spec.shell?.terminal !== hasTerminal) {
      const wanted = hasTerminal ? 'a shell with a terminal' : 'a shell that takes a script';
      throw new BrazierError('INVALID_ARGUMENT', `${metadata.name} is running, and is not ${wanted}.`);
    }
    if (!options.detach) return script ? runScript(cluster, application, script) : runTerminal(cluster, application);
    console.log(metadata.name);
    return 0;
  });
}

function draftShell(options: ClusterShellOptions, terminal: boolean): ApplicationDraft {
  const base = options.filename ? readBaseManifest(options.filename) : { metadata: {}, spec: {} };
  const draft = draftApplication(base, { file: 'shell', args: [] }, options);
  const idle = options.idleTimeout === undefined ? {} : { idleTimeoutSeconds: Number(options.idleTimeout) };
  const isDynamic = draft.spec.executor?.instances === undefined;
  const spec = {
    timeToLiveSeconds: KEPT_AFTER_END_SECONDS,
    ...draft.spec,
    dynamicAllocation: { enabled: isDynamic, ...draft.spec.dynamicAllocation },
    shell: { ...draft.spec.shell, ...idle, terminal },
    // A new attempt would be an empty shell, and the manifest may be one that a program uses too.
    restartPolicy: undefined,
    source: undefined,
    sourceConfigMap: undefined,
    mainApplicationFile: undefined,
    arguments: undefined,
  };
  return { metadata: draft.metadata, spec };
}

/** Each file keeps its path from the current folder, so the same path finds it in the shell. */
function archiveOfFiles(paths: string[]): Buffer {
  const files = new Map<string, Uint8Array | string>([[EMPTY_MAIN, '']]);
  for (const path of paths) {
    const parts = relative('.', path).split(sep);
    if (parts[0] === '..' || isAbsolute(parts.join(sep))) {
      throw new BrazierError('INVALID_ARGUMENT', `--include takes files under the current folder, and ${path} is not.`);
    }
    files.set(parts.join('/'), readIncluded(path));
  }
  return archiveOf({ main: EMPTY_MAIN, files, links: {} });
}

function readIncluded(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new BrazierError('INVALID_ARGUMENT', `--include cannot read ${path}: ${messageOf(error)}`);
  }
}

async function runScript(cluster: Cluster, application: BrazierApplication, script: Buffer): Promise<number> {
  const driver = await runningDriver(cluster, application);
  const sending = driver && sendInput(cluster, driver, script);
  const [exitCode] = await Promise.all([follow(cluster, application), sending]);
  return exitCode;
}

/** Attaches again whenever the connection is lost, until the shell has ended. */
async function runTerminal(cluster: Cluster, application: BrazierApplication): Promise<number> {
  const { name } = application.metadata;
  console.error(`If you leave this terminal, \`brazier shell --cluster --name ${name}\` attaches to the shell again.`);
  const phases = new PhaseReporter();
  let isOutageReported = false;
  for (;;) {
    try {
      const driver = await runningDriver(cluster, application, phases);
      if (!driver) break;
      await attachTerminal(cluster, driver);
      isOutageReported = false;
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (!isOutageReported) {
        console.error(`\nThe shell cannot be reached (${messageOf(error)}). Trying again.`);
        console.error(`What it prints meanwhile is kept in \`brazier logs ${name}\`.`);
      }
      isOutageReported = true;
    }
    await delay(REATTACH_PAUSE_MS);
  }
  const ended = await cluster.client.find(APPLICATIONS, application.metadata);
  if (ended?.status?.phase === 'Succeeded') return 0;
  console.error(ended ? `${name}: ${ended.status?.phase}. ${ended.status?.message}` : `${name} was deleted.`);
  return 1;
}

/** Waits until the driver runs. Resolves to undefined if the application ends first. */
async function runningDriver(
  cluster: Cluster,
  application: BrazierApplication,
  phases?: PhaseReporter,
): Promise<Pod | undefined> {
  const current = await cluster.client.find(APPLICATIONS, application.metadata);
  if (current?.metadata.uid !== application.metadata.uid) return undefined;
  for await (const latest of changesOf(cluster, current)) {
    const { status } = latest;
    if (isFinished(status)) return undefined;
    phases?.report(latest);
    const pod = status?.phase === 'Running' ? await findPod(cluster, latest, status.driverPod!) : undefined;
    if (mainState(pod)?.running) return pod;
  }
  return undefined;
}
