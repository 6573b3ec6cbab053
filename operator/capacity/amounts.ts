// Resources are counted under the names that a ResourceQuota uses. CPUs are in thousandths, so that sums are exact.
import { MIB } from '../../runtime/shared/settings/units.js';
import type { Container, PodSpec } from '../kubernetes/objects.js';

export type Amounts = Record<string, number>;
type Quantities = Record<string, string | number> | undefined;

const SUFFIXES: Record<string, number> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  '': 1,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
};

export function parseQuantity(quantity: string | number): number {
  const [, number, suffix] = /^(.*?)([numkMGTPE]?|[KMGTPE]i)$/.exec(String(quantity))!;
  const unit = suffix.endsWith('i') ? 1024 ** ('KMGTPE'.indexOf(suffix[0]) + 1) : SUFFIXES[suffix];
  return Number(number) * unit || 0;
}

/** Converts a list of resources. A bare name, such as `cpu`, means the request. */
export function amountsOf(quantities: Quantities, prefix = 'requests.'): Amounts {
  const entries = Object.entries(quantities ?? {}).map(([name, quantity]) => {
    const key = quotaNameOf(name, prefix);
    return [key, Math.round(parseQuantity(quantity) * (key.endsWith('.cpu') ? 1000 : 1))];
  });
  return Object.fromEntries(entries) as Amounts;
}

function quotaNameOf(resource: string, prefix: string): string {
  if (resource === 'pods' || resource === 'count/pods') return 'pods';
  return /^(requests|limits)\./.test(resource) ? resource : prefix + resource;
}

/** Writes an amount exactly, as a quantity that a manifest could hold. */
export function formatAmount(resource: string, amount: number): string {
  if (resource.endsWith('.cpu')) return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  // Mebibytes are the only unit for bytes, so that two amounts in one message are easy to compare.
  return amount > 0 && amount % MIB === 0 ? `${amount / MIB}Mi` : String(amount);
}

export function addTo(total: Amounts, amounts: Amounts, times = 1): void {
  for (const name in amounts) total[name] = (total[name] ?? 0) + amounts[name] * times;
}

function amountsOfContainer({ resources = {} }: Container): Amounts {
  // A limit with no request is the request too.
  return { ...amountsOf({ ...resources.limits, ...resources.requests }), ...amountsOf(resources.limits, 'limits.') };
}

/** Counts a pod as the scheduler does: sidecars add to the containers, and other init containers run alone before them. */
export function amountsOfPod({ containers, initContainers = [], overhead }: PodSpec): Amounts {
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  const total: Amounts = { pods: 1 };
  for (const container of [...containers, ...sidecars]) addTo(total, amountsOfContainer(container));
  for (const container of initContainers) {
    for (const [name, amount] of Object.entries(amountsOfContainer(container))) {
      total[name] = Math.max(total[name] ?? 0, amount);
    }
  }
  addTo(total, amountsOf(overhead));
  // A quota adds the overhead to each limit that the pod has, too.
  for (const [name, amount] of Object.entries(amountsOf(overhead, 'limits.'))) {
    if (total[name]) total[name] += amount;
  }
  return total;
}
