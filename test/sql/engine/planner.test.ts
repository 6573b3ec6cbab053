// The planner is given made-up sizes, and runs nothing. DuckDB only parses the queries and names their types.
import { afterAll, expect, test } from 'vitest';
import { DriverDatabase } from '../../../dist/runtime/driver/sql/execution/database/driver-database.js';
import { operatorsOf } from '../../../dist/runtime/driver/sql/execution/database/operators-of.js';
import { pruneColumns } from '../../../dist/runtime/driver/sql/operators/prune-columns.js';
import { planText } from '../../../dist/runtime/driver/sql/planner/plan-text.js';
import { planQuery } from '../../../dist/runtime/driver/sql/planner/planner.js';
import { readInput } from '../../../dist/runtime/driver/sql/planner/relations/relation.js';
import { evenSpans, taskCountFor } from '../../../dist/runtime/driver/sql/planner/relations/task-sizes.js';
import { FileTable } from '../../../dist/runtime/driver/sql/query/file-table.js';
import { AGGREGATE_FUNCTIONS, VOLATILE_FUNCTIONS } from '../../../dist/runtime/driver/sql/translate/function-kinds.js';
import { emptySelect } from '../../../dist/runtime/shared/sql/schema/empty-select.js';
import { duckdb } from '../../support/duckdb.js';

const MB = 2 ** 20;
const SETTINGS = {
  cores: 2,
  partitionBytes: 64 * MB,
  maxBuckets: 8,
  broadcastBytes: 10 * MB,
  maxBroadcastBytes: 10 * MB,
  maxJoinFilterBytes: 10 * MB,
};
const database = new DriverDatabase('UTC');
afterAll(() => database.close());

class MadeUpTable extends FileTable {
  constructor(name, megabytes, columns) {
    super();
    const fields = columns.map((column) => ({ name: column, type: 'BIGINT' }));
    Object.assign(this, { name, label: name, bytes: megabytes * MB, fields });
  }

  async describe() {
    return { fields: this.fields, estimatedRows: this.bytes / 16 };
  }
}

const tables = [
  new MadeUpTable('orders', 400, ['id', 'buyer', 'shop', 'total']),
  new MadeUpTable('buyers', 100, ['buyer', 'town']),
  new MadeUpTable('shops', 1, ['shop', 'country']),
];

/** An exchange is as large as its estimate and evenly spread, unless `sizeOf` says otherwise. */
async function plan(
  sql,
  { settings = {}, sizeOf = undefined, rows = Infinity, isOnDisk = false, parquetTasks = 0, counts = [] } = {},
) {
  let inputCount = 0;
  const newInput = (fields) => {
    inputCount += 1;
    return { name: `part${inputCount}`, from: `part${inputCount}`, fields };
  };
  const stages = {
    settings: { ...SETTINGS, ...settings },
    async scan({ table, columns, fieldNames, filters }) {
      const names = columns.map((column) => fieldNames.get(column));
      const skipping = filters.length > 0 ? `, skipping by ${filters.flatMap((filter) => filter.columns)}` : '';
      const step = { text: `Scan ${table.name} [${names.join(', ')}]${skipping}`, inputs: [] };
      const input = newInput(names.map((name) => ({ name, type: 'BIGINT' })));
      if (parquetTasks > 0 && table.name === 'orders') {
        const parts = Array.from({ length: parquetTasks }, (_, file) => [file]);
        return readInput({ ...input, parquet: { canMerge: true } }, parts, columns, table.bytes, step);
      }
      return readInput(input, Array.from({ length: table.bytes > 10 * MB ? 4 : 1 }), columns, table.bytes, step);
    },
    wholeScanOf: ({ tasks, step }) => (isOnDisk && step.text.startsWith('Scan') ? tasks[0] : undefined),
    rowGroupsOf: () => undefined,
    fieldsOf({ tasks: [task] }) {
      const inputs = task.reads.map(({ input }) => `${input.name} AS (${emptySelect(input.fields)})`);
      return database.describe({ sql: `WITH ${inputs} FROM (${task.sql})`, tables: [], functions: [] });
    },
    async store(relation, { count }, text) {
      const { columns, tasks, bytes } = relation;
      const even = bytes / tasks.length / count;
      const sizes = tasks.map(() => Array.from({ length: count }, (_, bucket) => sizeOf?.(text, bucket, even) ?? even));
      const fields = await stages.fieldsOf(relation);
      const step = { text: `${text}, from ${tasks.length}`, inputs: [relation.step] };
      return { columns, sizes, rows, step, newInput: () => newInput(fields) };
    },
    collect: async () => counts.shift() ?? [{ count: 4, keys: ['01', '02', '03', '04'] }],
  };
  const query = { sql, tables, functions: [] };
  const { input } = pruneColumns(await operatorsOf(query, await database.describe(query), database));
  const { step, tasks } = await planQuery(input, stages);
  return planText({ text: `${tasks.length} tasks`, inputs: [step] });
}

