import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { output } from './commands.mjs';
import { KUBECONFIG } from './state.mjs';

const NAME = 'brazier';
const NODE = `${NAME}-control-plane`;

export const CHART_VALUES = [];

export function prepare() {
  if (spawnSync('kind', ['version']).status !== 0) throw new Error('kind is needed: see https://kind.sigs.k8s.io.');
}

export function start() {
  return output('kind', ['create', 'cluster', '--name', NAME, '--kubeconfig', KUBECONFIG, '--wait', '5m']);
}

export function stop() {
  return output('kind', ['delete', 'cluster', '--name', NAME, '--kubeconfig', KUBECONFIG]);
}

export function buildImage(source, image) {
  return output('docker', ['build', '--tag', image, source]);
}

export function loadImage(image) {
  return output('kind', ['load', 'docker-image', '--name', NAME, image]);
}

/** kind publishes the API server on loopback. */
export function networkPrefix() {
  return [];
}

export function onNode(...words) {
  return output('docker', ['exec', NODE, ...words]);
}

/** Resolves to the path by which a hostPath volume finds the file or folder. */
export async function shareWithNode(path) {
  await output('docker', ['cp', path, `${NODE}:/var/`]);
  return `/var/${basename(path)}`;
}

/** Resolves to the address at which pods reach a server on this machine. */
export async function hostAddress() {
  return (await output('docker', ['inspect', '--format', '{{.NetworkSettings.Networks.kind.Gateway}}', NODE])).trim();
}
