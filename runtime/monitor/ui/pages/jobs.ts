import { html } from 'hono/html';
import { formatCount, formatDuration, plural } from '../../../format.js';
import type { ExecutorRecord } from '../../status/executor.js';
import type { JobRecord } from '../../status/job.js';
import type { StatusStore } from '../../status/store.js';
import { errorLine, timingColumns } from '../columns.js';
import { layout, type View } from '../layout.js';
import { duration, facts, failure, findingCards, legend, link, muted, place, section, statusBadge } from '../parts.js';
import { taskProgress, toneOf, wordFor, type Content, type Html } from '../parts.js';
import { table, type Column } from '../table.js';
import { timeline, type Bar } from '../timeline.js';

const FINDINGS_SHOWN = 3;

export function jobProgress({ progress }: JobRecord): Html {
  const { numCompletedIndices, numActiveTasks, numFailedTasks, numTasks, numSkippedTasks } = progress;
  return taskProgress(numCompletedIndices, numActiveTasks, numFailedTasks, numTasks - numSkippedTasks);
}

function stageCounts({ progress: { numCompletedStages, numSkippedStages }, stageIds }: JobRecord): Content {
  const needed = Math.max(numCompletedStages, stageIds.size - numSkippedStages);
  return [`${numCompletedStages}/${needed}`, numSkippedStages > 0 && muted(`, ${numSkippedStages} skipped`)];
}

function describe({ id, description, action, site, error }: JobRecord): Html {
  const name = link(`jobs/${id}`, description ?? action);
  return html`${name} ${description !== undefined && muted(action)} ${place(site)}${errorLine(error?.summary)}`;
}

function jobColumns(now: number): Column<JobRecord>[] {
  return [
    { title: 'Job', value: ({ id }) => id, cell: ({ id }) => id },
    { title: 'Description', kind: 'wide', value: (job) => job.description ?? job.name, cell: describe },
    { title: 'Group', optional: true, value: ({ group = '' }) => group, cell: ({ group }) => group },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => statusBadge(status) },
    ...timingColumns(now),
    { title: 'Stages', value: ({ stageIds }) => stageIds.size, cell: stageCounts },
    { title: 'Tasks', value: ({ progress }) => progress.numTasks, cell: jobProgress },
  ];
}

function jobBar({ id, submitted, ended, status, description, action, name }: JobRecord, now: number): Bar {
  const to = ended ?? now;
  const title = `Job ${id}: ${description ?? name}. ${wordFor(status)}, ${formatDuration(to - submitted)}.`;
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

export function jobsPage(view: View): Html {
  const { store } = view;
  const { RUNNING, SUCCEEDED, FAILED } = store.jobCounts;
  const jobs = [...store.jobs.values()];
  const someForgotten = jobs.length < RUNNING + SUCCEEDED + FAILED;
  const failed = jobs.findLast(({ error }) => error);
  const rows = jobs.toReversed().sort((a, b) => Number(b.status === 'RUNNING') - Number(a.status === 'RUNNING'));
  const executors = [...store.executors.values()].filter(({ removed }) => !removed).length;
  return layout(view, 'Jobs', 'Jobs', [
    facts([
      ['Running', formatCount(RUNNING)],
      ['Succeeded', formatCount(SUCCEEDED)],
      ['Failed', FAILED > 0 ? html`<span class="bad-text">${formatCount(FAILED)}</span>` : '0'],
      ['Tasks done', formatCount(store.totals.succeeded)],
      ['Executors', html`${executors} <small>${plural(store.cores, 'core')}</small>`],
      ['Uptime', duration(store.now - store.application.time)],
    ]),
    failed && failure(['Failed job ', link(`jobs/${failed.id}`, `Job ${failed.id}`)], failed.error!.summary),
    findingCards(store.findingsOf(store.stages), FINDINGS_SHOWN),
    section(
      'Timeline',
      eventTimeline(store, jobs, someForgotten),
      legend([
        ['active', 'Running'],
        ['good', 'Succeeded'],
        ['bad', 'Failed'],
      ]),
    ),
    section(
      'All jobs',
      table(view, {
        name: 'jobs',
        columns: jobColumns(store.now),
        rows,
        empty: 'No job has started. An action, such as count(), starts one.',
      }),
      someForgotten && muted(`The last ${formatCount(jobs.length)} are remembered.`),
    ),
  ]);
}
