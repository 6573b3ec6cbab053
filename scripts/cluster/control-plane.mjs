// Gives the commands of etcd and the API server, for the bare cluster and for an API server that stands alone.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from '../programs.mjs';
import { output } from './commands.mjs';

export const SERVICE_RANGE = '10.96.0.0/16';
const API_SERVICE_ADDRESS = '10.96.0.1';

/** Returns a program's path and its flags. */
export function commandLine(name, flags) {
  return [program(name), ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
}

export function credentialsIn(folder) {
  const [key, certificate, tokens, kubeconfig] = ['key.pem', 'certificate.pem', 'tokens.csv', 'kubeconfig'];
  return {
    key: join(folder, key),
    certificate: join(folder, certificate),
    tokens: join(folder, tokens),
    kubeconfig: join(folder, kubeconfig),
  };
}

/** Writes one self-signed certificate, and the token of an administrator. */
export async function writeCredentials(folder, { address, port }) {
  const { key, certificate, tokens, kubeconfig } = credentialsIn(folder);
  const names = `subjectAltName=IP:${address},IP:${API_SERVICE_ADDRESS},DNS:kubernetes.default.svc`;
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '90', '-subj', '/CN=brazier-test'];
  await output(program('openssl'), [...request, '-addext', names, '-keyout', key, '-out', certificate]);
  const token = randomBytes(24).toString('hex');
  writeFileSync(tokens, `${token},admin,admin,system:masters\n`);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [
      { name: 'test', cluster: { server: `https://${address}:${port}`, 'certificate-authority': certificate } },
    ],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin', namespace: 'default' } }],
    'current-context': 'test',
  };
  writeFileSync(kubeconfig, JSON.stringify(config), { mode: 0o600 });
}

export function etcdCommand(dataFolder, { clientPort, peerPort }) {
  const [clientUrl, peerUrl] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  return commandLine('etcd', {
    'data-dir': dataFolder,
    'listen-client-urls': clientUrl,
    'advertise-client-urls': clientUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
  });
}

export function apiServerCommand(folder, { address, port, etcdPort }, moreFlags) {
  const { key, certificate, tokens } = credentialsIn(folder);
  return commandLine('kube-apiserver', {
    'etcd-servers': `http://127.0.0.1:${etcdPort}`,
    'bind-address': address,
    'advertise-address': address,
    'secure-port': port,
    'tls-cert-file': certificate,
    'tls-private-key-file': key,
    'token-auth-file': tokens,
    'authorization-mode': 'RBAC',
    'service-cluster-ip-range': SERVICE_RANGE,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    // OpenShift has the first on, which asks more of an operator's role. Clusters with GPUs have the second on.
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement,ExtendedResourceToleration',
    // conda-forge's etcd is too old for this feature.
    'feature-gates': 'SizeBasedListCostEstimate=false',
    ...moreFlags,
  });
}
