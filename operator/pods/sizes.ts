// Works out how many pods an application has, and how large they are.
import { MIB, parseBytes } from '../../runtime/shared/settings/units.js';
import type { Container, PodSpec } from '../kubernetes/objects.js';
import type { ApplicationSpec } from '../resources/application.js';
import type { Role } from '../resources/names.js';

const MIN_OVERHEAD = 384 * MIB;
const OVERHEAD_FRACTION = 0.1;
const DEFAULT_DRIVER_CPU = '250m';

export function executorLimits({ executor, dynamicAllocation: dynamic }: ApplicationSpec) {
  if (!dynamic?.enabled) return { min: executor.instances, max: executor.instances, initial: executor.instances };
  const { minExecutors: min, maxExecutors: max, initialExecutors: initial = min } = dynamic;
  return { min, max, initial };
}

export function mebibytesOf(size: string | undefined): number {
  return Math.ceil((parseBytes(size ?? '0', 'm') ?? 0) / MIB);
}

function resourcesOf(spec: ApplicationSpec, role: Role, given: Container['resources'] = {}): Container['resources'] {
  const { memory, memoryOverhead, cores, coreRequest, coreLimit } = spec[role];
  const conf = spec.sparkConf ?? {};
  const hasOffHeap = role === 'executor' && conf['spark.memory.offHeap.enabled']?.toLowerCase() === 'true';
  const offHeap = hasOffHeap ? (parseBytes(conf['spark.memory.offHeap.size'] ?? '0', 'b') ?? 0) / MIB : 0;
  const heap = mebibytesOf(memory);
  const overhead = memoryOverhead
    ? mebibytesOf(memoryOverhead)
    : Math.max(MIN_OVERHEAD / MIB, heap * OVERHEAD_FRACTION);
  const total = `${Math.ceil(heap + overhead + offHeap)}Mi`;
  const cpu = String(coreRequest ?? given.requests?.cpu ?? cores ?? DEFAULT_DRIVER_CPU);
  return {
    ...given,
    requests: { ...given.requests, cpu, memory: total },
    limits: { ...given.limits, ...(coreLimit !== undefined && { cpu: String(coreLimit) }), memory: total },
  };
}

/** Returns the role's template with the driver's or executor's container first, named and sized. */
export function sizedPodSpec(spec: ApplicationSpec, role: Role): PodSpec {
  const { containers = [], ...rest } = spec[role].template?.spec ?? {};
  const own = mainContainerOf(containers, role);
  const main = { ...own, name: role, resources: resourcesOf(spec, role, own?.resources) };
  return { ...rest, containers: [main, ...containers.filter((container) => container !== own)] };
}

/** The container that is named for the role runs it, or else the first that has no image. */
export function mainContainerOf(containers: Container[], role: Role): Container | undefined {
  return containers.find(({ name }) => name === role) ?? containers.find(({ image }) => !image);
}
