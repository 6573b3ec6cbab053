// The syntax tree does not say what kind a function is, and listing DuckDB's functions would slow every start.
// A test compares these lists with the catalog of the pinned DuckDB.

function setOf(names: string): ReadonlySet<string> {
  return new Set(names.trim().split(/\s+/));
}

export const AGGREGATE_FUNCTIONS = setOf(`
  any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last arg_min
  arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor bitstring_agg bool_and bool_or
  combine_aggr corr count count_if count_star countif covar_pop covar_samp decimal_average entropy favg first fsum
  group_concat histogram histogram_exact kahan_sum kurtosis kurtosis_pop last list listagg lttb mad max max_by mean median
  min min_by mode product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2
  regr_slope regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum
  sum_no_overflow sumkahan var_pop var_samp variance variant_group_object
`);

/** DuckDB counts `error` too, only so that it is not called ahead of its turn. */
export const VOLATILE_FUNCTIONS = setOf(`
  current_connection_id current_query current_query_id current_transaction_id currval gen_random_uuid nextval random
  setseed setval sleep_ms stats uuid uuidv4 uuidv7 vector_type write_log
`);

export const UNNEST_FUNCTIONS = setOf('unnest unlist');
