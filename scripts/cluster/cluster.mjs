// The test cluster is kind where a Docker engine runs, and otherwise Kubernetes' own programs in Linux namespaces.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from '../programs.mjs';
import { ROOT } from '../setup.mjs';
import * as bare from './bare.mjs';
import { output } from './commands.mjs';
import * as kind from './kind.mjs';
import {
  IMAGE,
  KUBECONFIG,
  LAST_RELEASE_COMMIT,
  LAST_RELEASE_IMAGE,
  RELEASE,
  STATE,
  SYSTEM_NAMESPACE,
} from './state.mjs';

const PROVIDERS = { bare, kind };
const PROVIDER_FILE = join(STATE, 'provider');

/** Returns the module that made the running cluster. */
export function provider() {
  if (!existsSync(PROVIDER_FILE)) throw new Error('The test cluster is not up. Run `npm run cluster -- up`.');
  return PROVIDERS[readFileSync(PROVIDER_FILE, 'utf8')];
}

export async function up() {
  await down();
  const name = spawnSync('docker', ['info'], { stdio: 'ignore', timeout: 20_000 }).status === 0 ? 'kind' : 'bare';
  PROVIDERS[name].prepare();
  mkdirSync(STATE, { mode: 0o700 });
  writeFileSync(PROVIDER_FILE, name);
  console.error(`Starting a cluster (${name}) and building ${IMAGE}...`);
  // Both must have ended before a caller takes the cluster down.
  const steps = await Promise.allSettled([provider().start(), provider().buildImage(ROOT, IMAGE)]);
  for (const step of steps) if (step.status === 'rejected') throw step.reason;
  await provider().loadImage(IMAGE);
  await installChart();
  console.error('The cluster is up. Try: npm run cluster -- exec kubectl apply -f examples/word-count.yaml');
}

export async function load() {
  await provider().buildImage(ROOT, IMAGE);
  await provider().loadImage(IMAGE);
  await applyCrds();
  await installChart(`operator.podAnnotations.loadedAt=${new Date().toISOString()}`);
}

export async function down() {
  if (existsSync(PROVIDER_FILE)) await provider().stop();
  rmSync(STATE, { recursive: true, force: true, maxRetries: 5 });
}

/** Returns the command and arguments that run a program against the cluster, and no other. */
export function inCluster(command, ...args) {
  const words = [`KUBECONFIG=${KUBECONFIG}`, 'AWS_EC2_METADATA_DISABLED=true', ...wordsOf(command), ...args];
  const [first, ...rest] = [...provider().networkPrefix(), 'env', ...words];
  return [first, rest];
}

/** Installs or upgrades the chart, with more values as `NAME=VALUE`. */
export function installChart(...values) {
  return installChartOf(ROOT, IMAGE, values);
}

/** Builds the last release from the repository's history, and installs its CRDs, chart and image. */
export async function installLastRelease() {
  const source = join(STATE, 'last-release');
  if (!existsSync(source)) {
    mkdirSync(source);
    await output('git', ['archive', `--output=${source}.tar`, LAST_RELEASE_COMMIT], { cwd: ROOT });
    await output('tar', ['--extract', `--file=${source}.tar`], { cwd: source });
    await provider().buildImage(source, LAST_RELEASE_IMAGE);
    await provider().loadImage(LAST_RELEASE_IMAGE);
  }
  await applyCrds(source);
  await installChartOf(source, LAST_RELEASE_IMAGE, []);
}

export function applyCrds(source = ROOT) {
  return kubectl('apply', '--server-side', '--force-conflicts', '--filename', join(source, 'crds'));
}

function installChartOf(source, image, values) {
  const [repository, tag] = image.split(':');
  const all = [`image.repository=${repository}`, `image.tag=${tag}`, ...provider().CHART_VALUES, ...values];
  const release = [RELEASE, join(source, 'helm/brazier'), '--namespace', SYSTEM_NAMESPACE, '--create-namespace'];
  const options = ['--install', '--reset-values', '--wait', '--timeout', '5m', '--set', all.join(',')];
  return output(...inCluster('helm', 'upgrade', ...release, ...options));
}

function kubectl(...args) {
  return output(...inCluster('kubectl', ...args));
}

function wordsOf(command) {
  if (command === 'brazier') return [process.execPath, join(ROOT, 'dist/cli/main.js')];
  return [command === 'kubectl' || command === 'helm' ? program(command) : command];
}
