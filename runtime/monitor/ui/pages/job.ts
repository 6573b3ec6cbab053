import { html } from 'hono/html';
import type { JobRecord } from '../../status/job.js';
import type { StageRecord } from '../../status/stage.js';
import { elapsed, stageColumns } from '../columns.js';
import { jobDag } from '../dag.js';
import { layout, type View } from '../layout.js';
import { duration, facts, failure, findingCards, moment, muted, place, section, statusBadge } from '../parts.js';
import type { Html, Status } from '../parts.js';
import { table } from '../table.js';
import { jobProgress } from './jobs.js';

export function jobPage(view: View, job: JobRecord): Html {
  const { store } = view;
  const stages = [...job.stages].sort((a, b) => a.id - b.id || a.attempt - b.attempt);
  const statusOf = (stage: StageRecord): Status => (job.skipped.has(stage) ? 'SKIPPED' : stage.status);
  const heading = html`Job ${job.id} ${muted(job.description ?? job.action)} ${place(job.site)}
  ${statusBadge(job.status)}`;
  return layout(view, `Job ${job.id}`, heading, [
    facts([
      ['Submitted', moment(job.submitted)],
      ['Duration', duration(elapsed(job, store.now))],
      ['Stages', job.stageIds.size],
      ['Tasks', jobProgress(job)],
      job.group !== undefined && ['Group', job.group],
    ]),
    job.error && failure('Why it failed', job.error.summary, job.error.trace, true),
    findingCards(store.findingsOf(stages.filter((stage) => !job.skipped.has(stage)))),
    section('DAG', jobDag(stages, statusOf, store)),
    section('Stages', table(view, { name: 'stages', columns: stageColumns(store.now, statusOf), rows: stages })),
  ]);
}
