import { html } from 'hono/html';
import type { JobRecord } from '../../records/job.js';
import type { StageRecord } from '../../records/stage.js';
import { elapsed, stageColumns } from '../components/columns.js';
import { jobDag } from '../components/dag.js';
import { layout, type View } from '../components/page-frame.js';
import {
  duration,
  summaryList,
  failure,
  findingCards,
  link,
  timestamp,
  muted,
  callSite,
  note,
  section,
  shortText,
  taskLink,
  statusBadge,
} from '../components/elements.js';
import type { Content, Html, Status } from '../components/elements.js';
import { table } from '../components/table.js';
import { jobProgress } from './jobs.js';

function whyItEnded({ status, error, fatalTask }: JobRecord): Content {
  if (status === 'LOST') return note('The driver was lost while this job ran.');
  if (status === 'CANCELLED') return note(error?.summary ?? 'The program ended while this job ran.');
  return error && failure(['Why it failed', fatalTask && taskLink(fatalTask)], error.summary, error.trace, true);
}

export function jobPage(view: View, job: JobRecord): Html {
  const { store } = view;
  const stages = [...job.stages].sort((a, b) => a.id - b.id || a.attempt - b.attempt);
  const statusOf = (stage: StageRecord): Status => (job.skipped.has(stage) ? 'SKIPPED' : stage.status);
  const query = store.queries.ofJob(job.id);
  const heading = html`Job ${job.id} ${muted(job.description ?? job.action)} ${callSite(job.site)}
  ${statusBadge(job.status)}`;
  return layout(view, `Job ${job.id}`, heading, [
    summaryList([
      ['Submitted', timestamp(job.submitted)],
      ['Duration', duration(elapsed(job, store.now))],
      ['Stages', job.stageIds.size],
      ['Tasks', jobProgress(job)],
      query !== undefined && ['SQL', link(`sql/${query.id}`, `Query ${query.id}`)],
      Boolean(job.group) && ['Group', shortText(job.group)],
    ]),
    whyItEnded(job),
    findingCards(store.findingsOf(stages.filter((stage) => !job.skipped.has(stage)))),
    section('DAG', jobDag(stages, statusOf, store)),
    section('Stages', table(view, { name: 'stages', columns: stageColumns(store.now, statusOf), rows: stages })),
  ]);
}
