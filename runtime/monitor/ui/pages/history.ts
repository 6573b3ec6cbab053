import type { Run } from '../../catalog.js';
import type { Survey } from '../../event-log/history.js';
import { layout, type PageRequest } from '../layout.js';
import { badge, duration, failure, link, moment, muted, section, type Html } from '../parts.js';
import { figure, table, type Column } from '../table.js';

const stateOf = ({ ended }: Run) => (ended === undefined ? 'Incomplete' : 'Finished');

const COLUMNS: Column<Run>[] = [
  {
    title: 'Application',
    kind: 'wide',
    value: (run) => run.appName,
    cell: (run) =>
      link(`history/${encodeURIComponent(run.applicationId)}/${run.attempt}/jobs`, run.appName || run.applicationId),
  },
  { title: 'ID', value: (run) => run.applicationId, cell: (run) => muted(run.applicationId) },
  figure('Attempt', (run) => run.attempt, String),
  { title: 'Status', value: stateOf, cell: (run) => badge(run.ended === undefined ? 'warn' : 'quiet', stateOf(run)) },
  { title: 'Started', value: (run) => run.started, cell: (run) => moment(run.started) },
  figure('Duration', (run) => run.lastEvent - run.started, duration),
  { title: 'User', value: (run) => run.user, cell: (run) => run.user },
];

export function historyPage(request: PageRequest, folder: string, { runs, problems }: Survey): Html {
  const empty =
    'There is no event log here. Applications write one with spark.eventLog.enabled and spark.eventLog.dir.';
  return layout(request, 'History', 'History', [
    section(
      'Applications',
      table(request, { name: 'applications', columns: COLUMNS, rows: runs, empty }),
      muted(folder),
    ),
    problems.map((problem) => failure('A log cannot be read', problem)),
  ]);
}
