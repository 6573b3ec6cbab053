import { stringify } from 'yaml';
import { isAlreadyExists } from '../../operator/kubernetes/errors.js';
import { CONFIG_MAPS } from '../../operator/kubernetes/kinds.js';
import { APPLICATIONS } from '../../operator/resources/kinds.js';
import { isFinished, type BrazierApplication } from '../../operator/resources/application.js';
import { ownedBy } from '../../operator/resources/names.js';
import { BrazierError } from '../../runtime/shared/errors.js';
import { packProgram } from '../program/pack.js';
import { readBaseManifest, type ApplicationDraft } from './base-manifest.js';
import { checkSpec } from './check-spec.js';
import { isTransient, withCluster, type Cluster, type ClusterOptions } from './cluster.js';
import { removeApplication } from './delete.js';
import { draftApplication, draftProgram, withProgram, type Overrides } from './draft.js';
import { follow } from './follow.js';

export interface SubmitOptions extends ClusterOptions, Overrides {
  filename?: string;
  include?: string[];
  detach?: boolean;
  dryRun?: boolean;
}

/** Resolves to the exit code. */
export async function submit(file: string | undefined, args: string[], options: SubmitOptions): Promise<number> {
  const base = options.filename ? readBaseManifest(options.filename) : { metadata: {}, spec: {} };
  if (file === undefined && !(base.spec.source ?? base.spec.sourceConfigMap ?? base.spec.mainApplicationFile)) {
    throw new BrazierError('NO_PROGRAM', 'Name the program to submit, or give a manifest that names one with -f.');
  }
  if (file === undefined && options.include?.length) {
    throw new BrazierError('NO_PROGRAM', '--include packs files with a program, so name the program to submit.');
  }
  const draft = draftApplication(base, { file, args }, options);
  checkSpec(draft.spec);
  const archive = file === undefined ? undefined : await packProgram(file, options.include);
  if (options.dryRun) {
    process.stdout.write(manifestsOf(draft, archive));
    return 0;
  }
  return withCluster({ ...options, namespace: draft.metadata.namespace }, async (cluster) => {
    draft.metadata.namespace = cluster.namespace;
    const application = await attachOrStart(cluster, draft, archive);
    if (!options.detach) return followUntilInterrupted(cluster, application);
    console.log(application.metadata.name);
    return 0;
  });
}

export function manifestsOf(draft: ApplicationDraft, archive: Buffer | undefined): string {
  const program = archive && draftProgram(draft, archive);
  const objects = [
    ...(program ? [{ ...typeOf(CONFIG_MAPS), ...program }] : []),
    { ...typeOf(APPLICATIONS), ...(program ? withProgram(draft, program.metadata.name) : draft) },
  ];
  return objects.map((object) => stringify(object, { version: '1.1', lineWidth: 0 })).join('---\n');
}

export async function attachOrStart(
  cluster: Cluster,
  draft: ApplicationDraft,
  archive?: Buffer,
): Promise<BrazierApplication> {
  const name = draft.metadata.name!;
  const existing = await cluster.client.find(APPLICATIONS, { namespace: cluster.namespace, name });
  if (existing && !isFinished(existing.status) && !existing.metadata.deletionTimestamp) {
    console.error(`${name} is under way already. Attaching to it, with the program and settings that it has.`);
    return existing;
  }
  if (existing) {
    await checkAccepted(cluster, archive ? withProgram(draft, name) : draft);
    console.error(`Replacing the earlier ${name}, which has ended.`);
    await removeApplication(cluster, existing);
  }
  try {
    return await (archive ? createWithProgram(cluster, draft, archive) : create(cluster, draft));
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
    console.error(`${name} has just been started by someone else. Attaching to it.`);
    return cluster.client.get(APPLICATIONS, { namespace: cluster.namespace, name });
  }
}

/** Tries the new manifest in a dry run, so that the old application is not deleted for one that is refused. */
async function checkAccepted(cluster: Cluster, draft: ApplicationDraft): Promise<void> {
  try {
    await create(cluster, draft, { dryRun: 'All' });
  } catch (error) {
    if (!isAlreadyExists(error)) throw error;
  }
}

/** The ConfigMap comes first, or the driver's pod would wait out a back-off for its volume. */
async function createWithProgram(
  cluster: Cluster,
  draft: ApplicationDraft,
  archive: Buffer,
): Promise<BrazierApplication> {
  const { client } = cluster;
  const program = draftProgram(draft, archive);
  // The name is generated, because a replaced application's ConfigMap may still wait for the garbage collector.
  const fresh = { ...program.metadata, name: undefined, generateName: `${program.metadata.name}-` };
  const { metadata } = await client.create(CONFIG_MAPS, { ...program, metadata: fresh });
  const application = await create(cluster, withProgram(draft, metadata.name)).catch(async (error: unknown) => {
    if (!isTransient(error)) {
      await client.delete(CONFIG_MAPS, metadata);
      throw error;
    }
    // After a lost answer the application may exist, now or in a moment, and need its program.
    const created = await client.find(APPLICATIONS, { namespace: cluster.namespace, name: draft.metadata.name! });
    if (created?.spec.sourceConfigMap?.name !== metadata.name) throw error;
    return created;
  });
  await client.patch(CONFIG_MAPS, metadata, { metadata: { ownerReferences: ownedBy(APPLICATIONS, application) } });
  return application;
}

/** As with kubectl, a mistyped field is an error. */
function create({ client }: Cluster, draft: ApplicationDraft, query = {}): Promise<BrazierApplication> {
  return client.create(APPLICATIONS, draft, { ...query, fieldValidation: 'Strict' });
}

function followUntilInterrupted(cluster: Cluster, application: BrazierApplication): Promise<number> {
  const target = `${application.metadata.name} -n ${cluster.namespace}`;
  process.once('SIGINT', () => {
    console.error(`\nIt goes on. \`brazier logs -f ${target}\` follows it, and \`brazier delete ${target}\` stops it.`);
    process.exit(130);
  });
  return follow(cluster, application);
}

function typeOf({ apiVersion, kind }: { apiVersion: string; kind: string }) {
  return { apiVersion, kind };
}
