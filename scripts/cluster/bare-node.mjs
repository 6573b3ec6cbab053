// Configures the bare cluster's node, and lists the programs that run on it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from '../programs.mjs';
import { PAUSE_IMAGE } from './bare-images.mjs';
import { apiServerCommand, commandLine, credentialsIn, etcdCommand } from './control-plane.mjs';
import { KUBECONFIG, STATE } from './state.mjs';

export const NODE_NAME = 'bare';
export const NODE_ADDRESS = '10.244.0.1';
export const POD_RANGE = '10.244.0.0/16';
export const BRIDGE = 'cni0';
export const API_SERVER = { address: NODE_ADDRESS, port: 6443, etcdPort: 2379 };
export const LOGS = join(STATE, 'logs');

const inState = (name) => join(STATE, name);

/** Describes each hierarchy of cgroup v1: its controllers, where it is mounted, and this process's place in it. */
export function cgroupHierarchies() {
  const lines = readFileSync('/proc/self/cgroup', 'utf8').trim().split('\n');
  return lines
    .map((line) => line.split(':'))
    .filter(([, controllers]) => controllers !== '')
    .map(([, controllers, own]) => ({
      controllers,
      own,
      folder: `/sys/fs/cgroup/${controllers.replace('name=', '')}`,
    }));
}

export function writeNodeConfiguration() {
  for (const folder of [LOGS, inState('cni'), inState('pod-logs')]) mkdirSync(folder);
  writeFileSync(inState('containerd.toml'), containerdConfiguration());
  writeFileSync(inState('cni/pods.conflist'), JSON.stringify(podNetwork()));
  writeFileSync(inState('kubelet.json'), JSON.stringify(kubeletConfiguration()));
  const zone = ['cluster.local {', `bind ${NODE_ADDRESS}`, 'kubernetes {', `kubeconfig ${KUBECONFIG} test`, '}', '}'];
  writeFileSync(inState('Corefile'), zone.join('\n'));
}

export function firstPrograms() {
  return [
    commandLine('containerd', { config: inState('containerd.toml') }),
    etcdCommand('/run/etcd', { clientPort: API_SERVER.etcdPort, peerPort: 2380 }),
    apiServerCommand(STATE, API_SERVER, { 'kubelet-preferred-address-types': 'InternalIP' }),
  ];
}

export function clientsOfApiServer() {
  const { key, certificate } = credentialsIn(STATE);
  const controller = { kubeconfig: KUBECONFIG, 'leader-elect': false, 'secure-port': 0 };
  return [
    commandLine('kube-controller-manager', {
      ...controller,
      'root-ca-file': certificate,
      'service-account-private-key-file': key,
    }),
    commandLine('kube-scheduler', controller),
    commandLine('kubelet', {
      kubeconfig: KUBECONFIG,
      config: inState('kubelet.json'),
      'node-ip': NODE_ADDRESS,
      'root-dir': inState('kubelet'),
      'cert-dir': inState('kubelet-certificates'),
    }),
    commandLine('kube-proxy', {
      kubeconfig: KUBECONFIG,
      'proxy-mode': 'nftables',
      'cluster-cidr': POD_RANGE,
      // Zeros leave the machine's own kernel settings alone.
      'conntrack-max-per-core': 0,
      'conntrack-tcp-timeout-established': 0,
      'conntrack-tcp-timeout-close-wait': 0,
      'oom-score-adj': 0,
    }),
    commandLine('coredns', { conf: inState('Corefile') }),
  ];
}

function containerdConfiguration() {
  return `version = 2
root = "${inState('containerd')}"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}"
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
cni = { bin_dir = "${dirname(program('host-local'))}", conf_dir = "${inState('cni')}" }
`;
}

function podNetwork() {
  const ipam = { type: 'host-local', subnet: POD_RANGE, routes: [{ dst: '0.0.0.0/0' }], dataDir: inState('addresses') };
  const bridge = { type: 'bridge', bridge: BRIDGE, isGateway: true, hairpinMode: true, ipam };
  return { cniVersion: '1.0.0', name: 'pods', plugins: [bridge] };
}

function kubeletConfiguration() {
  return {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
    cgroupDriver: 'cgroupfs',
    // Nothing outside the cluster's network can reach it.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    clusterDomain: 'cluster.local',
    clusterDNS: [NODE_ADDRESS],
    resolvConf: '',
    podLogsDir: inState('pod-logs'),
    volumePluginDir: inState('volume-plugins'),
    oomScoreAdj: 0,
    failSwapOn: false,
    // The disk is the machine's, and an image that was collected could not be pulled again.
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' },
  };
}
