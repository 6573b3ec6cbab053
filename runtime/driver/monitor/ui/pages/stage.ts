import { html } from 'hono/html';
import { formatCount, plural } from '../../../../shared/format.js';
import type { StageError, StageRecord } from '../../records/stage.js';
import { dataCell, dataSize, elapsed, stageColumns, totalsColumns, DATA_METRICS } from '../components/columns.js';
import { stageDag } from '../components/dag.js';
import { layout, type View } from '../components/page-frame.js';
import {
  bytes,
  duration,
  summaryList,
  failure,
  findingCards,
  link,
  muted,
  note,
  callSite,
  section,
  shortText,
  stageHref,
  taskLink,
} from '../components/elements.js';
import { statusBadge, taskProgress, type Content, type Html } from '../components/elements.js';
import { table } from '../components/table.js';
import { profileSection } from './profile.js';
import { quantileTable, taskTable, taskTimeline } from './tasks.js';

const MAX_LINKS = 5;
const CALL_METRICS = [
  ['Calls', 'calls'],
  ['Retries', 'retriedCalls'],
  ['Failed calls', 'failedCalls'],
  ['Given to onError', 'rejectedRecords'],
  ['Memo hits', 'memoHits'],
] as const;

export function stagesPage(view: View): Html {
  const { store } = view;
  const { COMPLETE, FAILED, CANCELLED, LOST, SKIPPED } = store.stageCounts;
  const isActive = (stage: StageRecord) => Number(stage.status === 'ACTIVE');
  const rows = store.stages.sort((a, b) => isActive(b) - isActive(a) || b.id - a.id || b.attempt - a.attempt);
  const counts = { Running: store.activeStages.size, Succeeded: COMPLETE, Failed: FAILED, Skipped: SKIPPED };
  return layout(view, 'Stages', 'Stages', [
    summaryList([
      ...Object.entries(counts).map(([name, count]): [string, Content] => [name, formatCount(count)]),
      CANCELLED > 0 && ['Cancelled', formatCount(CANCELLED)],
      LOST > 0 && ['Lost', formatCount(LOST)],
    ]),
    section(
      'All stages',
      table(view, { name: 'stages', columns: stageColumns(store.now), rows, empty: 'There is no stage.' }),
    ),
  ]);
}

function overview({ store }: View, stage: StageRecord): Html {
  const { totals } = stage;
  const attempts = store.attemptsOf(stage.id).filter((other) => other !== stage);
  const dataMetrics = DATA_METRICS.filter((data) => dataSize(data, totals) > 0);
  const callMetrics = totals.calls + totals.memoHits > 0 ? CALL_METRICS : [];
  const jobLinks = [...stage.jobs].slice(0, MAX_LINKS).map(({ id }) => html`${link(`jobs/${id}`, `Job ${id}`)} `);
  return summaryList([
    ['Duration', duration(elapsed(stage, store.now))],
    ['Tasks', taskProgress(stage.completed, totals.running, totals.failed, stage.numTasks)],
    [totals.running > 0 ? 'Time of ended tasks' : 'Task time', duration(totals.taskTime)],
    ...dataMetrics.map((data): [string, Content] => [data.title, dataCell(data, totals)]),
    totals.diskBytesSpilled > 0 && ['Spill', bytes(totals.diskBytesSpilled)],
    ...callMetrics.map(([title, metric]): [string, Content] => [title, formatCount(totals[metric])]),
    jobLinks.length > 0 && ['Part of', jobLinks],
    attempts.length > 0 && ['Other attempts', attempts.map((other) => html`${link(stageHref(other), other.attempt)} `)],
  ]);
}

function errorCard({ summary, trace, count, partitions, first }: StageError, index: number): Html {
  const times = count > partitions.size ? `, in ${plural(count, 'attempt')}` : '';
  const where = muted(['first as ', taskLink(first), ` on executor ${first.executorId}`]);
  return failure([`${plural(partitions.size, 'partition')} failed${times}`, where], summary, trace, index === 0);
}

function whyItEnded({ status, failure: reason, fatalTask }: StageRecord): Content {
  if (!reason) return undefined;
  return status === 'FAILED' ? failure(['Why it failed', fatalTask && taskLink(fatalTask)], reason) : note(reason);
}

function byExecutor(view: View, stage: StageRecord): Content {
  const rows = [...stage.byExecutor].map(([id, { totals }]) => ({ id, totals }));
  return table(view, {
    name: 'executors',
    rows,
    columns: [
      { title: 'Executor', kind: 'wide', value: ({ id }) => id, cell: ({ id }) => id },
      ...totalsColumns<(typeof rows)[number]>(),
    ],
  });
}

function accumulators(view: View, stage: StageRecord): Content {
  return table(view, {
    name: 'accumulators',
    rows: [...stage.accumulators.values()],
    columns: [
      { title: 'Name', cell: ({ name }) => shortText(name) },
      { title: 'Value', kind: 'wide', cell: ({ value }) => html`<code>${value}</code>` },
    ],
  });
}

function taskSections(view: View, stage: StageRecord): Content {
  if (stage.status === 'SKIPPED') return note('No task ran: the output was there already, or the job ended first.');
  if (stage.firstLaunched === undefined) return note('No task has started.');
  const { running, succeeded, failed, killed } = stage.totals;
  const total = running + succeeded + failed + killed;
  const remembered =
    stage.tasks.size < total && muted(`${formatCount(stage.tasks.size)} of ${formatCount(total)} are remembered.`);
  return [
    taskTimeline(stage, view.store.now),
    quantileTable(view, stage),
    section('By executor', byExecutor(view, stage)),
    stage.accumulators.size > 0 && section('Accumulators', accumulators(view, stage)),
    section('Tasks', taskTable(view, stage), remembered),
  ];
}

export function stagePage(view: View, stage: StageRecord): Html {
  const title = `Stage ${stage.id}${stage.attempt > 0 ? `, retry ${stage.attempt}` : ''}`;
  const heading = html`${title} ${muted(stage.operator)} ${callSite(stage.site)} ${statusBadge(stage.status)}`;
  return layout(view, title, heading, [
    overview(view, stage),
    whyItEnded(stage),
    stage.errors.map(errorCard),
    findingCards(view.store.findingsOf([stage])),
    profileSection(view, stage),
    section('DAG', stageDag(stage, view.store)),
    taskSections(view, stage),
  ]);
}
