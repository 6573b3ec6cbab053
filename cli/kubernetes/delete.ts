import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { BrazierApplication } from '../../operator/resources/application.js';
import { changesOf } from './changes.js';
import { getApplication, withCluster, type Cluster, type ClusterOptions } from './cluster.js';

export function deleteApplications(names: string[], options: ClusterOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const applications = await Promise.all(names.map((name) => getApplication(cluster, name)));
    await Promise.all(applications.map((application) => removeApplication(cluster, application)));
    for (const name of names) console.log(`Deleted ${name}.`);
  });
}

/** Deletes the application, and resolves once its name is free. */
export async function removeApplication(cluster: Cluster, application: BrazierApplication): Promise<void> {
  await cluster.client.delete(APPLICATIONS, application.metadata, { propagationPolicy: 'Background' });
  for await (const { metadata } of changesOf(cluster, application)) {
    const isGone = metadata.deletionTimestamp !== undefined && !metadata.finalizers?.length;
    if (isGone) return;
  }
}
