import type { Application } from '../resources/application.js';
import type { ScheduledApplication } from '../resources/scheduled-application.js';
import type {
  ClusterNode,
  ConfigMap,
  KubernetesEvent,
  Lease,
  Pod,
  Resource,
  ResourceQuota,
  Secret,
  Service,
} from './objects.js';

/** A kind of object, and where the API server keeps it. */
export interface Kind<T extends Resource> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Never set. It ties the kind to its type. */
  type?: T;
}

export const GROUP = 'brazier.dev';
export const VERSION = 'v1alpha1';

function kind<T extends Resource>(apiVersion: string, name: string): Kind<T> {
  return { apiVersion, kind: name, plural: `${name.toLowerCase()}s` };
}

export const APPLICATIONS = kind<Application>(`${GROUP}/${VERSION}`, 'BrazierApplication');
export const SCHEDULED_APPLICATIONS = kind<ScheduledApplication>(`${GROUP}/${VERSION}`, 'ScheduledBrazierApplication');
export const PODS = kind<Pod>('v1', 'Pod');
export const NODES = kind<ClusterNode>('v1', 'Node');
export const QUOTAS = kind<ResourceQuota>('v1', 'ResourceQuota');
export const SECRETS = kind<Secret>('v1', 'Secret');
export const CONFIG_MAPS = kind<ConfigMap>('v1', 'ConfigMap');
export const SERVICES = kind<Service>('v1', 'Service');
export const EVENTS = kind<KubernetesEvent>('v1', 'Event');
export const LEASES = kind<Lease>('coordination.k8s.io/v1', 'Lease');

export function pathOf({ apiVersion, plural }: Kind<Resource>, address: { namespace?: string; name?: string }): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = address.namespace ? `/namespaces/${encodeURIComponent(address.namespace)}` : '';
  return `${root}${scope}/${plural}${address.name ? `/${encodeURIComponent(address.name)}` : ''}`;
}
