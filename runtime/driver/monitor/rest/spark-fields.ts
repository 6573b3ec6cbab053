// These functions format the fields that several answers of Spark's REST API share.
import type { ExecutorMetrics } from '../../../shared/rpc/messages.js';

/** The API follows this release of Spark. Tools choose their requests by it. */
export const SPARK_VERSION = '4.1.2';

export function sparkDate(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString().replace('Z', 'GMT');
}

/** Spark counts a cancelled job or stage as failed. */
export function sparkStatus(status: string): string {
  return status === 'CANCELLED' || status === 'LOST' ? 'FAILED' : status;
}

export function nanoseconds(milliseconds = 0): number {
  return Math.round(milliseconds * 1e6);
}

/** Rounds a number, since Spark's are all whole and typed clients refuse a fraction. */
export function rounded(value = 0): number {
  return Math.round(value);
}

/** Makes the fields for what Brazier does not have or does not measure. */
export function zeros<Name extends string>(...names: Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name) => [name, 0])) as Record<Name, number>;
}

export function killedSummary(killed: number): Record<string, number> {
  return killed > 0 ? { killed } : {};
}

export function peakMemoryMetrics(peak: ExecutorMetrics, gcTime: number) {
  return {
    JVMHeapMemory: rounded(peak.heapMemory),
    OnHeapExecutionMemory: rounded(peak.executionMemory),
    OnHeapStorageMemory: rounded(peak.storageMemory),
    OffHeapStorageMemory: rounded(peak.offHeapStorageMemory),
    OnHeapUnifiedMemory: rounded(peak.executionMemory + peak.storageMemory),
    OffHeapUnifiedMemory: rounded(peak.offHeapStorageMemory),
    ProcessTreeJVMRSSMemory: rounded(peak.residentMemory),
    TotalGCTime: rounded(gcTime),
    ...zeros('JVMOffHeapMemory', 'OffHeapExecutionMemory', 'DirectPoolMemory', 'MappedPoolMemory'),
    ...zeros('ProcessTreeJVMVMemory', 'ProcessTreePythonVMemory', 'ProcessTreePythonRSSMemory'),
    ...zeros('ProcessTreeOtherVMemory', 'ProcessTreeOtherRSSMemory', 'ConcurrentGCCount', 'ConcurrentGCTime'),
    ...zeros('MinorGCCount', 'MinorGCTime', 'MajorGCCount', 'MajorGCTime'),
  };
}