const ORDERS_BY_BUYER = 'SELECT total, town FROM orders JOIN buyers USING (buyer)';

test('a filter stays in the tasks of its scan, which reads only the columns and files that are needed', async () => {
  expect(await plan('SELECT id FROM orders WHERE shop IN (1, 5) AND total > 9')).toMatchInlineSnapshot(`
    "4 tasks
      Filter ((total > CAST(9 AS BIGINT)) AND (shop IN (CAST(1 AS BIGINT), CAST(5 AS BIGINT))))
        Scan orders [id, shop, total], skipping by total,shop"
  `);
});

test('an aggregate is computed in parts', async () => {
  expect(await plan('SELECT shop, count(*), avg(total) FROM orders GROUP BY shop')).toMatchInlineSnapshot(`
    "8 tasks
      Final aggregate by shop: count_star, avg
        Exchange by hash of shop, from 4
          Partial aggregate by shop: count_star, avg
            Scan orders [shop, total]"
  `);
});

test.each(['SELECT id, sum(total) FROM orders GROUP BY id', 'SELECT DISTINCT id FROM orders'])(
  'the partial step of %s is left out only if every measured task has mostly distinct keys',
  async (sql) => {
    const [distinct, repeated] = [
      { rows: 100, keys: 90, heaviest: 1 },
      { rows: 100, keys: 50, heaviest: 1 },
    ];
    const isPartial = async (parquetTasks, ...counts) =>
      (await plan(sql, { parquetTasks, counts })).includes('Partial');
    expect(await isPartial(8, [distinct, distinct], [distinct, distinct])).toBe(false);
    expect(await isPartial(8, [distinct, distinct], [distinct, repeated])).toBe(true);
    expect(await isPartial(8, [repeated, distinct], [distinct, distinct])).toBe(true);
    expect(await isPartial(4, [distinct, distinct], [distinct, distinct])).toBe(true);
  },
);

test('a large broadcast goes to fewer tasks, but to one for each core at least', async () => {
  const tasksOf = async (sql, cores) => {
    const settings = { cores, broadcastBytes: 100 * MB };
    return parseInt(await plan(sql, { parquetTasks: 24, settings }));
  };
  expect(await tasksOf(ORDERS_BY_BUYER, 2)).toBe(6);
  expect(await tasksOf(ORDERS_BY_BUYER, 12)).toBe(12);
  expect(await tasksOf('SELECT total, country FROM orders JOIN shops USING (shop)', 2)).toBe(24);
});

test('an aggregate that needs all of a group gets its rows by hash', async () => {
  expect(await plan('SELECT shop, median(total) FROM orders GROUP BY shop')).toMatchInlineSnapshot(`
    "8 tasks
      Compute CAST(median AS DOUBLE)
        Aggregate by shop: median
          Exchange by hash of shop, from 4
            Scan orders [shop, total]"
  `);
});

test('a rollup expands its parts, not its rows', async () => {
  expect(await plan('SELECT shop, buyer, count(*) FROM orders GROUP BY ROLLUP (shop, buyer)')).toMatchInlineSnapshot(`
    "8 tasks
      Final aggregate by shop, buyer: count_star
        Exchange by hash of shop, buyer, set#, from 4
          Expand into 3 grouping sets
            Partial aggregate by shop, buyer: count_star
              Compute shop, buyer
                Scan orders [buyer, shop]"
  `);
});

test('a small side is broadcast', async () => {
  expect(await plan('SELECT total, country FROM orders JOIN shops USING (shop)')).toMatchInlineSnapshot(`
    "4 tasks
      Broadcast join (inner) on (shop = shop), copying its right side
        Scan orders [shop, total]
        Store, from 1
          Scan shops [shop, country]"
  `);
});

test('each task reads a small Parquet table on disk by itself', async () => {
  expect(await plan('SELECT total, country FROM orders JOIN shops USING (shop)', { isOnDisk: true }))
    .toMatchInlineSnapshot(`
    "4 tasks
      Broadcast join (inner) on (shop = shop), copying its right side
        Scan orders [shop, total]
        Scan shops [shop, country]"
  `);
});

test('a side that proves large when it is measured is hashed after all', async () => {
  const sizeOf = (text, _, even) => (text === 'Store' ? 100 * even : even);
  expect(await plan('SELECT total, country FROM orders JOIN shops USING (shop)', { sizeOf })).toMatchInlineSnapshot(`
    "8 tasks
      Hash join (inner) on (shop = shop)
        Exchange by hash of shop, from 4
          Scan orders [shop, total]
        Exchange by hash of shop, from 1
          Store, from 1
            Scan shops [shop, country]"
  `);
});

