// This is a one-node cluster for a Linux machine with root and no Docker engine. It has its own network, mount, PID and
// cgroup namespaces. Its network leads nowhere, and it all ends with the first process of its PID namespace.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { program } from '../programs.mjs';
import { buildWithBuildah, PAUSE_IMAGE, REDIS_IMAGE, writeProgramImage } from './bare-images.mjs';
import { API_SERVER, cgroupHierarchies, LOGS, NODE_NAME, writeNodeConfiguration } from './bare-node.mjs';
import { output, waitFor } from './commands.mjs';
import { writeCredentials } from './control-plane.mjs';
import { KUBECONFIG, STATE } from './state.mjs';

const PROGRAMS = 'kubelet helm containerd runc host-local nft iptables conntrack ip busybox buildah redis-server';
const INIT = fileURLToPath(new URL('bare-init.mjs', import.meta.url));
const RECORD = join(STATE, 'processes.json');
const IMAGE_ARCHIVE = join(STATE, 'brazier.tar');

export { POD_RANGE } from './bare-node.mjs';
export const CHART_VALUES = [`redis.image=${REDIS_IMAGE}`];

export function prepare() {
  if (process.getuid() !== 0 || !existsSync('/sys/fs/cgroup/memory')) {
    throw new Error('The test cluster needs a Docker engine and kind, or else root on Linux with cgroup v1.');
  }
  for (const name of PROGRAMS.split(' ')) program(name);
}

export async function start() {
  await writeCredentials(STATE, API_SERVER);
  writeNodeConfiguration();
  launch();
  const ready = (what, ...words) => waitFor(`${what} (see ${LOGS})`, () => onNode(...words).then(() => true));
  await ready('containerd', 'test', '-S', '/run/containerd/containerd.sock');
  await importImage(await writeProgramImage(PAUSE_IMAGE, ['busybox'], ['sleep', 'infinity']));
  await importImage(await writeProgramImage(REDIS_IMAGE, ['busybox', 'redis-server', 'redis-cli'], ['redis-server']));
  const kubectl = [program('kubectl'), '--kubeconfig', KUBECONFIG];
  await ready('the node', ...kubectl, 'wait', '--for=condition=Ready', `node/${NODE_NAME}`);
  await ready('the default account', ...kubectl, 'get', 'serviceaccount', 'default');
}

export async function stop() {
  if (!existsSync(RECORD)) return;
  const first = firstProcess();
  if (first) process.kill(first, 'SIGKILL');
  const { cgroups } = JSON.parse(readFileSync(RECORD, 'utf8'));
  // A cgroup can be removed only once its processes have ended.
  await waitFor("the cluster's processes to end", () => cgroups.filter(existsSync).every(removeCgroup));
}

export function buildImage(source, image) {
  return buildWithBuildah(source, image, IMAGE_ARCHIVE);
}

/** Loads the image that was built last. */
export function loadImage() {
  return importImage(IMAGE_ARCHIVE);
}

export function networkPrefix() {
  return enter('--net');
}

export function onNode(...words) {
  const [command, ...args] = enter('--net', '--mount', '--pid');
  return output(command, [...args, ...words]);
}

/** Resolves to the address at which pods reach a server that `inCluster` started. */
export async function hostAddress() {
  return API_SERVER.address;
}

/** The node sees this machine's files. */
export async function shareWithNode(path) {
  return path;
}

function launch() {
  // These are below our own cgroups, so that the limits of this process hold for the pods too.
  const cgroups = cgroupHierarchies().map(({ folder, own }) => join(folder, own, 'brazier-cluster'));
  for (const cgroup of cgroups) makeCgroup(cgroup);
  const joinCgroups = cgroups.map((cgroup) => `echo $$ >'${cgroup}/cgroup.procs'`).join(' && ');
  const unshare = 'unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc';
  // The first process is a shell, because it must reap the orphans of others, and Node does not.
  const script = `${joinCgroups} && exec ${unshare} bash -c '"$@" & wait' init "$@"`;
  const log = openSync(join(LOGS, 'init.log'), 'w');
  const options = { cwd: STATE, detached: true, stdio: ['ignore', log, log] };
  const child = spawn('bash', ['-c', script, 'launch', process.execPath, INIT], options);
  child.unref();
  writeFileSync(RECORD, JSON.stringify({ pid: child.pid, cgroups }));
}

function makeCgroup(cgroup) {
  mkdirSync(cgroup, { recursive: true });
  // A new cpuset has no CPU and no memory.
  for (const file of ['cpuset.cpus', 'cpuset.mems'].filter((name) => existsSync(join(cgroup, name)))) {
    writeFileSync(join(cgroup, file), readFileSync(join(dirname(cgroup), file)));
  }
}

function removeCgroup(cgroup) {
  for (const entry of readdirSync(cgroup, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(cgroup, entry.name));
  }
  rmdirSync(cgroup);
  return true;
}

/** Returns the id of the first process in the namespaces, if it runs. The recorded id may be another process's by now. */
function firstProcess() {
  const { pid } = JSON.parse(readFileSync(RECORD, 'utf8'));
  if (!existsSync(`/proc/${pid}`)) return undefined;
  const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  if (words[0] !== 'unshare' || !words.some((word) => word.endsWith('/bare-init.mjs'))) return undefined;
  const isItsChild = (id) => {
    try {
      return readFileSync(`/proc/${id}/status`, 'utf8').includes(`\nPPid:\t${pid}\n`);
    } catch {
      return false;
    }
  };
  return Number(readdirSync('/proc').find(isItsChild)) || undefined;
}

function enter(...namespaces) {
  const first = existsSync(RECORD) && firstProcess();
  if (!first) throw new Error(`The test cluster is not running. See ${LOGS}, and run \`npm run cluster -- up\`.`);
  return ['nsenter', `--target=${first}`, ...namespaces];
}

function importImage(archive) {
  return onNode('ctr', '--namespace', 'k8s.io', 'images', 'import', archive);
}
