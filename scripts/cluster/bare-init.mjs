// Runs inside the bare cluster's new namespaces. It makes them look like a machine, and starts Kubernetes there.
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, openSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { program } from '../programs.mjs';
import { BRIDGE, cgroupHierarchies, clientsOfApiServer, firstPrograms } from './bare-node.mjs';
import { LOGS, NODE_ADDRESS, NODE_NAME } from './bare-node.mjs';
import { output, waitFor } from './commands.mjs';
import { SERVICE_RANGE } from './control-plane.mjs';
import { KUBECONFIG } from './state.mjs';

const PRIVATE_FOLDERS = ['/run', '/var/log', '/var/lib/kubelet', '/var/lib/cni'];
/** The kubelet would set these for the whole machine, so it is shown files that already hold them. */
const KUBELET_WANTS = { 'vm/overcommit_memory': 1, 'kernel/panic': 10, 'kernel/panic_on_oops': 1 };

const system = (command, ...args) => execFileSync(command, args, { stdio: 'inherit' });

function mountNew(type, folder, ...options) {
  mkdirSync(folder, { recursive: true });
  system('mount', '--types', type, ...options, type, folder);
}

function mountOwnCgroups() {
  system('umount', '--recursive', '/sys/fs/cgroup');
  mountNew('sysfs', '/sys');
  mountNew('tmpfs', '/sys/fs/cgroup');
  for (const { controllers, folder } of cgroupHierarchies()) {
    mountNew('cgroup', folder, '--options', controllers.startsWith('name=') ? `none,${controllers}` : controllers);
  }
}

function shieldTheMachine() {
  for (const folder of PRIVATE_FOLDERS) mountNew('tmpfs', folder);
  for (const folder of ['/proc/sys/vm', '/proc/sys/kernel']) system('mount', '--bind', '--read-only', folder, folder);
  for (const [setting, value] of Object.entries(KUBELET_WANTS)) {
    const standIn = join('/run', basename(setting));
    writeFileSync(standIn, `${value}\n`);
    system('mount', '--bind', standIn, join('/proc/sys', setting));
  }
}

function makeNetwork() {
  const ip = (line) => system('ip', ...line.split(' '));
  ip('link set lo up');
  // Without an address of its own, a bridge borrows a pod's, and changes it when that pod goes.
  ip(`link add ${BRIDGE} address 02:00:00:00:00:01 type bridge`);
  ip(`address add ${NODE_ADDRESS}/16 dev ${BRIDGE}`);
  ip(`link set ${BRIDGE} up`);
  ip(`route add ${SERVICE_RANGE} dev ${BRIDGE}`);
  writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
  writeFileSync('/proc/sys/net/bridge/bridge-nf-call-iptables', '1');
}

/** A program that is killed starts again, as it would under a kubelet. */
function startProgram([command, ...args]) {
  const log = openSync(join(LOGS, `${basename(command)}.log`), 'a');
  const child = spawn(command, args, { stdio: ['ignore', log, log] });
  child.on('exit', (_code, signal) => signal && startProgram([command, ...args]));
}

if (process.ppid !== 1 || process.pid > 100) throw new Error('This runs only in the namespaces of `npm run cluster`.');
process.env.PATH += ':/usr/sbin:/sbin';
system('hostname', NODE_NAME);
mountOwnCgroups();
shieldTheMachine();
// The kubelet's mounts must reach its containers.
system('mount', '--make-rshared', '/');
makeNetwork();

firstPrograms().forEach(startProgram);
await waitFor('the API server', () => output(program('kubectl'), ['--kubeconfig', KUBECONFIG, 'get', '--raw=/readyz']));
clientsOfApiServer().forEach(startProgram);
