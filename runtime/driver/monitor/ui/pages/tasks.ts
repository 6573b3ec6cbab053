// These functions render the sections of a stage's page that show its tasks.
import { html } from 'hono/html';
import { formatCount, formatDuration, plural } from '../../../../shared/format.js';
import { groupBy } from '../../records/group-by.js';
import { quantilesOf } from '../../records/quantiles.js';
import { schedulerDelayOf, durationOf, type StageRecord, type TaskRecord } from '../../records/stage.js';
import type { Metric } from '../../records/totals.js';
import { dataColumns, errorLine, DATA_METRICS } from '../components/columns.js';
import type { View } from '../components/page-frame.js';
import {
  bytes,
  count,
  duration,
  legend,
  timestamp,
  muted,
  note,
  percent,
  section,
  statusBadge,
  toneOf,
  labelOf,
} from '../components/elements.js';
import type { Content } from '../components/elements.js';
import { numberColumn, optional, table, type Column } from '../components/table.js';
import { timeline, type Bar } from '../components/timeline.js';

const MAX_BARS = 500;
const QUANTILES = { Min: 0, '25%': 0.25, Median: 0.5, '75%': 0.75, '95%': 0.95, Max: 1 };

type Measure = (task: TaskRecord) => number;

function metric(name: Metric): Measure {
  return ({ metrics }) => metrics[name] ?? 0;
}

const fetching = metric('fetchWaitTime');
const writing = metric('shuffleWriteTime');
const PHASES: [className: string, label: string, time: Measure][] = [
  ['waiting', 'Scheduling', (task) => schedulerDelayOf(task) + metric('deserializeTime')(task)],
  ['fetching', 'Shuffle read', fetching],
  ['good', 'Computing', (task) => Math.max(0, metric('runTime')(task) - fetching(task) - writing(task))],
  ['writing', 'Shuffle write', writing],
];

const MEASURES: [label: string, measure: Measure, format: (amount: number) => Content][] = [
  ['Duration', (task) => task.duration ?? 0, duration],
  ['Scheduler delay', schedulerDelayOf, duration],
  ['GC time', metric('gcTime'), duration],
  ...DATA_METRICS.flatMap(({ title, size, records }): typeof MEASURES => [
    [`${title} size`, metric(size), bytes],
    [`${title} records`, metric(records), count],
  ]),
  ['Local Parquet input, at most', metric('localParquetBytes'), bytes],
  ['Shuffle fetch wait', fetching, duration],
  ['Peak execution memory', metric('peakExecutionMemory'), bytes],
  ['Spill', metric('diskBytesSpilled'), bytes],
];

function taskBar(task: TaskRecord, now: number): Bar {
  const { info, status, launched } = task;
  const time = durationOf(task, now);
  const title = `Task ${info.taskId}, partition ${info.partition}. ${labelOf(status)}, ${formatDuration(time)}.`;
  const phases = status === 'SUCCESS' ? PHASES.filter(([, , timeOf]) => timeOf(task) > time / 100) : [];
  const content = phases.map(
    ([className, , timeOf]) => html`<i class="${className}" style="width:${percent(timeOf(task), time)}"></i>`,
  );
  return { from: launched, to: launched + time, className: `task ${toneOf(status)}`, title, content };
}

export function taskTimeline(stage: StageRecord, now: number): Content {
  if (stage.tasks.size === 0) return undefined;
  const longestFirst = [...stage.tasks.values()].sort((a, b) => durationOf(b, now) - durationOf(a, now));
  const tracks = [...groupBy(longestFirst.slice(0, MAX_BARS), ({ info }) => info.executorId)]
    .sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1))
    .map(([id, tasks]) => ({ name: `Executor ${id}`, bars: tasks.map((task) => taskBar(task, now)) }));
  const to = Math.max(stage.ended ?? now, ...tracks.flatMap(({ bars }) => bars.map((bar) => bar.to)));
  const leftOut =
    stage.tasks.size > MAX_BARS && note(`These are the ${MAX_BARS} longest of ${formatCount(stage.tasks.size)} tasks.`);
  const keys = legend([
    ...PHASES.map(([className, label]): [string, string] => [className, label]),
    ['active', 'Running'],
    ['bad', 'Failed'],
  ]);
  return section('Task timeline', [timeline(tracks, stage.submitted!, to), leftOut], keys);
}

export function quantileTable(view: View, { succeededTasks: tasks }: StageRecord): Content {
  if (tasks.length === 0) return undefined;
  const rows = MEASURES.map(([label, measure, format]) => {
    return { label, format, values: quantilesOf(tasks.map(measure), Object.values(QUANTILES)) };
  }).filter(({ values }) => values.at(-1)! > 0);
  type Row = (typeof rows)[number];
  const columns: Column<Row>[] = [
    { title: 'Metric', kind: 'wide', cell: ({ label }) => label },
    ...Object.keys(QUANTILES).map((title, i): Column<Row> => ({
      title,
      kind: 'figure',
      cell: (row) => row.format(row.values[i]),
    })),
  ];
  const aside = muted(`Of ${plural(tasks.length, 'successful task')}`);
  return section('Quantiles', table(view, { name: 'quantiles', columns, rows }), aside);
}

function attemptCell({ info: { attempt, speculative } }: TaskRecord): Content {
  return [attempt, speculative && muted(' speculative')];
}

function updatesOf({ accumulated = [] }: TaskRecord): string {
  return accumulated.map(({ name, update }) => `${name}: ${update}`).join(', ');
}

export function taskTable(view: View, stage: StageRecord): Content {
  const { now } = view.store;
  const columns: Column<TaskRecord>[] = [
    { title: 'Task', value: ({ info }) => info.taskId, cell: ({ info }) => info.taskId },
    { title: 'Partition', value: ({ info }) => info.partition, cell: ({ info }) => info.partition },
    { title: 'Attempt', optional: true, value: ({ info }) => info.attempt, cell: attemptCell },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => statusBadge(status) },
    { title: 'Executor', value: ({ info }) => info.executorId, cell: ({ info }) => info.executorId },
    { title: 'Launched', value: ({ launched }) => launched, cell: ({ launched }) => timestamp(launched) },
    numberColumn('Duration', (task) => durationOf(task, now), duration),
    optional(numberColumn('GC time', metric('gcTime'), duration)),
    ...dataColumns<TaskRecord>(({ metrics }) => metrics).map(optional),
    { title: 'Accumulators', kind: 'wide', optional: true, value: updatesOf, cell: updatesOf },
    {
      title: 'Error',
      kind: 'wide',
      optional: true,
      value: ({ error }) => error?.summary ?? '',
      cell: ({ error }) => errorLine(error?.summary),
    },
  ];
  return table(view, {
    name: 'tasks',
    columns,
    rows: [...stage.tasks.values()],
    rowKey: ({ info }) => info.taskId,
    empty: 'Its tasks are no longer remembered.',
  });
}
