import { html } from 'hono/html';
import { formatCount, plural } from '../../../format.js';
import type { StageError, StageRecord } from '../../status/stage.js';
import { elapsed, stageColumns, totalsColumns, VOLUMES } from '../columns.js';
import { stageDag } from '../dag.js';
import { layout, type View } from '../layout.js';
import {
  bytes,
  duration,
  facts,
  failure,
  findingCards,
  link,
  muted,
  note,
  place,
  section,
  stageHref,
} from '../parts.js';
import { statusBadge, taskProgress, volume, type Content, type Html } from '../parts.js';
import { table } from '../table.js';
import { quantileTable, taskTable, taskTimeline } from './tasks.js';

const MAX_LINKS = 5;

export function stagesPage(view: View): Html {
  const { store } = view;
  const { COMPLETE, FAILED, SKIPPED } = store.stageCounts;
  const isActive = (stage: StageRecord) => Number(stage.status === 'ACTIVE');
  const rows = store.stages.sort((a, b) => isActive(b) - isActive(a) || b.id - a.id || b.attempt - a.attempt);
  const counts = { Running: store.activeStages.size, Succeeded: COMPLETE, Failed: FAILED, Skipped: SKIPPED };
  return layout(view, 'Stages', 'Stages', [
    facts(Object.entries(counts).map(([name, count]) => [name, formatCount(count)])),
    section(
      'All stages',
      table(view, { name: 'stages', columns: stageColumns(store.now), rows, empty: 'No job has started.' }),
    ),
  ]);
}

function overview({ store }: View, stage: StageRecord): Html {
  const { totals } = stage;
  const attempts = store.attemptsOf(stage.id).filter((other) => other !== stage);
  const volumes = VOLUMES.filter(([, size]) => totals[size] > 0);
  const jobLinks = [...stage.jobs].slice(0, MAX_LINKS).map(({ id }) => html`${link(`jobs/${id}`, `Job ${id}`)} `);
  return facts([
    ['Duration', duration(elapsed(stage, store.now))],
    ['Tasks', taskProgress(stage.completed, totals.running, totals.failed, stage.numTasks)],
    ['Task time', duration(totals.taskTime)],
    ...volumes.map(([title, size, records]): [string, Content] => [title, volume(totals[size], totals[records])]),
    totals.diskBytesSpilled > 0 && ['Spill', bytes(totals.diskBytesSpilled)],
    jobLinks.length > 0 && ['Part of', jobLinks],
    attempts.length > 0 && ['Other attempts', attempts.map((other) => html`${link(stageHref(other), other.attempt)} `)],
  ]);
}

function errorCard({ summary, trace, count, first }: StageError, index: number): Html {
  const where = muted(`first in partition ${first.partition}, on executor ${first.executorId}`);
  return failure([`${plural(count, 'task')} failed `, where], summary, trace, index === 0);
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
      { title: 'Name', cell: ({ name }) => name },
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
  const heading = html`${title} ${muted(stage.operator)} ${place(stage.site)} ${statusBadge(stage.status)}`;
  return layout(view, title, heading, [
    overview(view, stage),
    stage.failure && failure('Why it failed', stage.failure),
    stage.errors.map(errorCard),
    findingCards(view.store.findingsOf([stage])),
    section('DAG', stageDag(stage, view.store)),
    taskSections(view, stage),
  ]);
}
