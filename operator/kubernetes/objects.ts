// These are the types of Kubernetes objects as JSON. The library's classes are used as types only: they drop unknown fields.
import { isDeepStrictEqual } from 'node:util';
import type * as k8s from '@kubernetes/client-node';

type Json<T> = T extends Date ? string : T extends object ? { [Field in keyof T]: Json<T[Field]> } : T;

export type Metadata = Json<k8s.V1ObjectMeta>;

/** This is an object that the API server has stored. Cluster-wide objects have no namespace. */
export interface Resource {
  metadata: Metadata & { name: string; namespace: string; uid: string; resourceVersion: string };
}

/** This is an object that is yet to be created. */
export interface Draft {
  metadata: Metadata;
}

type Stored<T> = Resource & Omit<Json<T>, 'metadata'>;

export type PodSpec = Json<k8s.V1PodSpec>;
export type Container = Json<k8s.V1Container>;
export type ContainerStatus = Json<k8s.V1ContainerStatus>;
export type EnvVar = Json<k8s.V1EnvVar>;
export type EnvVarSource = Json<k8s.V1EnvVarSource>;
export type EnvFromSource = Json<k8s.V1EnvFromSource>;
export type OwnerReference = Json<k8s.V1OwnerReference>;
export type Volume = Json<k8s.V1Volume>;
export type PodTemplate = { metadata?: Metadata; spec?: Partial<PodSpec> };
export type PodDraft = Draft & { spec: PodSpec };

export type Pod = Stored<k8s.V1Pod> & { spec: PodSpec };
export type ClusterNode = Stored<k8s.V1Node>;
export type ResourceQuota = Stored<k8s.V1ResourceQuota>;
export type Secret = Stored<k8s.V1Secret>;
export type ConfigMap = Stored<k8s.V1ConfigMap>;
export type Service = Stored<k8s.V1Service>;
export type Lease = Stored<k8s.V1Lease>;
export type KubernetesEvent = Stored<k8s.CoreV1Event>;

export interface Address {
  namespace?: string;
  name: string;
}

export function keyOf({ namespace, name }: Address): string {
  return `${namespace ?? ''}/${name}`;
}

/** Tells whether writing `next` would leave the stored value as it is. */
export function isSameJson(stored: object, next: object): boolean {
  return isDeepStrictEqual(stored, JSON.parse(JSON.stringify(next)));
}