test('large sides are hashed', async () => {
  expect(await plan(ORDERS_BY_BUYER)).toMatchInlineSnapshot(`
    "8 tasks
      Hash join (inner) on (buyer = buyer)
        Exchange by hash of buyer, from 4
          Scan orders [buyer, total]
        Exchange by hash of buyer, from 4
          Scan buyers [buyer, town]"
  `);
});

test('a side that proves small when it is measured is broadcast, unless that is turned off', async () => {
  const sizeOf = () => 100;
  expect(await plan(ORDERS_BY_BUYER, { sizeOf })).toContain('Broadcast join');
  const settings = { broadcastBytes: -1, maxBroadcastBytes: -1 };
  expect(await plan(ORDERS_BY_BUYER, { sizeOf, settings })).toContain('Hash join');
});

test('a larger side is broadcast only while its copies are less than the other side', async () => {
  const settings = { maxBroadcastBytes: 500 * MB };
  expect(await plan(ORDERS_BY_BUYER, { settings })).toContain('Broadcast join');
  expect(await plan(ORDERS_BY_BUYER, { settings, sizeOf: (_, __, even) => 3 * even })).toContain('Hash join');
});

const IN_ONE_TOWN = `${ORDERS_BY_BUYER} WHERE town = 1`;
const BUYERS_FILTERED = { sizeOf: (text, _, even) => (text.includes('hash') ? even / 8 : even) };

test('the keys of a filtered side filter the other side before its exchange', async () => {
  expect(await plan(IN_ONE_TOWN, BUYERS_FILTERED)).toMatchInlineSnapshot(`
    "2 tasks
      Hash join (inner) on (buyer = buyer)
        Exchange by hash of buyer, from 4
          Filter by the right side's buyer
            Scan orders [buyer, total]
            Store, from 2
              Keys of the right side
        Exchange by hash of buyer, from 4
          Filter (town = CAST(1 AS BIGINT))
            Scan buyers [buyer, town], skipping by town"
  `);
});

test.each([
  [
    'unmatched rows are kept',
    'SELECT total, town FROM orders LEFT JOIN (FROM buyers WHERE town = 1) USING (buyer)',
    {},
  ],
  ['the other has no filter', ORDERS_BY_BUYER, {}],
  ['the keys could change', 'SELECT total, town FROM orders JOIN (FROM buyers WHERE random() < 0.1) USING (buyer)', {}],
  ['the keys do not fit', IN_ONE_TOWN, { maxJoinFilterBytes: MB }],
])('no keys filter a side if %s', async (_reason, sql, settings) => {
  const text = await plan(sql, { ...BUYERS_FILTERED, settings });
  expect(text).toContain('Hash join');
  expect(text).not.toContain('Filter by');
});

test('a side whose unmatched rows are kept is never broadcast', async () => {
  expect(await plan('SELECT total, country FROM shops LEFT JOIN orders USING (shop)')).toContain('Hash join');
});

test('NOT IN sees all of its subquery in every task, since one null changes every answer', async () => {
  const sql = 'SELECT id FROM orders WHERE buyer NOT IN (SELECT buyer FROM buyers)';
  expect(await plan(sql)).toMatchInlineSnapshot(`
    "4 tasks
      Filter (NOT matches)
        Broadcast join (mark) on (buyer = buyer), copying its right side
          Scan orders [id, buyer]
          Store, from 4
            Scan buyers [buyer]"
  `);
});

test('a skewed partition is shared among tasks, but not in a full join', async () => {
  const sizeOf = (_, bucket, even) => (bucket === 3 ? 20 * even : even);
  expect(await plan(ORDERS_BY_BUYER, { sizeOf })).toContain('skewed partitions split: 1');
  expect(await plan(ORDERS_BY_BUYER.replace('JOIN', 'FULL JOIN'), { sizeOf })).not.toContain('skewed');
});

test('rows that a join has hashed are not hashed again for the same key', async () => {
  const sql = 'SELECT orders.buyer, max(town) FROM orders JOIN buyers ON orders.buyer = buyers.buyer GROUP BY 1';
  expect(await plan(sql)).toMatchInlineSnapshot(`
    "8 tasks
      Compute CAST(max AS BIGINT)
        Aggregate by buyer: max
          Hash join (inner) on (buyer = buyer)
            Exchange by hash of buyer, from 4
              Scan orders [buyer]
            Exchange by hash of buyer, from 4
              Scan buyers [buyer, town]"
  `);
});

