// How Spark's REST API spells what several of its answers share.
import type { ExecutorMetrics } from '../../rpc/messages.js';

/** The release whose API this follows. Tools choose their requests by it. */
export const SPARK_VERSION = '4.1.2';

export function sparkDate(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace('Z', 'GMT');
}

export function nanoseconds(milliseconds = 0): number {
  return Math.round(milliseconds * 1e6);
}

/** Spark's figures are all whole, and typed clients refuse a fraction. */
export function whole(figure = 0): number {
  return Math.round(figure);
}

/** Fields for what Brazier does not have or does not measure. */
export function zeros<Name extends string>(...names: Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name) => [name, 0])) as Record<Name, number>;
}

export function killedSummary(killed: number): Record<string, number> {
  return killed > 0 ? { killed } : {};
}

export function peakMemoryMetrics(peak: ExecutorMetrics, gcTime: number) {
  return {
    JVMHeapMemory: whole(peak.heapMemory),
    OnHeapExecutionMemory: whole(peak.executionMemory),
    OnHeapStorageMemory: whole(peak.storageMemory),
    OffHeapStorageMemory: whole(peak.offHeapStorageMemory),
    OnHeapUnifiedMemory: whole(peak.executionMemory + peak.storageMemory),
    OffHeapUnifiedMemory: whole(peak.offHeapStorageMemory),
    ProcessTreeJVMRSSMemory: whole(peak.residentMemory),
    TotalGCTime: whole(gcTime),
    ...zeros('JVMOffHeapMemory', 'OffHeapExecutionMemory', 'DirectPoolMemory', 'MappedPoolMemory'),
    ...zeros('ProcessTreeJVMVMemory', 'ProcessTreePythonVMemory', 'ProcessTreePythonRSSMemory'),
    ...zeros('ProcessTreeOtherVMemory', 'ProcessTreeOtherRSSMemory', 'ConcurrentGCCount', 'ConcurrentGCTime'),
    ...zeros('MinorGCCount', 'MinorGCTime', 'MajorGCCount', 'MajorGCTime'),
  };
}
