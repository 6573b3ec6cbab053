import { html } from 'hono/html';
import { formatBytes } from '../../../../shared/settings/units.js';
import { formatCount, formatShare } from '../../../../shared/format.js';
import type { ExecutorRecord } from '../../records/executor.js';
import type { Usage } from '../../records/storage.js';
import { totalsColumns } from '../components/columns.js';
import { layout, type View } from '../components/page-frame.js';
import {
  badge,
  bytes,
  count,
  duration,
  summaryList,
  legend,
  meter,
  timestamp,
  muted,
  section,
  type Content,
  type Html,
} from '../components/elements.js';
import { numberColumn, optional, table, type Column } from '../components/table.js';

type ExecutorColumn = Column<ExecutorRecord>;

// The id is padded, so that executor 10 sorts after executor 9.
const ID: ExecutorColumn = { title: 'Executor', value: ({ id }) => id.padStart(12), cell: ({ id }) => id };

function stateOf({ removed, excludedBecause }: ExecutorRecord, isRunning: boolean): Content {
  if (removed) return badge('quiet', 'Removed');
  if (!isRunning) return badge('quiet', 'Ended');
  if (excludedBecause === undefined) return badge('good', 'Active');
  return html`<span title="${excludedBecause}">${badge('warn', 'Excluded')}</span>`;
}

function workColumns(isRunning: boolean): ExecutorColumn[] {
  return [
    ID,
    { title: 'Address', kind: 'wide', value: ({ address }) => address, cell: ({ address }) => muted(address) },
    { title: 'Status', value: ({ removed }) => (removed ? 0 : 1), cell: (executor) => stateOf(executor, isRunning) },
    {
      title: 'Busy cores',
      value: ({ totals }) => totals.running,
      cell: ({ totals, cores }) => meter([['active', totals.running]], cores, `${totals.running}/${cores}`),
    },
    ...totalsColumns(),
  ];
}

const REMOVAL_COLUMNS: ExecutorColumn[] = [
  ID,
  { title: 'Added', value: ({ added }) => added, cell: ({ added }) => timestamp(added) },
  { title: 'Removed', value: ({ removed }) => removed!.time, cell: ({ removed }) => timestamp(removed!.time) },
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
    numberColumn('Storage', stored, bytes),
    numberColumn('Execution', ({ memory }) => memory.executionMemory, bytes),
    optional(
      numberColumn(
        'Off-heap pool',
        ({ offHeapMemory }) => offHeapMemory,
        (_, executor) => offHeap(executor),
      ),
    ),
    numberColumn('Heap', ({ memory }) => memory.heapMemory, bytes),
    numberColumn('Resident', ({ memory }) => memory.residentMemory, bytes),
    numberColumn('Peak resident', ({ peakMemory }) => peakMemory.residentMemory, bytes),
    numberColumn('Disk', ({ id, memory }) => Math.max(memory.diskUsed, usageOf(id).disk), bytes),
    numberColumn('Cached blocks', ({ id }) => usageOf(id).blocks, count),
  ];
}

export function executorsPage(view: View): Html {
  const { executors, storage, totals, cores, executorsRemoved } = view.store;
  const isRunning = view.store.outcome === 'RUNNING';
  const active = [...executors.values()].filter(({ removed }) => !removed);
  const removed = [...executors.values()].filter((executor) => executor.removed).reverse();
  const empty = 'No executor is registered.';
  return layout(view, 'Executors', 'Executors', [
    summaryList([
      ['Active', formatCount(isRunning ? active.length : 0)],
      !isRunning && ['Ended', formatCount(active.length)],
      ['Removed', formatCount(executorsRemoved)],
      isRunning && ['Busy cores', `${totals.running}/${cores}`],
      ['Task time', duration(totals.taskTime)],
      [
        'GC time',
        html`${duration(totals.gcTime)} <small>${formatShare(totals.gcTime, totals.taskTime)} of task time</small>`,
      ],
    ]),
    section(
      'Work',
      table(view, { name: 'executors', columns: workColumns(isRunning), rows: [...active, ...removed], empty }),
    ),
    section(
      isRunning ? 'Memory' : 'Memory at the end',
      table(view, { name: 'memory', columns: memoryColumns(storage.usageByExecutor()), rows: active, empty }),
      legend([
        ['good', 'Storage'],
        ['active', 'Execution'],
      ]),
    ),
    removed.length > 0 && section('Removed', table(view, { name: 'removed', columns: REMOVAL_COLUMNS, rows: removed })),
  ]);
}
