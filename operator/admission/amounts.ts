// Amounts of resources, under the names that a ResourceQuota uses. CPUs are in thousandths, so that sums are exact.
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

/** A bare name, such as `cpu`, means the request. */
export function amountsOf(quantities: Quantities, prefix = 'requests.'): Amounts {
  const entries = Object.entries(quantities ?? {}).map(([name, quantity]) => {
    const isPods = name === 'pods' || name === 'count/pods';
    const key = isPods ? 'pods' : /^(requests|limits)\./.test(name) ? name : prefix + name;
    return [key, Math.round(parseQuantity(quantity) * (key.endsWith('.cpu') ? 1000 : 1))];
  });
  return Object.fromEntries(entries) as Amounts;
}

export function addTo(total: Amounts, amounts: Amounts, times = 1): Amounts {
  for (const name in amounts) total[name] = (total[name] ?? 0) + amounts[name] * times;
  return total;
}

function amountsOfContainer({ resources = {} }: Container): Amounts {
  // A limit with no request is the request too.
  return { ...amountsOf({ ...resources.limits, ...resources.requests }), ...amountsOf(resources.limits, 'limits.') };
}

/** As the scheduler counts: sidecars add to the containers, and other init containers run alone before them. */
export function amountsOfPod({ containers, initContainers = [], overhead }: PodSpec): Amounts {
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  const total = [...containers, ...sidecars].reduce((sum, container) => addTo(sum, amountsOfContainer(container)), {});
  const peak: Amounts = { ...total, pods: 1 };
  for (const [name, amount] of initContainers.flatMap((container) => Object.entries(amountsOfContainer(container)))) {
    peak[name] = Math.max(peak[name] ?? 0, amount);
  }
  return addTo(peak, amountsOf(overhead));
}
