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

/** This is a kind of object, and where the API server keeps it. */
export interface Kind<T extends Resource> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** This field is never set. It only ties the kind to its TypeScript type. */
  type?: T;
}

export function defineKind<T extends Resource>(
  apiVersion: string,
  kind: string,
  plural = `${kind.toLowerCase()}s`,
): Kind<T> {
  return { apiVersion, kind, plural };
}

export const PODS = defineKind<Pod>('v1', 'Pod');
export const NODES = defineKind<ClusterNode>('v1', 'Node');
export const QUOTAS = defineKind<ResourceQuota>('v1', 'ResourceQuota');
export const SECRETS = defineKind<Secret>('v1', 'Secret');
export const CONFIG_MAPS = defineKind<ConfigMap>('v1', 'ConfigMap');
export const SERVICES = defineKind<Service>('v1', 'Service');
export const EVENTS = defineKind<KubernetesEvent>('v1', 'Event');
export const LEASES = defineKind<Lease>('coordination.k8s.io/v1', 'Lease');
export const DEPLOYMENTS = defineKind('apps/v1', 'Deployment');
export const INGRESSES = defineKind('networking.k8s.io/v1', 'Ingress', 'ingresses');
export const NETWORK_POLICIES = defineKind('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');

export function pathOf({ apiVersion, plural }: Kind<Resource>, address: { namespace?: string; name?: string }): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const scope = address.namespace ? `/namespaces/${encodeURIComponent(address.namespace)}` : '';
  return `${root}${scope}/${plural}${address.name ? `/${encodeURIComponent(address.name)}` : ''}`;
}
