// These are the fields of a kubeconfig that Brazier reads. Other fields are ignored.
import { z } from 'zod';

const text = z.string().optional();

const cluster = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': z.boolean().optional(),
  'tls-server-name': text,
  'proxy-url': text,
  extensions: z.array(z.object({ name: text, extension: z.unknown().optional() })).optional(),
});

const execPlugin = z.object({
  apiVersion: text,
  command: z.string(),
  args: z.array(z.coerce.string()).optional(),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string().optional() })).optional(),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: z.boolean().optional(),
});

const user = z.object({
  token: text,
  tokenFile: text,
  /** kubectl does not know this spelling, but Brazier has always read it. */
  'token-file': text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).optional(),
  exec: execPlugin.optional(),
  'auth-provider': z.unknown().optional(),
});

const context = z.object({ cluster: text, user: text, namespace: text });

export const kubeconfigFile = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: text, cluster: cluster.optional() })).optional(),
  users: z.array(z.object({ name: text, user: user.optional() })).optional(),
  contexts: z.array(z.object({ name: text, context: context.optional() })).optional(),
});

export type KubeconfigFile = z.output<typeof kubeconfigFile>;
export type ClusterEntry = z.output<typeof cluster>;
export type UserEntry = z.output<typeof user>;
export type ExecPlugin = z.output<typeof execPlugin>;
