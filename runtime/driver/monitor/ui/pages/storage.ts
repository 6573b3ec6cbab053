import { html } from 'hono/html';
import { formatCount } from '../../../../shared/format.js';
import { groupBy } from '../../records/group-by.js';
import { rddName, usageOf, type Block, type CachedRdd, type Usage } from '../../records/storage.js';
import { layout, type View } from '../components/page-frame.js';
import { bytes, count, summaryList, link, meter, muted, callSite, section, type Html } from '../components/elements.js';
import { numberColumn, table, type Column } from '../components/table.js';

const MAX_EXECUTORS_NAMED = 5;

function cachedShare({ info: { numPartitions } }: CachedRdd, { partitions }: Usage): Html {
  return meter([['good', partitions]], numPartitions, `${formatCount(partitions)}/${formatCount(numPartitions)}`);
}

function holdersOf({ blocks }: CachedRdd): string {
  const ids = [...groupBy(blocks.values(), (block) => block.executorId).keys()].sort();
  return ids.length > MAX_EXECUTORS_NAMED ? `${ids.length} executors` : ids.join(', ');
}

function sizeColumns<Row extends { usage: Usage }>(): Column<Row>[] {
  return [
    numberColumn('In memory', ({ usage }) => usage.memory, bytes),
    numberColumn('On disk', ({ usage }) => usage.disk, bytes),
  ];
}

export function storagePage(view: View): Html {
  const { storage } = view.store;
  const rows = [...storage.rdds.values()].map((rdd) => ({ ...rdd, usage: usageOf(rdd.blocks.values()) }));
  const columns: Column<(typeof rows)[number]>[] = [
    { title: 'RDD', value: ({ info }) => info.id, cell: ({ info }) => info.id },
    {
      title: 'Name',
      kind: 'wide',
      value: ({ info }) => rddName(info),
      cell: ({ info }) => html`${link(`storage/${info.id}`, rddName(info))} ${callSite(info.site)}`,
    },
    { title: 'Level', value: ({ info }) => info.storageLevel, cell: ({ info }) => info.storageLevel },
    { title: 'Cached partitions', value: ({ usage }) => usage.partitions, cell: (row) => cachedShare(row, row.usage) },
    { title: 'Executors', cell: holdersOf },
    ...sizeColumns(),
  ];
  const { memory, disk } = usageOf(storage.allBlocks());
  const empty = 'Nothing is cached. An RDD shows here once cache() or persist() is followed by an action.';
  return layout(view, 'Storage', 'Storage', [
    summaryList([
      ['Cached RDDs', rows.length],
      ['In memory', bytes(memory)],
      ['On disk', bytes(disk)],
    ]),
    section(
      'Cached RDDs',
      table(view, { name: 'rdds', columns, rows, empty }),
      view.store.outcome !== 'RUNNING' && muted('As they were at the end'),
    ),
  ]);
}

const BLOCK_COLUMNS: Column<Block>[] = [
  { title: 'Partition', value: ({ partition }) => partition, cell: ({ partition }) => partition },
  { title: 'Block', kind: 'wide', cell: ({ blockId }) => html`<code>${blockId}</code>` },
  { title: 'Executor', value: ({ executorId }) => executorId, cell: ({ executorId }) => executorId },
  numberColumn('In memory', ({ memoryBytes }) => memoryBytes, bytes),
  numberColumn('On disk', ({ diskBytes }) => diskBytes, bytes),
];

export function rddPage(view: View, rdd: CachedRdd): Html {
  const { info } = rdd;
  const blocks = [...rdd.blocks.values()].sort((a, b) => a.partition - b.partition);
  const usage = usageOf(blocks);
  const holders = [...groupBy(blocks, (block) => block.executorId)].map(([id, held]) => ({ id, usage: usageOf(held) }));
  const holderColumns: Column<(typeof holders)[number]>[] = [
    { title: 'Executor', value: ({ id }) => id, cell: ({ id }) => id },
    { title: 'Address', kind: 'wide', cell: ({ id }) => view.store.executors.get(id)?.address },
    numberColumn('Partitions', (holder) => holder.usage.partitions, count),
    ...sizeColumns(),
  ];
  return layout(view, `RDD ${info.id}`, html`RDD ${info.id} ${muted(rddName(info))} ${callSite(info.site)}`, [
    summaryList([
      ['Level', info.storageLevel],
      ['Cached partitions', cachedShare(rdd, usage)],
      ['In memory', bytes(usage.memory)],
      ['On disk', bytes(usage.disk)],
    ]),
    section('By executor', table(view, { name: 'executors', columns: holderColumns, rows: holders })),
    section('Partitions', table(view, { name: 'blocks', columns: BLOCK_COLUMNS, rows: blocks })),
  ]);
}
