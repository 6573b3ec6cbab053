import { html } from 'hono/html';
import { formatCount } from '../../../../shared/format.js';
import type { QueryRecord } from '../../records/query.js';
import { errorLine, timingColumns } from '../components/columns.js';
import { callSite, labelOf, link, muted, NOTHING, section, statusBadge, summaryList } from '../components/elements.js';
import type { Content, Html, Status } from '../components/elements.js';
import { layout, type View } from '../components/page-frame.js';
import { table, type Column } from '../components/table.js';

const MAX_JOB_LINKS = 6;
const ALWAYS_COUNTED = ['RUNNING', 'SUCCEEDED', 'FAILED'];

export function jobLinks({ jobs }: QueryRecord): Content {
  if (jobs.size === 0) return NOTHING;
  const links = [...jobs.keys()].slice(0, MAX_JOB_LINKS).map((id) => html`${link(`jobs/${id}`, id)} `);
  return [links, jobs.size > MAX_JOB_LINKS && muted(`and ${formatCount(jobs.size - MAX_JOB_LINKS)} more`)];
}

function describe({ id, action, site, sql, error, status, batchName, description }: QueryRecord): Html {
  const label = batchName ?? description;
  const text = sql !== undefined && html`<code class="muted clipped">${sql}</code>`;
  return html`${link(`sql/${id}`, label ?? action)} ${label !== undefined && muted(action)} ${callSite(site)}${text}
  ${status === 'FAILED' && errorLine(error?.summary)}`;
}

function queryColumns(now: number): Column<QueryRecord>[] {
  return [
    { title: 'Query', value: ({ id }) => id, cell: ({ id }) => id },
    {
      title: 'Description',
      kind: 'wide',
      value: (query) => query.batchName ?? query.description ?? query.name,
      cell: describe,
    },
    { title: 'Status', value: ({ status }) => status, cell: ({ status }) => statusBadge(status) },
    ...timingColumns(now),
    { title: 'Job IDs', value: ({ jobs }) => jobs.size, cell: jobLinks },
  ];
}

export function queriesPage(view: View): Html {
  const { queries, now } = view.store;
  const counts = Object.entries(queries.counts).filter(
    ([status, count]) => count > 0 || ALWAYS_COUNTED.includes(status),
  );
  const isRunning = ({ status }: QueryRecord) => Number(status === 'RUNNING');
  const rows = [...queries.all.values()].sort((a, b) => isRunning(b) - isRunning(a) || b.id - a.id);
  const batches = rows.filter(({ batch }) => batch);
  const columns = queryColumns(now);
  const empty = 'None. An action of a DataFrame, such as count(), starts a query.';
  const someForgotten = rows.length < counts.reduce((sum, [, count]) => sum + count, 0);
  return layout(view, 'SQL', 'SQL', [
    summaryList(counts.map(([status, count]) => [labelOf(status as Status), formatCount(count)])),
    section(
      'Queries',
      table(view, { name: 'queries', columns, rows: rows.filter(({ batch }) => !batch), empty }),
      someForgotten && muted(`The last ${formatCount(rows.length)} queries and batches are remembered.`),
    ),
    batches.length > 0 && section('Streaming batches', table(view, { name: 'batches', columns, rows: batches })),
  ]);
}
