import { html } from 'hono/html';
import { formatBytes } from '../../../settings/units.js';
import { formatCount, formatShare } from '../../../format.js';
import type { ExecutorRecord } from '../../status/executor.js';
import type { Usage } from '../../status/storage.js';
import { totalsColumns } from '../columns.js';
import { layout, type View } from '../layout.js';
import {
  badge,
  bytes,
  count,
  duration,
  facts,
  legend,
  meter,
  moment,
  muted,
  section,
  type Content,
  type Html,
} from '../parts.js';
import { figure, optional, table, type Column } from '../table.js';

type ExecutorColumn = Column<ExecutorRecord>;

// Padded, so that executor 10 sorts after executor 9.
const ID: ExecutorColumn = { title: 'Executor', value: ({ id }) => id.padStart(12), cell: ({ id }) => id };

function stateOf({ removed, excludedBecause }: ExecutorRecord): Content {
  if (removed) return badge('quiet', 'Removed');
  if (excludedBecause === undefined) return badge('good', 'Active');
  return html`<span title="${excludedBecause}">${badge('warn', 'Excluded')}</span>`;
}

const WORK_COLUMNS: ExecutorColumn[] = [
  ID,
  { title: 'Address', kind: 'wide', value: ({ address }) => address, cell: ({ address }) => muted(address) },
  { title: 'Status', value: ({ removed }) => (removed ? 0 : 1), cell: stateOf },
  {
    title: 'Busy cores',
    value: ({ totals }) => totals.running,
    cell: ({ totals, cores }) => meter([['active', totals.running]], cores, `${totals.running}/${cores}`),
  },
  ...totalsColumns(),
];

const REMOVAL_COLUMNS: ExecutorColumn[] = [
  ID,
  { title: 'Added', value: ({ added }) => added, cell: ({ added }) => moment(added) },
  { title: 'Removed', value: ({ removed }) => removed!.time, cell: ({ removed }) => moment(removed!.time) },
  { title: 'Reason', kind: 'wide', cell: ({ removed }) => removed!.reason },
];

/** Storage comes from the block updates, as on the Storage page, and the rest from the last heartbeat. */
function memoryColumns(usageOf: (executorId: string) => Usage): ExecutorColumn[] {
  const stored = ({ id }: ExecutorRecord) => usageOf(id).memory - usageOf(id).offHeap;
  const unified = (executor: ExecutorRecord) => {
    const { memory, unifiedMemory } = executor;
    const caption = `${formatBytes(stored(executor) + memory.executionMemory)} of ${formatBytes(unifiedMemory)}`;
    return meter(
      [
        ['good', stored(executor)],
        ['active', memory.executionMemory],
      ],
      unifiedMemory,
      caption,
    );
  };
  const offHeap = ({ id, offHeapMemory }: ExecutorRecord) =>
    `${formatBytes(usageOf(id).offHeap)} of ${formatBytes(offHeapMemory)}`;
  return [
    ID,
    { title: 'Unified pool', kind: 'wide', cell: unified },
    figure('Storage', stored, bytes),
    figure('Execution', ({ memory }) => memory.executionMemory, bytes),
    optional(
      figure(
        'Off-heap pool',
        ({ offHeapMemory }) => offHeapMemory,
        (_, executor) => offHeap(executor),
      ),
    ),
    figure('Heap', ({ memory }) => memory.heapMemory, bytes),
    figure('Resident', ({ memory }) => memory.residentMemory, bytes),
    figure('Peak resident', ({ peakMemory }) => peakMemory.residentMemory, bytes),
    figure('Disk', ({ id, memory }) => Math.max(memory.diskUsed, usageOf(id).disk), bytes),
    figure('Cached blocks', ({ id }) => usageOf(id).blocks, count),
  ];
}

export function executorsPage(view: View): Html {
  const { executors, storage, totals, cores, executorsRemoved } = view.store;
  const active = [...executors.values()].filter(({ removed }) => !removed);
  const removed = [...executors.values()].filter((executor) => executor.removed).reverse();
  const empty = 'No executor is registered.';
  return layout(view, 'Executors', 'Executors', [
    facts([
      ['Active', formatCount(active.length)],
      ['Removed', formatCount(executorsRemoved)],
      ['Busy cores', `${totals.running}/${cores}`],
      ['Task time', duration(totals.taskTime)],
      [
        'GC time',
        html`${duration(totals.gcTime)} <small>${formatShare(totals.gcTime, totals.taskTime)} of task time</small>`,
      ],
    ]),
    section('Work', table(view, { name: 'executors', columns: WORK_COLUMNS, rows: [...active, ...removed], empty })),
    section(
      'Memory',
      table(view, { name: 'memory', columns: memoryColumns(storage.usageByExecutor()), rows: active, empty }),
      legend([
        ['good', 'Storage'],
        ['active', 'Execution'],
      ]),
    ),
    removed.length > 0 && section('Removed', table(view, { name: 'removed', columns: REMOVAL_COLUMNS, rows: removed })),
  ]);
}
