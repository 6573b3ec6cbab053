// An aggregate function is computed in parts where it can be, so that fewer rows move.
import type { Field } from '../../../../shared/sql/schema/field.js';
import { emptySelect } from '../../../../shared/sql/schema/empty-select.js';
import { quoteName } from '../../../../shared/sql/schema/quote.js';
import type { AggregateCall } from '../../operators/operator.js';

export interface SplitCall {
  name: string;
  /** This SQL aggregates rows into a part. */
  partial: string;
  /** This SQL aggregates parts into a part. */
  merge: string;
  /** This SQL aggregates parts into the result. */
  final: string;
}

const COUNTS = ['count', 'count_star'];
/** Each of these gives its result when it is applied to its own partial results. */
const SELF_MERGING = ['sum', 'min', 'max', 'bool_and', 'bool_or', 'bit_and', 'bit_or', 'bit_xor', 'any_value'];
/** These are self-merging too, unless a filter leaves a part without rows, whose null would count as a value. */
const POSITIONAL = ['first', 'last', 'arbitrary'];
/** DuckDB can export the state of these, and the state is small. */
const WITH_STATE = [
  ...['avg', 'mean', 'favg', 'fsum', 'kahan_sum', 'sumkahan', 'product', 'count_if', 'countif'],
  ...['stddev', 'stddev_pop', 'stddev_samp', 'variance', 'var_pop', 'var_samp', 'sem'],
  ...['corr', 'covar_pop', 'covar_samp', 'skewness', 'kurtosis', 'kurtosis_pop'],
  ...['approx_count_distinct', 'approx_quantile'],
];
const BY_ANOTHER_COLUMN = ['arg_min', 'arg_max', 'min_by', 'max_by', 'argmin', 'argmax'];

/** `input` describes the rows that the call aggregates. It gives nothing for a call that needs all the rows of a group. */
export function splitCall(call: AggregateCall, input: Field[], hasSets: boolean): SplitCall | undefined {
  // Grouping sets merge the parts of several groups in no fixed order.
  if (call.needsWholeGroup || (hasSets && POSITIONAL.includes(call.function))) return undefined;
  const { name, sql: partial } = call;
  const part = quoteName(name);
  if (COUNTS.includes(call.function)) {
    const total = `CAST(coalesce(sum(${part}), 0) AS BIGINT)`;
    return { name, partial, merge: total, final: total };
  }
  if (isSelfMerging(call)) {
    const merged = `${quoteName(call.function)}(${part})`;
    return { name, partial, merge: merged, final: merged };
  }
  if (!hasState(call)) return undefined;
  // An exchange keeps a state's fields, but not the function that it belongs to. The empty query says that again.
  const state = `cast_to_type(${part}, (SELECT ${partial} EXPORT_STATE FROM (${emptySelect(input)})))`;
  const merge = `combine_aggr(${state})`;
  return { name, partial: `${partial} EXPORT_STATE`, merge, final: `finalize(${merge})` };
}

function isSelfMerging(call: AggregateCall): boolean {
  if (call.argumentCount !== 1) return false;
  return SELF_MERGING.includes(call.function) || (POSITIONAL.includes(call.function) && !call.hasFilter);
}

export function hasState(call: AggregateCall): boolean {
  return WITH_STATE.includes(call.function) || (BY_ANOTHER_COLUMN.includes(call.function) && call.argumentCount === 2);
}

/** Tells whether the call gives the very same value for any order of its rows. A sum of doubles does not. */
export function ignoresOrder(call: AggregateCall): boolean {
  return [...COUNTS, 'min', 'max'].includes(call.function);
}
