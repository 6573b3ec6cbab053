// Finds the programs that tests and benchmarks need, and installs those that are missing.
// As a command, `node scripts/programs.mjs NAME...` prints their paths.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withLock } from './lock.mjs';

const CACHE = join(homedir(), '.cache/brazier-programs');
const POSTGRESQL = { debian: 'postgresql', conda: ['postgresql'], folders: () => versionsIn('/usr/lib/postgresql') };
// The conda-forge package has no promtool. Installing Debian's would also start a service, so it is only unpacked.
const PROMETHEUS = { debian: 'prometheus', unpackedIn: join(CACHE, 'prometheus-debian') };
// These are installed as one set, so that kubectl matches the test cluster's server.
const KUBERNETES = {
  conda: ['kubernetes-server=1.34', 'kubernetes-node=1.34', 'kubernetes-client=1.34', 'etcd', 'coredns'],
  pinned: true,
};
const systemTool = (debian) => ({ debian, folders: () => ['/usr/sbin', '/sbin'] });

/**
 * Maps the name of each program to the packages that hold it. `folders` are where Debian puts what is not on the PATH.
 * A `pinned` program is never taken from the PATH.
 */
const SOURCES = {
  'redis-server': { debian: 'redis-server', conda: ['redis-server'] },
  'redis-cli': { debian: 'redis-tools', conda: ['redis-server'] },
  chromium: { debian: 'chromium' },
  tmux: { debian: 'tmux', conda: ['tmux'] },
  postgres: POSTGRESQL,
  initdb: POSTGRESQL,
  psql: POSTGRESQL,
  weed: { conda: ['seaweedfs'] },
  prometheus: PROMETHEUS,
  promtool: PROMETHEUS,
  actionlint: { conda: ['actionlint'] },
  helm: { conda: ['kubernetes-helm'] },
  kubectl: KUBERNETES,
  'kube-apiserver': KUBERNETES,
  'kube-controller-manager': KUBERNETES,
  'kube-scheduler': KUBERNETES,
  'kube-proxy': KUBERNETES,
  kubelet: KUBERNETES,
  etcd: KUBERNETES,
  coredns: KUBERNETES,
  containerd: { debian: 'containerd' },
  runc: systemTool('runc'),
  'host-local': { debian: 'containernetworking-plugins', folders: () => ['/usr/lib/cni'] },
  nft: systemTool('nftables'),
  iptables: systemTool('iptables'),
  tcpdump: systemTool('tcpdump'),
  conntrack: systemTool('conntrack'),
  ip: systemTool('iproute2'),
  busybox: { debian: 'busybox-static' },
  buildah: { debian: 'buildah' },
  openssl: { debian: 'openssl', conda: ['openssl'] },
  time: { debian: 'time', conda: ['time'] },
  cc: { debian: 'gcc' },
  java: { debian: 'default-jre-headless', conda: ['openjdk=17'] },
  'gcide.dict.dz': { debian: 'dict-gcide', folders: () => ['/usr/share/dictd'] },
};

/**
 * Returns the path of a program of SOURCES, and installs it if need be. If it cannot, the error says what to install.
 */
export function program(name) {
  const source = SOURCES[name];
  if (!source) throw new Error(`There is no recipe for ${name}, only for ${Object.keys(SOURCES).join(', ')}.`);
  const path = find(name, source) ?? withLock(join(CACHE, 'lock'), () => find(name, source) ?? install(name, source));
  if (path) return path;
  const ways = [
    source.debian && `the Debian package ${source.debian}`,
    source.conda && `${source.conda.join(' ')} from conda-forge (with micromamba on the PATH, this is automatic)`,
  ];
  throw new Error(`${name} is needed, and could not be installed. Install ${ways.filter(Boolean).join(', or ')}.`);
}

/** Returns the folder of Apache Spark, which also needs `program('java')`. */
export function sparkHome() {
  if (process.env.SPARK_HOME) return process.env.SPARK_HOME;
  const prefix = join(homedir(), '.cache/brazier-bench/spark');
  const home = join(prefix, 'lib/python3.12/site-packages/pyspark');
  withLock(`${prefix}.lock`, () => {
    if (!existsSync(home)) installFromCondaForge(prefix, ['pyspark=4.1.2', 'python=3.12']);
  });
  if (existsSync(home)) return home;
  throw new Error('Apache Spark 4.1.2 is needed. Set SPARK_HOME, or put micromamba on the PATH to have it installed.');
}

function find(name, { conda, folders, pinned, unpackedIn }) {
  if (unpackedIn) return findIn([...searchPath(), join(unpackedIn, 'usr/bin')], name);
  const installed = conda && existsSync(`${prefixOf(conda)}.complete`) ? [join(prefixOf(conda), 'bin')] : [];
  return findIn([...(pinned ? [] : searchPath()), ...(folders?.() ?? []), ...installed], name);
}

function install(name, source) {
  console.error(`Installing ${name}...`);
  const hasDebianPackage = source.debian ? installFromDebian(source) : false;
  if (!hasDebianPackage && source.conda) {
    const prefix = prefixOf(source.conda);
    const isInstalled = installFromCondaForge(prefix, source.conda);
    if (isInstalled) writeFileSync(`${prefix}.complete`, '');
  }
  return find(name, source);
}

function installFromDebian({ debian: name, unpackedIn }) {
  if (!findIn(searchPath(), 'apt-get')) return false;
  const asRoot = process.getuid() === 0 ? [] : ['sudo', '--non-interactive'];
  const apt = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=300'];
  const unpack =
    'mkdir -p "$1" && cd "$1" && apt-get -qq download "$2" && dpkg-deb --extract "$2"_*.deb . && rm ./*.deb';
  const tryInstall = () =>
    unpackedIn
      ? succeeds('sh', '-c', unpack, 'sh', unpackedIn, name)
      : succeeds(...apt, 'install', '--yes', '--no-install-recommends', name);
  if (tryInstall()) return true;
  // A new machine may have no package lists yet.
  const isUpdated = succeeds(...apt, 'update');
  return isUpdated ? tryInstall() : false;
}

function installFromCondaForge(prefix, packages) {
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, '..'), { recursive: true });
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  return succeeds('micromamba', 'create', ...options, ...packages);
}

function succeeds(command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
  if (status) console.error(stdout + stderr);
  return status === 0;
}

const prefixOf = ([first]) => join(CACHE, first.replace('=', '-'));
const searchPath = () => (process.env.PATH ?? '').split(delimiter).filter(Boolean);
const findIn = (folders, name) => folders.map((folder) => join(folder, name)).find((path) => existsSync(path));

/** Lists the bin folders of Debian's side-by-side versions, newest first. */
function versionsIn(folder) {
  const versions = existsSync(folder) ? readdirSync(folder).sort((a, b) => b - a) : [];
  return versions.map((version) => join(folder, version, 'bin'));
}

if (existsSync(process.argv[1]) && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  for (const name of process.argv.slice(2)) console.log(program(name));
}
