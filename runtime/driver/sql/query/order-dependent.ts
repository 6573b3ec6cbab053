/** The results of these aggregates depend on the order of their rows. */
export const ORDER_DEPENDENT_AGGREGATES = new Set([
  ...['first', 'last', 'any_value', 'arbitrary'],
  ...['list', 'array_agg', 'string_agg', 'group_concat', 'listagg'],
]);
