// Several tables share these columns.
import { html } from 'hono/html';
import type { TaskMetrics } from '../../../../shared/plan/stage.js';
import type { StageRecord } from '../../records/stage.js';
import type { Metric, Totals } from '../../records/totals.js';
import {
  bytes,
  count,
  duration,
  link,
  timestamp,
  NOTHING,
  callSite,
  stageHref,
  statusBadge,
  taskProgress,
  sizeAndRecords,
} from './elements.js';
import type { Content, Status } from './elements.js';
import { numberColumn, optional, type Column } from './table.js';

interface DataMetric {
  title: string;
  size: Metric;
  records: Metric;
  /** These bytes count toward the size, but fewer of them may have been read. */
  upperBound?: Metric;
}

export const DATA_METRICS: DataMetric[] = [
  { title: 'Input', size: 'inputBytes', records: 'inputRecords', upperBound: 'localParquetBytes' },
  { title: 'Output', size: 'outputBytes', records: 'outputRecords' },
  { title: 'Shuffle read', size: 'shuffleReadBytes', records: 'shuffleReadRecords' },
  { title: 'Shuffle write', size: 'shuffleWriteBytes', records: 'shuffleWriteRecords' },
];

export function dataSize({ size, upperBound }: DataMetric, metrics: TaskMetrics): number {
  return (metrics[size] ?? 0) + ((upperBound && metrics[upperBound]) ?? 0);
}

function isUpperBound({ upperBound }: DataMetric, metrics: TaskMetrics): boolean {
  return upperBound !== undefined && (metrics[upperBound] ?? 0) > 0;
}

export function dataCell(data: DataMetric, metrics: TaskMetrics): Content {
  const figures = sizeAndRecords(dataSize(data, metrics), metrics[data.records]);
  return isUpperBound(data, metrics) ? ['up to ', figures] : figures;
}

export function dataColumns<Row>(metricsOf: (row: Row) => TaskMetrics): Column<Row>[] {
  const dataMetrics = DATA_METRICS.map((data) =>
    numberColumn<Row>(
      data.title,
      (row) => dataSize(data, metricsOf(row)),
      (_, row) => dataCell(data, metricsOf(row)),
    ),
  );
  return [...dataMetrics, numberColumn('Spill', (row) => metricsOf(row).diskBytesSpilled ?? 0, bytes)];
}

export function totalsColumns<Row extends { totals: Totals }>(): Column<Row>[] {
  return [
    numberColumn('Tasks done', ({ totals }) => totals.succeeded, count),
    optional(numberColumn('Failed attempts', ({ totals }) => totals.failed, count)),
    optional(numberColumn('Killed', ({ totals }) => totals.killed, count)),
    numberColumn('Task time', ({ totals }) => totals.taskTime, duration),
    numberColumn('GC time', ({ totals }) => totals.gcTime, duration),
    ...dataColumns<Row>(({ totals }) => totals).map(optional),
  ];
}

/** A job, a stage and a query each have these times. */
interface Timed {
  submitted?: number;
  ended?: number;
}

/** Returns how long something has run, or undefined if it has not begun. */
export function elapsed({ submitted, ended }: Timed, now: number): number | undefined {
  return submitted === undefined ? undefined : (ended ?? now) - submitted;
}

export function timingColumns<Row extends Timed>(now: number): Column<Row>[] {
  return [
    { title: 'Submitted', value: (row) => row.submitted ?? 0, cell: (row) => timestamp(row.submitted) },
    numberColumn(
      'Duration',
      (row) => elapsed(row, now) ?? 0,
      (_, row) => duration(elapsed(row, now)),
    ),
  ];
}

export function errorLine(text: string | undefined): Content {
  return text && html`<div class="bad-text clipped">${text.split('\n')[0]}</div>`;
}

export function stageColumns(
  now: number,
  statusOf = (stage: StageRecord): Status => stage.status,
): Column<StageRecord>[] {
  return [
    {
      title: 'Stage',
      value: ({ id }) => id,
      cell: ({ id, attempt }) => (attempt > 0 ? `${id}, retry ${attempt}` : id),
    },
    {
      title: 'Operator',
      kind: 'wide',
      value: ({ name }) => name,
      cell: (stage) =>
        html`${link(stageHref(stage), stage.operator)}
        ${callSite(stage.site)}${stage.status === 'FAILED' && errorLine(stage.failure)}`,
    },
    { title: 'Status', value: statusOf, cell: (stage) => statusBadge(statusOf(stage)) },
    ...timingColumns(now),
    {
      title: 'Tasks',
      value: ({ numTasks }) => numTasks,
      cell: ({ status, completed, totals, numTasks }) =>
        status === 'SKIPPED' ? NOTHING : taskProgress(completed, totals.running, totals.failed, numTasks),
    },
    ...dataColumns<StageRecord>(({ totals }) => totals),
  ];
}
