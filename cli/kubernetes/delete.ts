import { APPLICATIONS } from '../../operator/kubernetes/kinds.js';
import type { Application } from '../../operator/resources/application.js';
import { changesOf } from './changes.js';
import { getApplication, withCluster, type Cluster, type ClusterOptions } from './cluster.js';

export function deleteApplications(names: string[], options: ClusterOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    const applications = await Promise.all(names.map((name) => getApplication(cluster, name)));
    await Promise.all(applications.map((application) => removeApplication(cluster, application)));
    for (const name of names) console.log(`Deleted ${name}.`);
  });
}

/** Resolves once its name is free. */
export async function removeApplication(cluster: Cluster, application: Application): Promise<void> {
  await cluster.client.delete(APPLICATIONS, application.metadata, { propagationPolicy: 'Background' });
  const changes = changesOf(cluster, application);
  while (!(await changes.next()).done);
}
