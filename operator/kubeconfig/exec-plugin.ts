// Runs a kubeconfig's credential plugin, such as `aws eks get-token`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { messageOf } from '../../runtime/shared/errors.js';
import type { ClusterEntry, ExecPlugin } from './schema.js';

const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

const execCredential = z.object({
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export type PluginCredential = z.output<typeof execCredential>['status'];

export async function runPlugin(plugin: ExecPlugin, cluster: ClusterEntry): Promise<PluginCredential> {
  const interactive = plugin.interactiveMode !== 'Never' && Boolean(process.stdin.isTTY);
  const spec = { interactive, cluster: plugin.provideClusterInfo ? clusterInfoOf(cluster) : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env?.map(({ name, value = '' }) => [name, value]) ?? []),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: plugin.apiVersion, kind: 'ExecCredential', spec }),
  };
  try {
    // The plugin's prompts and errors go straight to the user.
    const child = spawn(plugin.command, plugin.args ?? [], {
      env,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (code !== 0) throw new Error(`It exited with code ${code}.`);
    return parseCredential(output);
  } catch (error) {
    const problem = `The kubeconfig's credential plugin ${plugin.command} failed. ${messageOf(error)}`;
    throw new Error([problem, plugin.installHint].filter(Boolean).join('\n'));
  }
}

/** The parser's own error would quote the output, which may hold a token. */
function parseCredential(output: string): PluginCredential {
  try {
    return execCredential.parse(JSON.parse(output)).status;
  } catch {
    throw new Error('It printed no ExecCredential.');
  }
}

function clusterInfoOf({ extensions, 'certificate-authority': file, ...cluster }: ClusterEntry): object {
  return {
    ...cluster,
    'certificate-authority-data': file ? readFileSync(file, 'base64') : cluster['certificate-authority-data'],
    config: extensions?.find(({ name }) => name === PLUGIN_EXTENSION)?.extension,
  };
}
