// Columns that several tables share.
import { html } from 'hono/html';
import type { TaskMetrics } from '../../plan/stage.js';
import type { JobRecord } from '../status/job.js';
import type { StageRecord } from '../status/stage.js';
import type { Metric, Totals } from '../status/totals.js';
import {
  bytes,
  count,
  duration,
  link,
  moment,
  NOTHING,
  place,
  stageHref,
  statusBadge,
  taskProgress,
  volume,
} from './parts.js';
import type { Content, Status } from './parts.js';
import { figure, optional, type Column } from './table.js';

export const VOLUMES: [title: string, size: Metric, records: Metric][] = [
  ['Input', 'inputBytes', 'inputRecords'],
  ['Output', 'outputBytes', 'outputRecords'],
  ['Shuffle read', 'shuffleReadBytes', 'shuffleReadRecords'],
  ['Shuffle write', 'shuffleWriteBytes', 'shuffleWriteRecords'],
];

export function dataColumns<Row>(metricsOf: (row: Row) => TaskMetrics): Column<Row>[] {
  const volumes = VOLUMES.map(([title, size, records]) =>
    figure<Row>(
      title,
      (row) => metricsOf(row)[size] ?? 0,
      (amount, row) => volume(amount, metricsOf(row)[records]),
    ),
  );
  return [...volumes, figure('Spill', (row) => metricsOf(row).diskBytesSpilled ?? 0, bytes)];
}

export function totalsColumns<Row extends { totals: Totals }>(): Column<Row>[] {
  return [
    figure('Tasks done', ({ totals }) => totals.succeeded, count),
    optional(figure('Failed', ({ totals }) => totals.failed, count)),
    optional(figure('Killed', ({ totals }) => totals.killed, count)),
    figure('Task time', ({ totals }) => totals.taskTime, duration),
    figure('GC time', ({ totals }) => totals.gcTime, duration),
    ...dataColumns<Row>(({ totals }) => totals).map(optional),
  ];
}

/** Undefined for what has not begun. */
export function elapsed({ submitted, ended }: JobRecord | StageRecord, now: number): number | undefined {
  return submitted === undefined ? undefined : (ended ?? now) - submitted;
}

export function timingColumns<Row extends JobRecord | StageRecord>(now: number): Column<Row>[] {
  return [
    { title: 'Submitted', value: (row) => row.submitted ?? 0, cell: (row) => moment(row.submitted) },
    figure(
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
      cell: (stage) => html`${link(stageHref(stage), stage.operator)} ${place(stage.site)}${errorLine(stage.failure)}`,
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
