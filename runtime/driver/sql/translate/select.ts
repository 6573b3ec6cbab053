import { unique } from '../operators/names.js';
import type { Operator, Selection, SortKey } from '../operators/operator.js';
import { isAggregateQuery, translateAggregate } from './aggregates.js';
import { calledFunctions, Projection, translateExpression } from './expressions.js';
import { conjunctsOf, type ExpressionNode, type OrderNode, type SampleNode, type SelectNode } from './syntax-tree.js';
import { Unsupported, type Source, type Translation } from './translation.js';
import { translateWindows } from './windows.js';

/** Makes an operator of each clause, in the order in which SQL applies them. */
export function translateSelect(select: SelectNode, translation: Translation): Selection {
  if (select.qualify || select.aggregate_handling !== 'STANDARD_HANDLING') throw new Unsupported('its form of SELECT');
  let node = select;
  let source = translation.from(node.from_table, translation);
  source = withSample(source, node.sample);
  source = withFilter(source, node.where_clause, translation);
  if (isAggregateQuery(node)) {
    [source, node] = translateAggregate(node, source, translation);
    source = withFilter(source, node.having, translation);
  }
  [source, node] = translateWindows(node, source, translation);
  return translateOutput(node, source, translation);
}

function withSample({ input, scope }: Source, sample: SampleNode | null): Source {
  if (!sample) return { input, scope };
  if (!sample.is_percentage || sample.method === 'Reservoir') throw new Unsupported('a sample of a fixed size');
  const seed = sample.seed >= 0 ? sample.seed : undefined;
  const percent = sample.sample_size.value;
  return { input: { kind: 'sample', input, percent, method: sample.method, seed, columns: input.columns }, scope };
}

function withFilter(source: Source, where: ExpressionNode | null, translation: Translation): Source {
  if (!where) return source;
  const { scope } = source;
  const conjuncts = conjunctsOf(where);
  const input = withScanFilters(source, conjuncts, translation);
  const isKnownToScan = scanFilterCount(input) === scanFilterCount(source.input) + conjuncts.length;
  const condition = translateExpression(where, scope, translation);
  return { input: { kind: 'filter', input, condition, isKnownToScan, columns: input.columns }, scope };
}

function scanFilterCount(operator: Operator): number {
  if (operator.kind === 'filter' || operator.kind === 'project') return scanFilterCount(operator.input);
  return operator.kind === 'scan' ? operator.filters.length : 0;
}

/** Tells a scan just below of the conditions, in its table's own column names, so that it can skip files. */
function withScanFilters({ input, scope }: Source, conjuncts: ExpressionNode[], translation: Translation): Operator {
  if (input.kind === 'filter' || input.kind === 'project') {
    return { ...input, input: withScanFilters({ input: input.input, scope }, conjuncts, translation) };
  }
  if (input.kind !== 'scan') return input;
  const tableScope = new Map([...scope].map(([name, column]) => [name, input.fieldNames.get(column) ?? column]));
  const filters = [...input.filters];
  for (const conjunct of conjuncts) {
    // An earlier condition may be what keeps this one from raising its error.
    if (calledFunctions(conjunct).includes('error')) continue;
    const read = translateExpression(conjunct, scope, translation);
    if (read.isVolatile || !read.columns.every((column) => input.fieldNames.has(column))) continue;
    const { sql, columns } = translateExpression(conjunct, tableScope, translation);
    filters.push({ sql, columns });
  }
  return { ...input, filters };
}

/** Translates the select list with its DISTINCT, ORDER BY and LIMIT. */
function translateOutput(node: SelectNode, source: Source, translation: Translation): Selection {
  const distinct = node.modifiers.find((modifier) => modifier.type === 'DISTINCT_MODIFIER');
  const orderBy = node.modifiers.find((modifier) => modifier.type === 'ORDER_MODIFIER');
  const limit = node.modifiers.find((modifier) => modifier.type === 'LIMIT_MODIFIER');
  const known = [distinct, orderBy, limit].filter((modifier) => modifier !== undefined);
  if (known.length !== node.modifiers.length || known.some((modifier, index) => modifier !== node.modifiers[index])) {
    throw new Unsupported('its form of SELECT');
  }

  const projection = new Projection(source, translation);
  const columns = node.select_list.map((expression) => projection.columnFor(expression));
  const targets = distinct?.distinct_on_targets.map((target) => projection.columnFor(target)) ?? [];
  const order = orderBy?.orders.map((each) => sortKeyOf(each, projection)) ?? [];

  let input: Operator = projection.operator();
  if (distinct) {
    const keys = unique(targets.length > 0 ? targets : columns);
    input = { kind: 'distinct', input, keys, order, columns: input.columns };
  }
  if (orderBy) input = { kind: 'sort', input, order, columns: input.columns };
  if (limit) {
    if (limit.limit_type !== 'ROW_COUNT') throw new Unsupported('a limit in percent');
    const offset = rowCountOf(limit.offset) ?? 0n;
    input = { kind: 'limit', input, count: rowCountOf(limit.limit), offset, columns: input.columns };
  }
  return { input, columns };
}

function sortKeyOf({ type, null_order: nulls, expression }: OrderNode, projection: Projection): SortKey {
  const direction = `${type === 'DESCENDING' ? 'DESC' : 'ASC'} ${nulls === 'NULLS FIRST' ? nulls : 'NULLS LAST'}`;
  // DuckDB writes COLLATE C after every text key. It means the order of bytes, which text has anyway.
  const key = expression.class === 'COLLATE' ? expression.child! : expression;
  return { column: projection.columnFor(key), direction };
}

function rowCountOf(node: ExpressionNode | null): bigint | undefined {
  if (!node) return undefined;
  if (node.class === 'CAST') return rowCountOf(node.child!);
  if (node.literal?.kind !== 'INTEGER') throw new Unsupported('a limit that is not a constant');
  return BigInt(node.literal.text);
}
