// Decides which pods a ResourceQuota counts.
import type { PodSpec, ResourceQuota } from '../kubernetes/objects.js';
import { amountsOf, type Amounts } from './amounts.js';

/** These are the properties of a pod by which a quota's scopes select it. */
export interface QuotaTraits {
  hasDeadline?: boolean;
  priorityClass?: string;
  hasCrossNamespaceAffinity?: boolean;
}

interface Scope {
  scopeName: string;
  operator: string;
  values?: string[];
}

export interface QuotaView {
  namespace: string;
  name: string;
  hard: Amounts;
  used: Amounts;
  /** The quota counts a pod that is in all of these. */
  scopes?: Scope[];
}

export function viewOfQuota({ metadata, spec, status }: ResourceQuota): QuotaView {
  const named = (spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' }));
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    hard: amountsOf(spec?.hard),
    used: amountsOf(status?.used),
    scopes: [...named, ...(spec?.scopeSelector?.matchExpressions ?? [])],
  };
}

export function quotaTraitsOf({ activeDeadlineSeconds, priorityClassName, affinity }: PodSpec): QuotaTraits {
  const terms = [affinity?.podAffinity, affinity?.podAntiAffinity].flatMap((rules) => [
    ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ podAffinityTerm }) => podAffinityTerm),
  ]);
  return {
    hasDeadline: activeDeadlineSeconds !== undefined,
    priorityClass: priorityClassName || undefined,
    hasCrossNamespaceAffinity: terms.some((term) => Boolean(term?.namespaces?.length || term?.namespaceSelector)),
  };
}

export function quotaCovers(quota: QuotaView, namespace: string | undefined, traits: QuotaTraits = {}): boolean {
  return quota.namespace === namespace && (quota.scopes ?? []).every((scope) => isInScope(traits, scope));
}

function isInScope(traits: QuotaTraits, scope: Scope): boolean {
  switch (scope.scopeName) {
    case 'Terminating':
      return traits.hasDeadline === true;
    case 'NotTerminating':
      return traits.hasDeadline !== true;
    // Every driver and executor requests CPU and memory, so none is BestEffort.
    case 'NotBestEffort':
      return true;
    case 'CrossNamespacePodAffinity':
      return traits.hasCrossNamespaceAffinity === true;
    case 'PriorityClass':
      return hasPriorityClass(traits.priorityClass, scope);
    default:
      return false;
  }
}

function hasPriorityClass(name: string | undefined, { operator, values = [] }: Scope): boolean {
  if (operator === 'Exists') return name !== undefined;
  if (operator === 'DoesNotExist') return name === undefined;
  const isListed = name !== undefined && values.includes(name);
  return operator === 'In' ? isListed : !isListed;
}
