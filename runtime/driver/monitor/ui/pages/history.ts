import { html } from 'hono/html';
import { formatCount, plural } from '../../../../shared/format.js';
import type { LogListing, LogProblem } from '../../event-log/history.js';
import { OUTCOMES } from '../../records/ending.js';
import { groupBy } from '../../records/group-by.js';
import type { ApplicationAttempt } from '../../store/catalog.js';
import { duration, labelOf, link, muted, section, shortText, statusBadge, timestamp } from '../components/elements.js';
import type { Content, Html } from '../components/elements.js';
import { HISTORY_REFRESH_MS, layout, type PageRequest } from '../components/page-frame.js';
import { numberColumn, optional, table, type Column } from '../components/table.js';
import { runHref, runKey } from './runs.js';

const MAX_PROBLEMS_OPEN = 3;

function statusCell({ outcome, ended, lastEvent }: ApplicationAttempt): Content {
  const isOver = outcome !== 'RUNNING' && ended === undefined;
  return [
    statusBadge(outcome),
    isOver && html`<small class="wrapped">Last sign of life ${timestamp(lastEvent)}</small>`,
  ];
}

/** Maps each run to the one before it that has the same name. */
function previousRuns(newestFirst: ApplicationAttempt[]): Map<ApplicationAttempt, ApplicationAttempt | undefined> {
  const groups = [...groupBy(newestFirst, (run) => run.appName).values()];
  return new Map(groups.flatMap((runs) => runs.map((run, index) => [run, runs.at(index + 1)])));
}

function columnsFor(runs: ApplicationAttempt[]): Column<ApplicationAttempt>[] {
  const previous = previousRuns(runs);
  const compareLink = (run: ApplicationAttempt) => {
    const before = previous.get(run);
    const query = new URLSearchParams({ ...(before && { a: runKey(before) }), b: runKey(run) });
    return runs.length > 1 && link(`compare?${query}`, 'Compare');
  };
  return [
    {
      title: 'Application',
      kind: 'wide',
      value: (run) => run.appName,
      cell: (run) => [
        link(`${runHref(run)}/jobs`, run.appName.trim() || run.applicationId),
        html`<small>${run.applicationId}</small>`,
      ],
    },
    { title: 'Status', value: (run) => run.outcome, cell: statusCell },
    optional(
      numberColumn(
        'Attempt',
        (run) => run.attempt - 1,
        (_, run) => run.attempt,
      ),
    ),
    { title: 'Started', value: (run) => run.started, cell: (run) => timestamp(run.started) },
    numberColumn('Duration', (run) => run.lastEvent - run.started, duration),
    { title: 'User', value: (run) => run.user, cell: (run) => shortText(run.user) },
    { title: 'Other runs', cell: compareLink },
  ];
}

function filterForm({ query }: PageRequest): Html {
  const chosen = query.get('outcome')?.toUpperCase();
  const options = OUTCOMES.map(
    (outcome) =>
      html`<option value="${outcome.toLowerCase()}" ${outcome === chosen && 'selected'}>${labelOf(outcome)}</option>`,
  );
  return html`<form id="filter" action="./" role="search">
    <label>Name or ID <input type="search" name="search" value="${query.get('search')}" /></label>
    <label
      >Outcome
      <select name="outcome">
        <option value="">Any</option>
        ${options}
      </select></label
    >
    <label>Started from <input type="date" name="from" value="${query.get('from')}" /></label>
    <label>Started to <input type="date" name="to" value="${query.get('to')}" /></label>
    <input type="hidden" name="zone" value="UTC" />
    <button>Filter</button>
  </form>`;
}

function problemCard(title: string, problems: LogProblem[]): Content {
  if (problems.length === 0) return undefined;
  const lines = problems.map(({ message }) => html`<p class="message">${message}</p>`);
  const others = lines.slice(MAX_PROBLEMS_OPEN);
  return html`<div class="callout failure">
    <h3>${title}</h3>
    ${lines.slice(0, MAX_PROBLEMS_OPEN)}
    ${
      others.length > 0 &&
      html`<details>
        <summary>${formatCount(others.length)} more</summary>
        ${others}
      </details>`
    }
  </div>`;
}

export function historyPage(
  request: PageRequest,
  folder: string,
  { runs, problems }: LogListing,
  isWanted: (run: ApplicationAttempt) => boolean,
): Html {
  const damaged = problems.filter(({ isDamage }) => isDamage);
  const unreadable = problems.filter(({ isDamage }) => !isDamage);
  const empty =
    runs.length > 0
      ? `The filter matches none of the ${plural(runs.length, 'run')}.`
      : 'There is no event log here. Applications write one with spark.eventLog.enabled and spark.eventLog.dir.';
  const list = table(request, { name: 'applications', columns: columnsFor(runs), rows: runs.filter(isWanted), empty });
  const content = [
    problemCard(plural(damaged.length, 'damaged log'), damaged),
    problemCard(plural(unreadable.length, 'unreadable folder'), unreadable),
    section('Applications', [filterForm(request), list], muted(folder)),
  ];
  return layout(request, 'History', 'History', content, HISTORY_REFRESH_MS);
}
