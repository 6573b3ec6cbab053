// Turns a kubeconfig's cluster and user into the options of an HTTPS request.
import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { runPlugin, type PluginCredential } from './exec-plugin.js';
import type { Target } from './load.js';
import { proxyFor } from './proxy.js';
import type { UserEntry } from './schema.js';

/** Token and certificate files rotate, so they are read again this often. */
const FILES_LIFE_MS = 60_000;

export interface Connection {
  /** All requests with these options share one agent, and so its connections. */
  options: RequestOptions;
  expiresAt: number;
}

export async function connect({ cluster, user }: Target): Promise<Connection> {
  const token = tokenOf(user);
  const plugin = user.exec && !token ? await runPlugin(user.exec, cluster) : undefined;
  const server = new URL(cluster.server);

  // The library builds the agent for TLS and for proxies, and refreshes the tokens of an `auth-provider`.
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      skipTLSVerify: cluster['insecure-skip-tls-verify'] || server.protocol === 'http:',
      tlsServerName: cluster['tls-server-name'],
      proxyUrl: cluster['proxy-url'] || proxyFor(server, process.env),
    },
    {
      name: 'user',
      token: token || plugin?.token || undefined,
      username: user.username,
      password: user.password,
      authProvider: user['auth-provider'],
      ...certificateOf(user, plugin),
    },
  );
  const options: RequestOptions = { headers: impersonationOf(user) };
  await config.applyToHTTPSOptions(options);
  Object.assign(options.agent!, { keepAlive: true });
  return { options, expiresAt: plugin ? expiryOf(plugin) : Date.now() + FILES_LIFE_MS };
}

/** The file outranks the token beside it, which serves while the file cannot be read. */
function tokenOf({ token, tokenFile }: UserEntry): string | undefined {
  if (!tokenFile) return token;
  try {
    return readFileSync(tokenFile, 'utf8').trim();
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

function certificateOf(user: UserEntry, plugin: PluginCredential | undefined) {
  if (plugin?.clientCertificateData && plugin.clientKeyData) {
    return { certData: btoa(plugin.clientCertificateData), keyData: btoa(plugin.clientKeyData) };
  }
  return {
    certFile: user['client-certificate'],
    certData: user['client-certificate-data'],
    keyFile: user['client-key'],
    keyData: user['client-key-data'],
  };
}

function impersonationOf(user: UserEntry): OutgoingHttpHeaders {
  const headers = {
    'Impersonate-User': user.as,
    'Impersonate-Uid': user['as-uid'],
    'Impersonate-Group': user['as-groups'],
  };
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => value?.length));
}

/** A credential without an expiry serves until the server refuses it. */
function expiryOf({ expirationTimestamp }: PluginCredential): number {
  return expirationTimestamp ? Date.parse(expirationTimestamp) : Infinity;
}
