// These are the driver's Prometheus metrics. The only label with unbounded values is `executor`, and only live
// executors have series.
import { Counter, Gauge, Registry } from 'prom-client';
import type { ExecutorRecord } from './records/executor.js';
import { usageOf } from './records/storage.js';
import type { StatusStore } from './store/status-store.js';

type Sample = [labels: Record<string, string>, value: number];
/** A name that ends in `_total` is a counter. */
type Family = [name: string, help: string, samples: number | Sample[]];

function samplesBy(label: string, values: Record<string, number>, shared: Record<string, string> = {}): Sample[] {
  return Object.entries(values).map(([name, value]) => [{ ...shared, [label]: name }, value]);
}

function workMetrics({ jobCounts, stageCounts, activeStages, totals }: StatusStore): Family[] {
  const { succeeded, failed, killed } = totals;
  const jobs = { succeeded: jobCounts.SUCCEEDED, failed: jobCounts.FAILED, cancelled: jobCounts.CANCELLED };
  const { COMPLETE, FAILED, CANCELLED, SKIPPED } = stageCounts;
  const stages = { succeeded: COMPLETE, failed: FAILED, cancelled: CANCELLED, skipped: SKIPPED };
  const waiting = [...activeStages].map((stage) =>
    Math.max(0, stage.numTasks - stage.completed - stage.totals.running),
  );
  return [
    ['jobs_running', 'Jobs that are running.', jobCounts.RUNNING],
    ['jobs_total', 'Jobs that have ended.', samplesBy('outcome', jobs)],
    ['stages_running', 'Stages that are running.', activeStages.size],
    ['stages_total', 'Stage attempts that have ended.', samplesBy('outcome', stages)],
    ['tasks_running', 'Tasks that are running.', totals.running],
    ['tasks_pending', 'Tasks of running stages that wait for a core.', waiting.reduce((a, b) => a + b, 0)],
    ['tasks_total', 'Task attempts that have ended.', samplesBy('outcome', { succeeded, failed, killed })],
    ['task_run_seconds_total', 'Time for which ended tasks ran.', totals.runTime / 1000],
    ['task_gc_seconds_total', 'Time that ended tasks spent collecting garbage.', totals.gcTime / 1000],
    ['shuffle_fetch_wait_seconds_total', 'Time that tasks waited for shuffle input.', totals.fetchWaitTime / 1000],
    ['input_bytes_total', 'Bytes read from files.', totals.inputBytes],
    ['input_records_total', 'Records read from files.', totals.inputRecords],
    ['output_bytes_total', 'Bytes written to files.', totals.outputBytes],
    ['output_records_total', 'Records written to files.', totals.outputRecords],
    ['shuffle_read_bytes_total', 'Bytes read from shuffles.', totals.shuffleReadBytes],
    ['shuffle_read_records_total', 'Records read from shuffles.', totals.shuffleReadRecords],
    ['shuffle_write_bytes_total', 'Bytes written to shuffles.', totals.shuffleWriteBytes],
    ['shuffle_write_records_total', 'Records written to shuffles.', totals.shuffleWriteRecords],
    ['spill_bytes_total', 'Bytes spilled to disk.', totals.diskBytesSpilled],
  ];
}

function executorMetrics({ executors, executorsRemoved, storage }: StatusStore): Family[] {
  const live = [...executors.values()].filter(({ removed }) => !removed);
  const perExecutor = (measure: (executor: ExecutorRecord) => number) =>
    live.map((it): Sample => [{ executor: it.id }, measure(it)]);
  const used = live.flatMap(({ id, memory }) => {
    const { residentMemory: resident, heapMemory: heap, executionMemory: execution, storageMemory } = memory;
    const pools = { resident, heap, execution, storage: storageMemory, off_heap: memory.offHeapStorageMemory };
    return samplesBy('pool', pools, { executor: id });
  });
  const limits = live.flatMap((it) =>
    samplesBy('pool', { unified: it.unifiedMemory, off_heap: it.offHeapMemory }, { executor: it.id }),
  );
  const { memory, disk } = usageOf(storage.allBlocks());
  return [
    ['executors', 'Executors that are registered.', live.length],
    ['executors_removed_total', 'Executors that were lost or released.', executorsRemoved],
    ['executor_cores', "An executor's slots.", perExecutor(({ cores }) => cores)],
    ['executor_tasks_running', 'Tasks that an executor is running.', perExecutor(({ totals }) => totals.running)],
    ['executor_memory_bytes', "Memory in use, at an executor's last heartbeat.", used],
    ['executor_memory_limit_bytes', "The size of an executor's memory pools.", limits],
    ['executor_disk_bytes', "Disk in use, at an executor's last heartbeat.", perExecutor((it) => it.memory.diskUsed)],
    ['cached_bytes', 'The size of all cached partitions.', samplesBy('medium', { memory, disk })],
  ];
}

function driverMetrics({ application, environment }: StatusStore): Family[] {
  const version = new Map(environment.runtime).get('brazier.version') ?? '';
  const identity = { application_id: application.applicationId, name: application.appName, version };
  const { rss, heapUsed } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  return [
    ['application_info', 'Names the application. Always 1.', [[identity, 1]]],
    ['application_start_time_seconds', 'When this driver started, since the epoch.', application.time / 1000],
    [
      'driver_memory_bytes',
      "Memory that the driver's process uses.",
      samplesBy('pool', { resident: rss, heap: heapUsed }),
    ],
    ['driver_cpu_seconds_total', "CPU time of the driver's process.", (user + system) / 1e6],
  ];
}

/** Builds the metrics for one scrape. Nothing is updated between scrapes, so tasks pay nothing for them. */
export function registryOf(store: StatusStore): Registry {
  const registry = new Registry();
  for (const [name, help, given] of [...driverMetrics(store), ...workMetrics(store), ...executorMetrics(store)]) {
    const samples: Sample[] = typeof given === 'number' ? [[{}, given]] : given;
    if (samples.length === 0) continue;
    const options = { name: `brazier_${name}`, help, labelNames: Object.keys(samples[0][0]), registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  return registry;
}
