// With one executor there is nothing to move. So DuckDB runs the query as it was written, on all the cores.
import { definitions } from '../../../shared/settings/settings.js';
import type { Field } from '../../../shared/sql/schema/field.js';
import type { Engine } from '../../engine/engine.js';
import { findScans, operatorsUnder } from '../operators/find-scans.js';
import type { NamedInput, Operator, Scan, Selection } from '../operators/operator.js';
import { pruneColumns } from '../operators/prune-columns.js';
import type { Relation } from '../planner/relations/relation.js';
import { FileTable } from '../query/file-table.js';
import { ORDER_DEPENDENT_AGGREGATES } from '../query/order-dependent.js';
import type { Query } from '../query/query.js';
import { asWritten, fullScanOf } from './database/operators-of.js';
import type { QueryRun } from './query-run.js';

/** Whoever sets one of these means queries to be cut into tasks, as they will be on a cluster. */
const TASK_SETTINGS = [
  'spark.sql.files.maxPartitionBytes',
  'spark.sql.autoBroadcastJoinThreshold',
  'spark.sql.adaptive.advisoryPartitionSizeInBytes',
  'spark.sql.shuffle.partitions',
] as const;

export function mayRunAsOneTask({ driver, settings }: Engine, query: Query): boolean {
  const isDefault = (name: (typeof TASK_SETTINGS)[number]) => {
    const { schema, fallback } = definitions[name];
    return settings[name] === (fallback === undefined ? undefined : schema.parse(fallback));
  };
  if (driver.master.kind !== 'local' || driver.master.cores === 1 || !TASK_SETTINGS.every(isDefault)) return false;
  // A user's function runs in one slot, and so would the RDD behind a table.
  return query.functions.length === 0 && query.tables.every((table) => table instanceof FileTable);
}

/** Tells whether an aggregate such as `first` follows the order of a subquery, which DuckDB's threads would mix up. */
function followsEarlierSort(root: Operator): boolean {
  const followsOrder = (operator: Operator) =>
    operator.kind === 'aggregate' && operator.calls.some((call) => ORDER_DEPENDENT_AGGREGATES.has(call.function));
  const readsSort = (operator: Operator) => operatorsUnder(operator).some(({ kind }) => kind === 'sort');
  return operatorsUnder(root).filter(followsOrder).some(readsSort);
}

/**
 * Gives nothing if DuckDB cannot read one of the tables by itself, or would lose an order. `operators` tell which
 * columns and files count.
 */
export async function planAsOneTask(query: Query, fields: Field[], operators: Selection, run: QueryRun) {
  if (followsEarlierSort(operators.input)) return undefined;
  const scans = findScans(pruneColumns(operators).input);
  const relations = new Map<Operator, Relation>();
  const inputs: NamedInput[] = [];
  for (const table of new Set(query.tables as FileTable[])) {
    const description = await table.describe();
    const full = fullScanOf({ table, ...description });
    const scan = narrowed(full.input, scans);
    const columns = scan.columns.map((column) => scan.fieldNames.get(column)!);
    const files = await table.scan({ columns, filters: scan.filters, cores: 1 });
    if (files.splits.length > 0 && files.wholeSplit === undefined) return undefined;
    relations.set(scan, await run.readFiles(scan, files, files.splits.length > 0 ? [files.wholeSplit] : []));
    inputs.push({ ...full, input: withNullsFor(full.columns, description.fields, scan) });
  }
  const stages = { ...run.stages, scan: async (scan: Scan) => relations.get(scan)! };
  const names = fields.map(({ name }) => name);
  return run.planOperators(asWritten(query, fields, inputs, 'having only one executor'), names, stages);
}

/** Keeps the columns that any scan of the table reads. Filters hold only if there is one such scan. */
function narrowed(full: Scan, allScans: Scan[]): Scan {
  const scans = allScans.filter(({ table }) => table === full.table);
  const read = new Set(scans.flatMap((scan) => scan.columns.map((column) => scan.fieldNames.get(column))));
  const columns = full.columns.filter((column) => read.has(full.fieldNames.get(column)));
  return { ...full, columns, filters: scans.length === 1 ? scans[0].filters : [] };
}

/** The query as written may name columns on which its result does not depend. */
function withNullsFor(columns: string[], fields: Field[], scan: Scan): Operator {
  const nulls = columns.map((name, index) => ({
    name,
    sql: `CAST(NULL AS ${fields[index].type})`,
    columns: [],
    isVolatile: false,
  }));
  const computed = nulls.filter(({ name }) => !scan.columns.includes(name));
  return { kind: 'project', input: scan, computed, unnests: false, columns, description: 'Skip unused columns' };
}
