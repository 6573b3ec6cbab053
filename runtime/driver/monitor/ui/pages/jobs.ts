import { html } from 'hono/html';
import { formatCount, formatDuration, plural } from '../../../../shared/format.js';
import type { ExecutorRecord } from '../../records/executor.js';
import type { JobRecord } from '../../records/job.js';
import type { StatusStore } from '../../store/status-store.js';
import { errorLine, timingColumns } from '../components/columns.js';
import { layout, type View } from '../components/page-frame.js';
import {
  duration,
  summaryList,
  findingCards,
  legend,
  link,
  muted,
  callSite,
  section,
  shortText,
  statusBadge,
} from '../components/elements.js';
import { taskProgress, toneOf, labelOf, type Content, type Html } from '../components/elements.js';
import { table, type Column } from '../components/table.js';
import { timeline, type Bar } from '../components/timeline.js';
import { failureCards } from './failures.js';

const FINDINGS_SHOWN = 3;

/** Spark counts the stages that such a job never reached as skipped. To leave them out would overstate its progress. */
function endedEarly({ status }: JobRecord): boolean {
  return status !== 'RUNNING' && status !== 'SUCCEEDED';
}

export function jobProgress(job: JobRecord): Html {
  const { numCompletedIndices, numActiveTasks, numFailedTasks, numTasks, numSkippedTasks } = job.progress;
  const needed = endedEarly(job) ? numTasks : numTasks - numSkippedTasks;
  return taskProgress(numCompletedIndices, numActiveTasks, numFailedTasks, needed);
}

function stageCounts(job: JobRecord): Content {
  const { stageIds } = job;
  const { numCompletedStages, numSkippedStages } = job.progress;
  if (endedEarly(job)) {
    return [`${numCompletedStages}/${stageIds.size}`, numSkippedStages > 0 && muted(`, ${numSkippedStages} not run`)];
  }
  const needed = Math.max(numCompletedStages, stageIds.size - numSkippedStages);
  return [`${numCompletedStages}/${needed}`, numSkippedStages > 0 && muted(`, ${numSkippedStages} skipped`)];
}

function describe({ id, description, action, site, status, error }: JobRecord): Html {
  const name = link(`jobs/${id}`, description ?? action);
  const problem = status === 'FAILED' && errorLine(error?.summary);
  return html`<div class="description">${name} ${description !== undefined && muted(action)} ${callSite(site)}</div>
    ${problem}`;
}

function jobColumns(now: number): Column<JobRecord>[] {
  return [
    { title: 'Job', value: ({ id }) => id, cell: ({ id }) => id },
    { title: 'Description', kind: 'wide', value: (job) => job.description ?? job.name, cell: describe },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => statusBadge(status) },
    { title: 'Group', optional: true, value: ({ group = '' }) => group, cell: ({ group }) => shortText(group) },
    ...timingColumns(now),
    { title: 'Stages', value: ({ stageIds }) => stageIds.size, cell: stageCounts },
    { title: 'Tasks', value: ({ progress }) => progress.numTasks, cell: jobProgress },
  ];
}

function jobBar({ id, submitted, ended, status, description, action, name }: JobRecord, now: number): Bar {
  const to = ended ?? now;
  const title = `Job ${id}: ${description ?? name}. ${labelOf(status)}, ${formatDuration(to - submitted)}.`;
  const content = html`<span>${id} ${description ?? action}</span>`;
  return { from: submitted, to, className: toneOf(status), title, content, href: `jobs/${id}` };
}

function executorBar({ id, added, removed, cores }: ExecutorRecord, now: number): Bar {
  const title = `Executor ${id}, ${plural(cores, 'core')}${removed ? `. Removed: ${removed.reason}` : ''}`;
  const className = removed ? 'executor removed' : 'executor';
  return {
    from: added,
    to: removed?.time ?? now,
    className,
    title,
    content: html`<span>${title}</span>`,
    href: 'executors',
  };
}

function eventTimeline(store: StatusStore, jobs: JobRecord[], someForgotten: boolean): Html {
  const { now, application } = store;
  const from = someForgotten ? jobs[0].submitted : application.time;
  const jobBars = jobs.map((job) => jobBar(job, now));
  const executorBars = [...store.executors.values()].map((it) => executorBar(it, now)).filter((bar) => bar.to >= from);
  // An idle application's clock stops here, or its jobs would shrink to nothing.
  const changes = [...jobBars.map((bar) => bar.to), ...executorBars.map((bar) => bar.from)];
  const to = jobs.length > 0 ? changes.reduce((a, b) => Math.max(a, b)) : now;
  return timeline(
    [
      { name: 'Executors', bars: executorBars },
      { name: 'Jobs', bars: jobBars },
    ],
    from,
    to,
  );
}

function durationLabel({ outcome, ended }: StatusStore): string {
  if (outcome === 'RUNNING') return 'Uptime';
  return ended === undefined ? 'Ran for at least' : 'Ran for';
}

export function jobsPage(view: View): Html {
  const { store } = view;
  const { RUNNING, SUCCEEDED, FAILED, CANCELLED, LOST } = store.jobCounts;
  const jobs = [...store.jobs.values()];
  const someForgotten = jobs.length < RUNNING + SUCCEEDED + FAILED + CANCELLED + LOST;
  const isRunning = store.outcome === 'RUNNING';
  const statuses = [...new Set(jobs.map(({ status }) => status))].sort();
  const rows = jobs.toReversed().sort((a, b) => Number(b.status === 'RUNNING') - Number(a.status === 'RUNNING'));
  const executors = [...store.executors.values()].filter(({ removed }) => !removed).length;
  return layout(view, 'Jobs', 'Jobs', [
    summaryList([
      ['Running', formatCount(RUNNING)],
      ['Succeeded', formatCount(SUCCEEDED)],
      ['Failed', FAILED > 0 ? html`<span class="bad-text">${formatCount(FAILED)}</span>` : '0'],
      CANCELLED > 0 && ['Cancelled', formatCount(CANCELLED)],
      LOST > 0 && ['Lost', formatCount(LOST)],
      ['Tasks done', formatCount(store.totals.succeeded)],
      isRunning && ['Executors', html`${executors} <small>${plural(store.cores, 'core')}</small>`],
      [durationLabel(store), duration(store.now - store.application.time)],
    ]),
    failureCards(store),
    findingCards(store.findingsOf(store.stages), FINDINGS_SHOWN),
    section(
      'Timeline',
      eventTimeline(store, jobs, someForgotten),
      legend(statuses.map((status) => [toneOf(status), labelOf(status)])),
    ),
    section(
      'All jobs',
      table(view, {
        name: 'jobs',
        columns: jobColumns(store.now),
        rows,
        rowKey: ({ id }) => id,
        empty: isRunning ? 'No job has started. An action, such as count(), starts one.' : 'No job ran.',
      }),
      someForgotten && muted(`The last ${formatCount(jobs.length)} are remembered.`),
    ),
  ]);
}
