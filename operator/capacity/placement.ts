// Decides which nodes a pod may go to. Rules between pods, and those of volumes, are left to Kubernetes.
import type { ClusterNode, PodSpec } from '../kubernetes/objects.js';
import { amountsOf, type Amounts } from './amounts.js';

export interface NodeView {
  name: string;
  usable: boolean;
  labels: Record<string, string>;
  taints: { key: string; value?: string; effect: string }[];
  allocatable: Amounts;
}

export type Constraints = Pick<PodSpec, 'nodeName' | 'nodeSelector' | 'tolerations' | 'affinity'>;

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export function viewOfNode({ metadata, spec, status }: ClusterNode): NodeView {
  const isReady = status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
  return {
    name: metadata.name,
    usable: Boolean(isReady) && !spec?.unschedulable,
    labels: metadata.labels ?? {},
    taints: (spec?.taints ?? []).filter(({ effect }) => effect !== 'PreferNoSchedule'),
    allocatable: amountsOf(status?.allocatable),
  };
}

export function mayRunOn(pod: Constraints, node: NodeView): boolean {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const meetsAffinity = terms?.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.every((requirement) => meets(requirement, node.labels[requirement.key])) &&
      matchFields.every((requirement) => meets(requirement, node.name)),
  );
  return (
    node.usable &&
    (pod.nodeName ?? node.name) === node.name &&
    Object.entries(pod.nodeSelector ?? {}).every(([key, value]) => node.labels[key] === value) &&
    node.taints.every((taint) => tolerates(pod, taint)) &&
    (meetsAffinity ?? true)
  );
}

function tolerates({ tolerations = [] }: Constraints, taint: NodeView['taints'][number]): boolean {
  return tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
}

function meets({ operator, values = [] }: Requirement, label: string | undefined): boolean {
  if (label === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  if (operator === 'In' || operator === 'NotIn') return values.includes(label) === (operator === 'In');
  if (operator === 'Gt') return Number(label) > Number(values[0]);
  if (operator === 'Lt') return Number(label) < Number(values[0]);
  return operator === 'Exists';
}