test('a grouping that may be small enough to broadcast is measured, if the other side is far larger', async () => {
  const groupedJoin = (table) =>
    `SELECT buyer, n FROM ${table} JOIN (SELECT buyer, count(*) AS n FROM buyers GROUP BY 1) USING (buyer)`;
  const measured = /Exchange by hash of buyer.*\n +Final aggregate/;
  const mayFit = { maxBroadcastBytes: 30 * MB };
  const cannotFit = { maxBroadcastBytes: 20 * MB };
  expect(await plan(groupedJoin('orders'), { settings: mayFit })).toMatch(measured);
  expect(await plan(groupedJoin('orders'), { settings: cannotFit })).not.toMatch(measured);
  expect(await plan(groupedJoin('buyers'), { settings: mayFit })).not.toMatch(measured);

  // Each store takes half of its estimate, so the parts do not fit, and the groups do.
  const sizeOf = (_text, _bucket, even) => even / 2;
  expect(await plan(groupedJoin('orders'), { settings: mayFit, sizeOf })).toContain('Broadcast join');
});

test('the key of a side that a join pads with nulls is hashed again', async () => {
  const sql = 'SELECT buyers.buyer, max(total) FROM orders LEFT JOIN buyers ON orders.buyer = buyers.buyer GROUP BY 1';
  expect(await plan(sql)).toContain('Partial aggregate');
});

test('a sort gives each task a range', async () => {
  expect(await plan('SELECT id FROM orders ORDER BY total DESC')).toMatchInlineSnapshot(`
    "4 tasks
      Sort by total DESC NULLS LAST
        Exchange by range, from 4
          Scan orders [id, total]"
  `);
});

test('a sort with a limit keeps the top rows of each task', async () => {
  expect(await plan('SELECT id FROM orders ORDER BY total DESC LIMIT 5 OFFSET 2')).toMatchInlineSnapshot(`
    "1 tasks
      Top 5 OFFSET 2 by total DESC NULLS LAST
        Gather, from 4
          Top 7 by total DESC NULLS LAST
            Scan orders [id, total]"
  `);
});

test('a limit stops running tasks once it has enough rows', async () => {
  expect(await plan('SELECT id FROM orders LIMIT 5', { rows: 5 })).toMatchInlineSnapshot(`
    "1 tasks
      Limit 5
        Gather, until there are enough rows, from 2
          Limit 5
            Scan orders [id]"
  `);
});

test('a common table expression that is used twice is stored once', async () => {
  const sql = `WITH sums AS (SELECT shop, max(total) AS most FROM orders GROUP BY shop)
    SELECT shop FROM sums UNION ALL SELECT most FROM sums`;
  expect(await plan(sql)).toMatchInlineSnapshot(`
    "16 tasks
      Union
        Store for reuse, from 8
          Compute CAST(max AS BIGINT)
            Final aggregate by shop: max
              Exchange by hash of shop, from 4
                Partial aggregate by shop: max
                  Scan orders [shop, total]
        Store for reuse, from 8 (as above)"
  `);
});

test.each([
  ['SELECT row_number() OVER (ORDER BY total) FROM orders', 'a window without PARTITION BY cannot be split'],
  ['SELECT median(total) FROM orders', 'median cannot be split'],
  ['SELECT id, town FROM orders POSITIONAL JOIN buyers', 'a positional join cannot be split'],
  ['SELECT id FROM orders USING SAMPLE 5', 'a sample of a fixed size cannot be split'],
  ['SELECT DISTINCT total::TEXT COLLATE nocase FROM orders', 'a collation cannot be split'],
  ['WITH RECURSIVE t(n) AS (SELECT id FROM orders UNION SELECT n // 2 FROM t) FROM t', 'recursion cannot be split'],
])('%s runs in one task, and says so', async (sql, reason) => {
  expect(await plan(sql)).toMatch(new RegExp(`^1 tasks[^]*Gather into one task, because ${reason}`));
});

test('tasks are sized by bytes, in whole rounds of the cores', () => {
  const counts = [0, MB, 3 * MB, 129 * MB].map((bytes) => taskCountFor(bytes, SETTINGS));
  expect(counts).toEqual([1, 1, 2, 4]);
  expect(evenSpans([0, 5, 5, 0, 10, 0], 2)).toEqual([
    { start: 0, end: 4 },
    { start: 4, end: 6 },
  ]);
});

test("the lists of functions are those of DuckDB's catalog", async () => {
  const namesWhere = async (condition) => {
    const rows = await duckdb(`SELECT DISTINCT function_name AS name FROM duckdb_functions() WHERE ${condition}`);
    return new Set(rows.map(({ name }) => name));
  };
  expect(AGGREGATE_FUNCTIONS).toEqual(await namesWhere("function_type = 'aggregate'"));
  expect(VOLATILE_FUNCTIONS).toEqual(await namesWhere("stability = 'VOLATILE' AND function_name <> 'error'"));
});
