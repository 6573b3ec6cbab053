import { html } from 'hono/html';
import { formatCount, plural } from '../../../../shared/format.js';
import type { CallInfo, StepInfo } from '../../../events/query-events.js';
import { planTextOf, stagesOfQuery, stepsOf, type QueryStage } from '../../queries/query-stages.js';
import type { QueryRecord } from '../../records/query.js';
import { elapsed } from '../components/columns.js';
import {
  bytes,
  callSite,
  count,
  duration,
  failure,
  findingCards,
  muted,
  note,
  section,
} from '../components/elements.js';
import { statusBadge, summaryList, timestamp, type Content, type Html } from '../components/elements.js';
import { layout, type View } from '../components/page-frame.js';
import { callSites, queryGraph, stageLink } from '../components/query-graph.js';
import { table, type Column } from '../components/table.js';
import { jobLinks } from './queries.js';

interface PlacedStep extends StepInfo {
  stage: QueryStage;
}

const STAGE_COLUMN: Column<PlacedStep> = { title: 'Stage', cell: ({ stage }) => stageLink(stage) };

function describeJoin({ text, calls, reason, sides = [] }: PlacedStep): Html {
  const tablesOf = (name: string, tables: CallInfo[] = []) =>
    tables.length > 0 && html`<div>${muted(`The ${name} side reads`)} ${callSites(tables)}</div>`;
  return html`<b>${text}</b> ${callSites(calls)}
    <div>${reason}</div>
    ${tablesOf('left', sides[0])}${tablesOf('right', sides[1])}`;
}

function whyItEnded({ status, error }: QueryRecord): Content {
  if (status === 'LOST') return note('The driver was lost while this query ran.');
  if (status === 'CANCELLED') return note(error?.summary ?? 'The program ended while this query ran.');
  return error && failure('Why it failed', error.summary, error.trace);
}

/** Only a query that DuckDB runs as it was written has several threads in a task. */
function oneTaskNote({ fragments }: QueryRecord): Content {
  const whole = [...fragments.values()].find(({ threads }) => threads > 1);
  if (!whole) return undefined;
  return note(
    `DuckDB runs this whole query as one task, on ${whole.threads} threads. Its joins, filters and aggregates are all within the step "Run in one task". To see each of them, as on a cluster, give spark.sql.files.maxPartitionBytes a value other than its default.`,
  );
}

function joinSection(view: View, steps: PlacedStep[]): Content {
  const rows = steps.filter(({ reason }) => reason !== undefined);
  const columns: Column<PlacedStep>[] = [{ title: 'Join', kind: 'wide', cell: describeJoin }, STAGE_COLUMN];
  const aside = muted('The optimizer may have swapped the sides.');
  return rows.length > 0 && section('Joins', table(view, { name: 'joins', rows, columns }), aside);
}

function fileSection(view: View, steps: PlacedStep[]): Content {
  const rows = steps.filter(({ files }) => files);
  const columns: Column<PlacedStep>[] = [
    { title: 'Scan', kind: 'wide', cell: ({ text, calls }) => html`${text} ${callSites(calls)}` },
    STAGE_COLUMN,
    { title: 'Files to read', kind: 'figure', cell: ({ files }) => formatCount(files!.matching) },
    { title: 'Files skipped', kind: 'figure', cell: ({ files }) => formatCount(files!.total - files!.matching) },
    { title: 'Size to read', kind: 'figure', cell: ({ files }) => bytes(files!.bytes) },
    { title: 'Rows in them', kind: 'figure', cell: ({ files }) => count(files!.rows) },
  ];
  const aside = muted('A file is skipped when its folder fails a filter on partition columns.');
  return rows.length > 0 && section('Files', table(view, { name: 'files', rows, columns }), aside);
}

function codeSection(view: View, { calls, omittedCalls }: QueryRecord): Content {
  if (calls.length === 0) return undefined;
  const rows = table(view, {
    name: 'calls',
    rows: calls,
    columns: [
      {
        title: 'Call',
        kind: 'wide',
        cell: ({ operator, sql }) =>
          html`<b>${operator}</b>${sql !== undefined && html`<pre class="sql">${sql}</pre>`}`,
      },
      { title: 'Line', cell: ({ site }) => callSite(site) },
    ],
  });
  return section('Your code', rows, omittedCalls > 0 && muted(`${plural(omittedCalls, 'earlier call')} left out.`));
}

export function queryPage(view: View, query: QueryRecord): Html {
  const { store } = view;
  const { id, action, site, status, batch } = query;
  const stages = stagesOfQuery(query, store);
  const steps = stages.flatMap((stage) =>
    stepsOf(stage)
      .map((step) => ({ ...step, stage }))
      .reverse(),
  );
  const plan = planTextOf(stages);
  const label = muted(query.batchName ?? query.description ?? action);
  const omitted = [...query.fragments.values()].reduce((sum, fragment) => sum + fragment.omitted, 0);
  return layout(view, `Query ${id}`, html`Query ${id} ${label} ${callSite(site)} ${statusBadge(status)}`, [
    summaryList([
      ['Submitted', timestamp(query.submitted)],
      ['Duration', duration(elapsed(query, store.now))],
      ['Job IDs', jobLinks(query)],
      batch !== undefined && ['Stream id', html`<small>${batch.streamId}</small>`],
    ]),
    whyItEnded(query),
    findingCards(store.findingsOf(stages.flatMap(({ attempts }) => attempts))),
    section('Stages', [oneTaskNote(query), queryGraph(stages, store.now)]),
    omitted > 0 && note(`The plan is too large to show whole. This page leaves out ${plural(omitted, 'step')}.`),
    joinSection(view, steps),
    fileSection(view, steps),
    codeSection(view, query),
    plan !== '' && section('Plan', html`<pre class="scroll padded plan" tabindex="0">${plan}</pre>`),
  ]);
}
