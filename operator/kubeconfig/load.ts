// Finds the cluster and the user as kubectl does. The Kubernetes library's own loader lets the last file win, fails on
// a missing file or a repeated name, and ignores `tokenFile`.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../runtime/shared/errors.js';
import { kubeconfigFile, type ClusterEntry, type KubeconfigFile, type UserEntry } from './schema.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** These are the cluster, user and namespace of the chosen context. */
export interface Target {
  cluster: ClusterEntry & { server: string };
  user: UserEntry;
  namespace: string;
}

export interface TargetOptions {
  kubeconfig?: string;
  context?: string;
}

/** Reads the given file, or else those of `KUBECONFIG`, or else `~/.kube/config`, or else the pod's account. */
export function loadTarget({ kubeconfig, context }: TargetOptions, env = process.env): Target {
  const files = (kubeconfig ? [kubeconfig] : defaultPaths(env)).map(readKubeconfig);
  // For each value, and for each name of a context, cluster or user, the first file that has it wins.
  const contextName = context || files.map((file) => file['current-context']).find(Boolean);
  if (!contextName) return targetOfPod(env) ?? noContext(files);

  const chosen = findNamed(files, 'contexts', contextName)?.context;
  if (!chosen) throw new Error(`it has no context "${contextName}".`);
  const cluster = findNamed(files, 'clusters', chosen.cluster)?.cluster;
  if (!cluster?.server) throw new Error(`it has no cluster with a server for the context "${contextName}".`);
  const user = findNamed(files, 'users', chosen.user)?.user ?? {};
  return { cluster: { ...cluster, server: cluster.server }, user, namespace: chosen.namespace || 'default' };
}

function defaultPaths(env: NodeJS.ProcessEnv): string[] {
  const paths = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(homedir(), '.kube', 'config')];
  return paths.filter((path) => existsSync(path));
}

function findNamed<List extends 'contexts' | 'clusters' | 'users'>(
  files: KubeconfigFile[],
  list: List,
  name: string | undefined,
) {
  type Entry = NonNullable<KubeconfigFile[List]>[number];
  return files.flatMap((file): Entry[] => file[list] ?? []).find((entry) => entry.name === name);
}

function readKubeconfig(path: string): KubeconfigFile {
  const text = readFileSync(path, 'utf8');
  try {
    const { data, error } = kubeconfigFile.safeParse(parse(text, withoutNulls, YAML_OPTIONS) ?? {});
    if (error) throw new Error(z.prettifyError(error));
    resolvePaths(data, dirname(resolve(path)));
    return data;
  } catch (error) {
    throw new Error(`${path} is not a kubeconfig. ${messageOf(error)}`);
  }
}

/** Pretty errors would quote the broken line, which may hold a token. */
const YAML_OPTIONS = { merge: true, uniqueKeys: false, prettyErrors: false };

/** kubectl writes `null` for a field that is unset. */
function withoutNulls(_key: unknown, value: unknown): unknown {
  return value ?? undefined;
}

/** A path in a kubeconfig is relative to that file. */
function resolvePaths({ clusters = [], users = [] }: KubeconfigFile, folder: string): void {
  for (const { cluster } of clusters) {
    if (cluster?.['certificate-authority']) {
      cluster['certificate-authority'] = resolve(folder, cluster['certificate-authority']);
    }
  }
  for (const { user = {} } of users) {
    user.tokenFile ||= user['token-file'];
    for (const field of ['client-certificate', 'client-key', 'tokenFile'] as const) {
      if (user[field]) user[field] = resolve(folder, user[field]);
    }
    // A command without a folder is looked up on the PATH.
    if (user.exec?.command.includes(sep)) user.exec.command = resolve(folder, user.exec.command);
  }
}

function targetOfPod(env: NodeJS.ProcessEnv): Target | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(SERVICE_ACCOUNT, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, 'certificate-authority': join(SERVICE_ACCOUNT, 'ca.crt') },
    user: { tokenFile },
    namespace: readFileSync(join(SERVICE_ACCOUNT, 'namespace'), 'utf8').trim(),
  };
}

function noContext(files: KubeconfigFile[]): never {
  throw new Error(files.length === 0 ? 'there is none.' : 'it names no current context.');
}
