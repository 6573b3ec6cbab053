// Each task aggregates its own rows, the parts are hashed by their keys, and then they are merged.
import { stemOf } from '../../operators/names.js';
import type { Aggregate } from '../../operators/operator.js';
import type { Stages } from '../relations/context.js';
import { gather } from '../relations/exchange.js';
import { groupRows } from '../relations/hashing.js';
import { inEachTask, isGroupedBy, select, type Relation } from '../relations/relation.js';
import { groupBy, nameList, selectList } from '../relations/sql-text.js';
import { hasMostlyDistinctKeys } from './distinct-keys.js';
import { hasState, ignoresOrder, splitCall, type SplitCall } from './partial-aggregates.js';

const ONE_ROW_BYTES = 1024;
/** Tells apart a key that is null because its grouping set leaves it out from one that is null in the data. */
const SET_ID = 'set#';
/** GROUPING has a bit for each key, and takes no more than these. */
const MAX_GROUPING_KEYS = 63;

export async function planAggregate(aggregate: Aggregate, input: Relation, stages: Stages): Promise<Relation> {
  const result = await aggregateRows(aggregate, input, stages);
  const isGlobal = aggregate.keys.length === 0;
  return {
    ...select(result, aggregate.columns),
    bytes: isGlobal ? ONE_ROW_BYTES : result.bytes,
    isSorted: false,
    isRepeatable: result.isRepeatable && aggregate.calls.every(ignoresOrder),
  };
}

async function aggregateRows(aggregate: Aggregate, input: Relation, stages: Stages): Promise<Relation> {
  const { keys, sets, calls } = aggregate;
  const keysOfAllSets = keys.filter((key) => sets?.every((set) => set.includes(key)) ?? true);
  if (isGroupedBy(input, keysOfAllSets)) return aggregateWhole(aggregate, input);

  const fields = calls.some(hasState) ? await stages.fieldsOf(input) : [];
  const splits = calls.map((call) => splitCall(call, fields, sets !== undefined));
  if (splits.every((split) => split !== undefined) && canSplitSets(aggregate)) {
    const savesLittle = !sets && (await hasMostlyDistinctKeys(input, keys, stages));
    if (!savesLittle) return aggregateInParts(aggregate, splits, input, stages);
    return aggregateWhole(aggregate, await groupRows(input, keys, 'its keys', stages));
  }
  const culprit = calls.find((_, index) => !splits[index])?.function ?? 'its grouping sets';
  return aggregateWhole(aggregate, await groupRows(input, keysOfAllSets, culprit, stages));
}

/** The parts of a set that is listed twice would be merged into one. */
function canSplitSets({ keys, sets }: Aggregate): boolean {
  if (!sets) return true;
  const distinctSets = new Set(sets.map((set) => [...set].sort().join()));
  return distinctSets.size === sets.length && keys.length <= MAX_GROUPING_KEYS;
}

function aggregateWhole({ keys, sets, calls, groupings }: Aggregate, input: Relation): Relation {
  const computed = [...calls, ...groupings];
  const columns = [...keys, ...computed.map(({ name }) => name)];
  return inEachTask(input, {
    text: textOf('Aggregate', keys, calls),
    columns,
    sql: (from) => `SELECT ${selectList(columns, computed)} FROM ${from}${sets ? groupBySets(sets) : groupBy(keys)}`,
    evaluates: calls,
  });
}

async function aggregateInParts(aggregate: Aggregate, splits: SplitCall[], input: Relation, stages: Stages) {
  const { sets, calls, groupings } = aggregate;
  let keys = aggregate.keys;
  // A task without rows must give no part, since `first` would take its null for a value.
  const having = keys.length === 0 ? ' HAVING count(*) > 0' : '';
  let parts = inEachTask(input, {
    ...aggregation(keys, splits, 'partial', `${groupBy(keys)}${having}`),
    text: textOf('Partial aggregate', keys, calls),
    evaluates: calls,
  });
  if (sets) {
    parts = expandSets(aggregate, splits, parts);
    keys = [...keys, SET_ID, ...groupings.map(({ name }) => name)];
  }
  parts = { ...parts, isSorted: false, layout: undefined };
  const grouped = await (keys.length === 0 ? gather(parts, stages) : groupRows(parts, keys, 'its keys', stages));
  return inEachTask(grouped, {
    ...aggregation(keys, splits, 'final', groupBy(keys)),
    text: textOf('Final aggregate', aggregate.keys, calls),
  });
}

function expandSets({ keys, sets, groupings }: Aggregate, splits: SplitCall[], parts: Relation): Relation {
  const markers = [{ name: SET_ID, sql: `GROUPING(${nameList(keys)})` }, ...groupings];
  const computed = [...markers, ...splits.map(({ name, merge }) => ({ name, sql: merge }))];
  const columns = [...keys, ...computed.map(({ name }) => name)];
  return inEachTask(parts, {
    text: `Expand into ${sets!.length} grouping sets`,
    columns,
    sql: (from) => `SELECT ${selectList(columns, computed)} FROM ${from}${groupBySets(sets!)}`,
  });
}

function aggregation(keys: string[], splits: SplitCall[], phase: 'partial' | 'final', clauses: string) {
  const computed = splits.map((split) => ({ name: split.name, sql: split[phase] }));
  const columns = [...keys, ...splits.map(({ name }) => name)];
  return { columns, sql: (from: string) => `SELECT ${selectList(columns, computed)} FROM ${from}${clauses}` };
}

function groupBySets(sets: string[][]): string {
  return ` GROUP BY GROUPING SETS (${sets.map((set) => `(${nameList(set)})`).join(', ')})`;
}

function textOf(phase: string, keys: string[], calls: Aggregate['calls']): string {
  const by = keys.length === 0 ? '' : ` by ${keys.map(stemOf).join(', ')}`;
  const functions = calls.map((call) => call.function).join(', ');
  return functions === '' ? `${phase}${by}` : `${phase}${by}: ${functions}`;
}
